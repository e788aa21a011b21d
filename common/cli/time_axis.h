/* --clock: shows a run's times as they are, or on the wall or monotonic clock. */
#pragma once

#include "common/log/run.h"

enum axis_clock { AXIS_RUN, AXIS_WALL, AXIS_MONOTONIC };

/* All zeros is the run's own time. */
struct time_axis {
	enum axis_clock clock;
	int64_t offset_ns; /* to add to a time of the run */
};

int time_axis_parse(struct time_axis *axis, const char *text, struct error *err);
/* Fails if the run does not know that clock. `name` is the input's. */
int time_axis_begin(struct time_axis *axis, const struct log_run *run, const char *name,
		    struct error *err);
/* Follows the clock if the pair shows that it was stepped, and returns whether it was. */
bool time_axis_follow(struct time_axis *axis, const struct clock_pair *pair);
