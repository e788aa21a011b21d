/* Order statistics of the n^2 values that two sorted lists make, in time linear in n. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Every y[j] - x[i]; or, if x is NULL, the Walsh averages: every (y[i] + y[j]) / 2 with i <= j. The
 * lists are in rising order. */
struct pairwise {
	const double *x, *y;
	size_t x_count, y_count;
};

uint64_t pairwise_count(const struct pairwise *p);
uint64_t pairwise_count_up_to(const struct pairwise *p, double limit);
/* k counts from 1. */
double pairwise_kth(const struct pairwise *p, uint64_t k);
double pairwise_median(const struct pairwise *p);
