/* The percentile bootstrap of a change in the median. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/stats/verdict.h"

#define BOOTSTRAP_DRAWS 5000
#define BOOTSTRAP_MIN_P (2.0 / (BOOTSTRAP_DRAWS + 1))
/* With fewer, the interval is too narrow to be called 95%, and there is none. */
#define BOOTSTRAP_MIN_PAIRS 6
#define BOOTSTRAP_MIN_UNPAIRED 5

/* Two lists of finite values, neither empty. If they are paired, x[i] goes with y[i]. */
struct two_samples {
	const double *x, *y;
	size_t x_count, y_count;
	bool paired;
};

/* The change is y's median less x's; if `relative`, over x's, which must then be above zero. */
struct change bootstrap_medians(const struct two_samples *s, bool relative, uint64_t seed);
