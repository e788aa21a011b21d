#include "common/base/time_heap.h"

#include <stdbool.h>

static bool is_before(const struct time_heap_entry *a, const struct time_heap_entry *b)
{
	return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->arrival < b->arrival;
}

void time_heap_add(struct time_heap *h, struct time_heap_entry entry)
{
	size_t at = h->entries.count;

	entry.arrival = h->arrivals++;
	*ARRAY_ADD(h->entries) = entry;
	for (; at && is_before(&entry, &h->entries.items[(at - 1) / 2]); at = (at - 1) / 2)
		h->entries.items[at] = h->entries.items[(at - 1) / 2];
	h->entries.items[at] = entry;
}

struct time_heap_entry time_heap_pop(struct time_heap *h)
{
	struct time_heap_entry *items = h->entries.items, first = items[0];
	size_t count = --h->entries.count, at = 0;

	for (size_t child; (child = at * 2 + 1) < count; at = child) {
		child += child + 1 < count && is_before(&items[child + 1], &items[child]);
		if (!is_before(&items[child], &items[count]))
			break;
		items[at] = items[child];
	}
	items[at] = items[count];
	return first;
}
