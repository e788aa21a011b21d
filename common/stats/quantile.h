/* Describing a list of numbers, none of which is NAN. Of an empty list, every figure is NAN. */
#pragma once

#include <stddef.h>

void doubles_sort(double *values, size_t count);
/* The caller frees it. */
double *doubles_sorted_copy(const double *values, size_t count);
/* share is from 0 to 1. Linearly interpolated, as R and NumPy do by default. */
double quantile_of_sorted(const double *sorted, size_t count, double share);
double median_of(const double *values, size_t count);

struct description {
	double median, mean, min, max, p95;
	double mad_pct; /* the median absolute deviation, as a percentage of the median's size */
};

struct description describe_values(const double *values, size_t count);
