/*
 * The Hodges-Lehmann estimate of a shift. Its interval holds every shift that the matching rank
 * test does not reject, and its p-value is that test's for no shift. Too few values give the
 * estimate alone. Values within `resolution` of each other differ only by rounding, and count as
 * tied.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/stats/verdict.h"

/* Counts are above zero. */
struct change hodges_lehmann_paired(const double *differences, size_t count, double resolution);
/* The shift from x to y. */
struct change hodges_lehmann_unpaired(const double *x, size_t x_count, const double *y,
				      size_t y_count, double resolution);
/* The least two-sided p-value that so many values could give. */
double hodges_lehmann_least_p(size_t x_count, size_t y_count, bool paired);
