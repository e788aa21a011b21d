#include "symdiff/symbolize/intervals.h"

void intervals_add(struct intervals *set, uint64_t low, uint64_t high, size_t value)
{
	if (low < high)
		*ARRAY_ADD(*set) = (struct interval){ .low = low, .high = high, .value = value };
}

/* A search goes backward, so the better of two comes later. */
static int compare_intervals(const void *left, const void *right)
{
	const struct interval *a = left, *b = right;

	if (a->low != b->low)
		return a->low < b->low ? -1 : 1;
	if (a->high != b->high)
		return a->high > b->high ? -1 : 1;
	return a->value > b->value ? -1 : a->value < b->value;
}

void intervals_sort(struct intervals *set)
{
	uint64_t reach = 0;

	ARRAY_SORT(*set, compare_intervals);
	for (size_t i = 0; i < set->count; i++) {
		if (set->items[i].high > reach)
			reach = set->items[i].high;
		set->items[i].reach = reach;
	}
}

const struct interval *intervals_find(const struct intervals *set, uint64_t address)
{
	size_t started = 0;

	for (size_t end = set->count; started < end;) {
		size_t middle = started + (end - started) / 2;

		if (set->items[middle].low <= address)
			started = middle + 1;
		else
			end = middle;
	}
	for (; started && set->items[started - 1].reach > address; started--)
		if (set->items[started - 1].high > address)
			return &set->items[started - 1];
	return NULL;
}
