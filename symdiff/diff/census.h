/*
 * The test for kernels. Every launch is recorded, so there is no sampling noise, and only the runs
 * tell of noise: it is a moderated t test of the logarithms of each kernel's total time in a run.
 */
#pragma once

#include "common/stats/verdict.h"
#include "symdiff/diff/settings.h"

#define CENSUS_MIN_RUNS 5 /* on each side; with fewer, autotuning raises too many false alarms */

struct census {
	ARRAY(double) totals[SIDE_COUNT]; /* those above zero, in the order of the runs */
	size_t runs[SIDE_COUNT];
	/* For each of the base's runs, the head's of the same round. NULL unless all have one. */
	const size_t *partners;
};

/* Gives each change in percent, its 95% interval, and its p-value after Holm's correction. With too
 * few runs there is only the estimate. A rise from zero is INFINITY. */
void census_test(const struct census *kernels, size_t count, struct change *changes);
/* Is it in every run of one side, and in none of the other? */
bool census_came_or_went(const struct census *c);
