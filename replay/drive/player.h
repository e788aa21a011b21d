/* Plays a script in real time. */
#pragma once

#include <signal.h>

#include "replay/drive/keyboard.h"

struct player {
	sigset_t signals; /* held back, so that they are taken only between events */
	int signal;	  /* the one that stopped it, or 0 */
	int64_t most_late_ns;
};

void player_init(struct player *p);
/* Until a time on CLOCK_MONOTONIC. Returns 0, or -1 once a signal has come. */
int player_wait(struct player *p, int64_t until_ns);
/* duration_ns is as for schedule_walk(). A signal stops it with p->signal set, and is no error. */
int player_play(struct player *p, const struct script *s, int64_t duration_ns, struct keyboard *k,
		struct error *err);
/* Ends the process as p->signal would have, if that is a signal that ends one. */
void player_pass_signal_on(const struct player *p);
