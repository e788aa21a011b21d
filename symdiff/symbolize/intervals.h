/* Ranges of addresses, each with a number, that may nest or overlap. */
#pragma once

#include <stdint.h>

#include "common/base/alloc.h"

struct interval {
	uint64_t low, high; /* high is past the end */
	uint64_t reach;	    /* the highest end of this one and of those sorted before it */
	size_t value;
};

/* All zeros is an empty set; free(items) releases it. */
struct intervals {
	struct interval *items;
	size_t count, capacity;
};

void intervals_add(struct intervals *set, uint64_t low, uint64_t high, size_t value);
/* Call it between the last addition and the first search. */
void intervals_sort(struct intervals *set);
/* Of those that hold the address: the last to start, the shortest, the lowest number. Or NULL. */
const struct interval *intervals_find(const struct intervals *set, uint64_t address);
