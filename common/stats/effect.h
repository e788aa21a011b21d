/* How much y differs from x, by either method: as ratios where it can, else as differences. */
#pragma once

#include "common/stats/bootstrap.h"

enum method { METHOD_HL, METHOD_BOOTSTRAP };

struct effect {
	double x_median, y_median;
	/* A difference is taken as a share of x_median's size; if that is zero, it is infinite. */
	struct change pct;
	struct change absolute; /* the same in the values' unit, at x_median */
	double least_p;		/* that so many values could have given */
};

struct effect effect_of(const struct two_samples *s, enum method method, uint64_t seed);
/*
 * The two-sided p-value of a t test on the log ratios (Welch's, if unpaired), or on the differences
 * if a value is not above zero. It is 1 if the mean moved the other way. Each side has two or more.
 */
double effect_t_test(const struct two_samples *s, bool is_rise);
