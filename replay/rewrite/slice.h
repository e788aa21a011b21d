/* --start, --end, --phase and --where: makes a run of each stretch of time that is wanted. */
#pragma once

#include "common/value/clip.h"
#include "replay/rewrite/run_filter.h"
#include "replay/rewrite/sink.h"

struct slice_options {
	int64_t start_ns, end_ns; /* the end is CUT_OPEN if none was given */
	const char *phase;	  /* a glob, or NULL */
	int64_t max_gap_ns;
	struct run_filter *choice;
	bool waits_for_run_end; /* so that every slice gets the tags that come late */
};

static inline bool slice_cuts_time(const struct slice_options *options)
{
	return options->start_ns || options->end_ns != CUT_OPEN || options->phase;
}

struct sink *slice_new(const struct slice_options *options, struct sink *next);
