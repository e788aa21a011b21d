/* Weighted percentiles in flat memory: exact up to 4,096 readings, and within 0.4% beyond. */
#pragma once

#include <stdbool.h>

#include "common/base/alloc.h"

struct weighted {
	double value, weight;
};

/* All zeros is empty; free(items) releases it. */
struct distribution {
	struct weighted *items; /* a list while it is exact, then a hash table of buckets */
	size_t count, capacity;
	double latest;
	size_t changes; /* of value, while it is a list */
	bool bucketed;
};

/* weight is above zero. */
void distribution_add(struct distribution *d, double value, double weight);
#define DISTRIBUTION_AT_ONCE 256 /* the most items that this takes */
void distribution_add_many(struct distribution *d, const struct weighted *items, size_t count);
/* The least value that has at least `share` of the weight at or below it. NAN if it is empty. */
double distribution_quantile(const struct distribution *d, double share);
