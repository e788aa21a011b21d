/* Where key events go. */
#pragma once

#include "replay/drive/script.h"

/* The first member of each back end's own struct. */
struct keyboard {
	int64_t settle_ns; /* what the desktop needs to notice it; keys before that are lost */
	int (*send)(struct keyboard *k, unsigned code, bool down, struct error *err);
	/* Waits until what was sent has been taken, and frees k. */
	void (*close)(struct keyboard *k);
};
