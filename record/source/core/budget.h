/* Measures what a repeated call costs, and spaces the calls to take little of the time. */
#pragma once

#include "record/source/core/source.h"

/* A call that takes this long is over its budget even at the default interval. */
#define BUDGET_COSTLY_NS (500 * NS_PER_US)
#define BUDGET_CALLS 5

/* The least multiple of unit_ns that is no shorter than `ns`, and not 0. */
static inline int64_t round_up_ns(int64_t ns, int64_t unit_ns)
{
	return max_ns((ns + unit_ns - 1) / unit_ns, 1) * unit_ns;
}

/* The caller sets the first three, and zeroes the rest. */
struct budget {
	int64_t interval_ns; /* the period while the call is cheap; any other is a multiple */
	int64_t longest_ns;  /* 0 for no limit */
	bool is_buffered;    /* the call fetches past readings, so its period is not the streams' */

	int64_t period_ns, first_period_ns;
	int64_t noted_period_ns, noted_run_ns; /* the latest note, and its run's time zero */
	struct source *src;
	size_t first_stream, end_stream;
	int64_t update_ns;
	bool is_named, has_warned;
	int64_t costs_ns[BUDGET_CALLS];
	size_t calls;
};

/*
 * For a call that serves the streams which the source has added from `first_stream` on, or none if
 * that is STREAM_UNWANTED. cost_ns is what it took in a trial, or 0 if there was none. A period
 * that this lengthens becomes that of the streams, so call it before the first run.
 */
void budget_open(struct budget *b, struct source *src, int first_stream, int64_t cost_ns);
/* Counts one more call, and updates period_ns. It may note the streams, or warn. */
void budget_charge(struct budget *b, int64_t cost_ns);
