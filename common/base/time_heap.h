/* A queue that gives its earliest entry first, and those of one time in their order of arrival. */
#pragma once

#include <stdint.h>

#include "common/base/alloc.h"

struct time_heap_entry {
	int64_t time_ns;
	uint64_t arrival;
	union {
		void *pointer;
		int64_t number;
	};
};

/* All zeros is empty; free(entries.items) releases it. */
struct time_heap {
	ARRAY(struct time_heap_entry) entries;
	uint64_t arrivals;
};

void time_heap_add(struct time_heap *h, struct time_heap_entry entry);
/* The heap must not be empty. */
struct time_heap_entry time_heap_pop(struct time_heap *h);

/* INT64_MAX if it is empty. */
static inline int64_t time_heap_earliest(const struct time_heap *h)
{
	return h->entries.count ? h->entries.items[0].time_ns : INT64_MAX;
}
