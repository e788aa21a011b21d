/*
 * A moderated t test over runs, for many functions at once. A few runs say little about one
 * function's variance, so each borrows from all the others, as in Smyth's limma.
 */
#pragma once

#include <stddef.h>

#include "common/stats/verdict.h"

#define MODERATED_MIN_RUNS 2	 /* on each side */
#define MODERATED_MIN_SAMPLES 10 /* in all */

/* One function's counts of samples on one side, run by run. All zeros has none. */
struct count_series {
	double runs, total;
	double root_mean, root_squares; /* of the counts' roots, whose noise is alike at any size */
};

void count_series_add(struct count_series *s, double count);

struct count_pair {
	struct count_series base, head;
};

/* Gives each pair's change in percent, its 95% interval, and its p-value after Holm's correction.
 * With too few runs or samples, there is only the estimate. A rise from zero is INFINITY. */
void moderated_test(const struct count_pair *pairs, size_t count, struct change *changes);
