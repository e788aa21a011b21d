/* The raw readings, a row each. */
#pragma once

#include "replay/dump/view.h"

int dump_readings(struct dump *d, struct error *err);
