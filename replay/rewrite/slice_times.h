/* Works out where --start and --end fall in each run. */
#pragma once

#include "common/cli/time_axis.h"
#include "common/log/event.h"
#include "replay/rewrite/time_option.h"

/* In a run's own time. The end is CUT_OPEN if none was given. */
struct run_bounds {
	int64_t start_ns, end_ns;
};

/* Set the first two members and zero the rest. */
struct slice_times {
	struct time_option start, end;

	struct run_bounds bounds;	 /* of the current run */
	ARRAY(struct run_bounds) by_run; /* as a first pass found them */
	bool is_previewed;		 /* that pass is over */
	struct time_axis wall;
	int64_t start_wall_ns,
		end_wall_ns; /* once the first run has given a time of day its date */
	int64_t first_wall_ns, last_wall_ns, longest_run_ns; /* of the runs so far */
	bool is_met, has_warned;
};

/* Fails if the end cannot be after the start. */
int slice_times_check_usage(const struct slice_times *t, struct error *err);
/* Are the bounds final when a run begins? If not, a first pass over the input makes them so. */
bool slice_times_are_known(const struct slice_times *t);
/* Takes each event of the runs that are wanted, and brings `bounds` up to date. */
int slice_times_follow(struct slice_times *t, const struct log_event *event, struct error *err);
/* After the last run: fails, saying what there is, if the times lie outside all of them. */
int slice_times_check(const struct slice_times *t, struct error *err);
void slice_times_free(struct slice_times *t);

static inline bool slice_times_cut(const struct slice_times *t)
{
	return t->end.kind || t->start.kind > TIME_FROM_START || t->start.ns;
}
