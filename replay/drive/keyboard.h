/* Where key events go. */
#ifndef REPLAY_DRIVE_KEYBOARD_H
#define REPLAY_DRIVE_KEYBOARD_H

#include "replay/drive/script.h"

/* The first member of each back end's own struct. */
struct keyboard {
	int64_t settle_ns; /* what the desktop needs to notice it; keys before that are lost */
	int (*send)(struct keyboard *k, unsigned code, bool down, struct error *err);
	/* Waits until what was sent has been taken, and frees k. */
	void (*close)(struct keyboard *k);
};

/* A new device that has the script's keys. */
struct keyboard *keyboard_open_uinput(const struct script *s, struct error *err);
/* The XTEST keyboard of the X server that DISPLAY names. */
struct keyboard *keyboard_open_x11(struct error *err);
/* The layout in force on that server, for its XTEST keyboard or else for the user's own. */
struct layout *keyboard_layout_of_x11(bool for_xtest, struct error *err);

#endif
