/* Keys through an X server's XTEST extension. */
#pragma once

#include "replay/drive/keyboard.h"

/* The XTEST keyboard of the X server that DISPLAY names. */
struct keyboard *keyboard_open_x11(struct error *err);
/* The layout in force on that server, for its XTEST keyboard or else for the user's own. */
struct layout *keyboard_layout_of_x11(bool for_xtest, struct error *err);
