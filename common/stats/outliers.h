/* The few values of two lists that lie far from the rest of their own list. */
#pragma once

#include <stddef.h>

struct outliers {
	size_t count;
	double farthest;
	double distance; /* from the median, as a share of it: their sum, over the list's length */
};

/*
 * Far is over a tenth of the median, and over ten times the larger of the two lists' median
 * absolute deviations. Lists of under five values have no outliers.
 */
void outliers_find(const double *x, size_t x_count, const double *y, size_t y_count,
		   struct outliers found[2]);
