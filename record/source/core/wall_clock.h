/* The wall clock during a run. It steps when it is set, and when the machine has slept. */
#pragma once

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/log/model.h"

/* A program's clock is ours, but it may round its stamps. */
#define WALL_TOLERANCE_NS NS_PER_MS

/* A part of the run in which the clock did not step. Neighbours overlap by the time in which the
 * step fell. */
struct wall_stretch {
	int64_t zero_wall_ns; /* what the clock would have read at time zero */
	int64_t from_ns, until_ns;
};

struct wall_clock {
	ARRAY(struct wall_stretch) stretches;
};

/* Both clocks at one moment, with time_ns counted from zero_ns. */
struct clock_pair wall_clock_read(int64_t zero_ns);
/* For a new run. The caller frees the stretches after the last. */
void wall_clock_begin(struct wall_clock *w, int64_t zero_wall_ns);
/* Takes a new reading. Returns how far the clock has stepped since the one before, or 0. */
int64_t wall_clock_follow(struct wall_clock *w, const struct clock_pair *now);
/* When the clock last read wall_ns, as a time of the run. False if it has not; *time_ns is then as
 * if it had never stepped. */
bool wall_clock_place(const struct wall_clock *w, int64_t wall_ns, int64_t *time_ns);
