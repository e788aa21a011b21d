#include "common/value/distribution.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Three times the promised count, since each visit to a phase adds a reading at either edge. */
#define EXACT_ITEMS ((size_t)3 * 4096)
/*
 * A bucket is the doubles that share sign, exponent and seven more bits: 1/128 of its value wide.
 */
#define BUCKET_SHIFT 45

static uint64_t bits_of(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static uint64_t bucket_of(double value)
{
	return bits_of(value) >> BUCKET_SHIFT;
}

static double middle_of(uint64_t bucket)
{
	uint64_t bits = (bucket << 1 | 1) << (BUCKET_SHIFT - 1);
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

static size_t first_slot(const struct distribution *d, double value)
{
	return bucket_of(value) * 0x9e3779b97f4a7c15u >> (__builtin_clzll(d->capacity) + 1);
}

static void add_to_bucket(struct distribution *d, struct weighted item)
{
	uint64_t bucket = bucket_of(item.value);

	for (size_t i = first_slot(d, item.value);; i++) {
		struct weighted *slot = &d->items[i & (d->capacity - 1)];

		if (slot->weight == 0) {
			*slot = item;
			d->count++;
			return;
		}
		if (bucket_of(slot->value) == bucket) {
			/* A bucket of one value stays exact, as whole percentages and clocks do. */
			if (slot->value != item.value)
				slot->value = middle_of(bucket);
			slot->weight += item.weight;
			return;
		}
	}
}

static void reserve_bucket(struct distribution *d)
{
	if (d->count * 2 < d->capacity)
		return;

	struct distribution old = *d;
	d->capacity = old.capacity ? old.capacity * 2 : 64;
	d->items = xcalloc(d->capacity, sizeof(*d->items));
	d->count = 0;
	for (size_t i = 0; i < old.capacity; i++)
		if (old.items[i].weight != 0)
			add_to_bucket(d, old.items[i]);
	free(old.items);
}

void distribution_add(struct distribution *d, double value, double weight)
{
	if (!d->bucketed) {
		if (d->count && d->items[d->count - 1].value == value) {
			d->items[d->count - 1].weight += weight;
			return;
		}
		if (d->count < EXACT_ITEMS) {
			*ARRAY_ADD(*d) = (struct weighted){ value, weight };
			return;
		}

		struct distribution exact = *d;
		*d = (struct distribution){ .bucketed = true };
		for (size_t i = 0; i < exact.count; i++) {
			reserve_bucket(d);
			add_to_bucket(d, exact.items[i]);
		}
		free(exact.items);
	}
	reserve_bucket(d);
	add_to_bucket(d, (struct weighted){ value, weight });
}

/*
 * Nearly every item finds its bucket in its first slot, with several values in it already or only
 * its own. Then only the weight changes. Finding all those slots first lets the additions overlap.
 */
void distribution_add_many(struct distribution *d, const struct weighted *items, size_t count)
{
	struct weighted *slots[DISTRIBUTION_AT_ONCE], nowhere = { 0 };
	size_t missed = 0;

	if (!d->bucketed) {
		for (size_t i = 0; i < count; i++)
			distribution_add(d, items[i].value, items[i].weight);
		return;
	}

	const struct distribution table = *d;
	for (size_t i = 0; i < count; i++) {
		uint64_t bits = bits_of(items[i].value);
		struct weighted *slot = &table.items[first_slot(&table, items[i].value)];
		uint64_t held = bits_of(slot->value);

		/* An empty slot holds 0, so that value always goes the long way. */
		if (!held || (held != bits_of(middle_of(bits >> BUCKET_SHIFT)) && held != bits)) {
			slot = &nowhere;
			missed++;
		}
		slots[i] = slot;
	}
	for (size_t i = 0; i < count; i++)
		slots[i]->weight += items[i].weight;
	for (size_t i = 0; missed && i < count; i++)
		if (slots[i] == &nowhere)
			distribution_add(d, items[i].value, items[i].weight);
}

static int compare_values(const void *left, const void *right)
{
	const struct weighted *a = left, *b = right;

	return COMPARE(a->value, b->value);
}

double distribution_quantile(const struct distribution *d, double share)
{
	size_t count = d->bucketed ? d->capacity : d->count;
	AUTO_FREE struct weighted *sorted = xmemdup(d->items, count * sizeof(*sorted));
	double all = 0, below = 0, value = NAN;

	qsort(sorted, count, sizeof(*sorted), compare_values);
	for (size_t i = 0; i < count; i++)
		all += sorted[i].weight;
	for (size_t i = 0; i < count && (below == 0 || below < share * all); i++) {
		below += sorted[i].weight;
		value = sorted[i].value;
	}
	return value;
}
