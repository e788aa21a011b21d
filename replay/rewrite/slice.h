/* --start, --end, --phase and --where: makes a run of each stretch of time that is wanted. */
#pragma once

#include "common/value/clip.h"
#include "replay/rewrite/run_filter.h"
#include "replay/rewrite/sink.h"
#include "replay/rewrite/slice_times.h"

struct slice_options {
	struct slice_times *times;
	const char *phase; /* a glob, or NULL */
	int64_t max_gap_ns;
	struct run_filter *choice;
	bool waits_for_run_end; /* so that every slice gets the tags that come late */
	/* If the input is read in bulk, its fences, which the slicer sets. Slices by time then come
	 * out in bulk too. */
	struct block_fences *fences;
};

static inline bool slice_cuts_time(const struct slice_options *options)
{
	return slice_times_cut(options->times) || options->phase;
}

struct sink *slice_new(const struct slice_options *options, struct sink *next);
