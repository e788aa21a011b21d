/* Splits the change in the GPU's total time by its causes. */
#pragma once

#include "symdiff/diff/weights.h"

/* The four parts are in nanoseconds per run, and add up to the change. */
struct change_parts {
	double went, came;		/* kernels that only one side has */
	double launches, each;		/* of the others: more launches, and longer ones */
	double matched_pct[SIDE_COUNT]; /* the share of a side's time that those others took */
};

struct change_parts change_parts_of(const struct weight_table *t);
