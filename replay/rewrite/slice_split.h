/*
 * The second half of slicing. The first lays a run's slices end to end in one run, a nanosecond
 * apart, and sends it through a buffer; this makes a run of each slice as it comes out.
 */
#pragma once

#include "common/log/notes.h"
#include "common/value/clip.h"
#include "replay/rewrite/run_filter.h"
#include "replay/rewrite/sink.h"

/* Set the members down to by_phase, and zero the rest. */
struct split {
	struct sink sink;      /* .put is split_put */
	struct cut_plan *plan; /* it retires the windows that it has finished */
	struct run_filter *choice;
	const struct notes *losses; /* of launches, in the whole run */
	bool cuts_time, by_phase;

	size_t finished; /* of the plan's windows */
	bool in_slice, slice_wanted;
	struct log_run slice;
	int64_t from_ns; /* where it starts in the run */
	uint64_t slices_given;
	int64_t times_ns[READINGS_MAX_COUNT]; /* of readings that were moved */
};

int split_put(struct sink *sink, const struct log_event *event, struct error *err);
