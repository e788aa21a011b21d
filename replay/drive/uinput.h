/* A virtual keyboard in the kernel, which releases its keys itself however this process ends. */
#pragma once

#include "replay/drive/keyboard.h"

/* A new device that has the script's keys. */
struct keyboard *keyboard_open_uinput(const struct script *s, struct error *err);
