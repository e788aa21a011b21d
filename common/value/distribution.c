#include "common/value/distribution.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Three times the promised count, since each visit to a phase adds a reading at either edge. */
#define EXACT_ITEMS ((size_t)3 * 4096)
#define FEW_VALUES 32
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

/* Many streams have only a few values, such as whole degrees, and then their lists stay short. */
static void add_to_list(struct distribution *d, double value, double weight)
{
	size_t at = d->count <= FEW_VALUES ? 0 : d->count - 1;

	while (at < d->count && d->items[at].value != value)
		at++;
	if (at == d->count)
		*ARRAY_ADD(*d) = (struct weighted){ value, 0 };
	d->items[at].weight += weight;
}

void distribution_add(struct distribution *d, double value, double weight)
{
	if (!d->bucketed) {
		d->changes += !d->changes || value != d->latest;
		d->latest = value;
		if (d->changes <= EXACT_ITEMS) {
			add_to_list(d, value, weight);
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

struct partition {
	size_t below, above; /* counts */
	double below_weight, pivot_weight;
};

/* Moves the items below the pivot to the front, and those above it to the back. */
static struct partition partition(struct weighted *items, size_t count, double pivot)
{
	struct partition p = { 0 };

	for (size_t i = 0; i < count - p.above;) {
		struct weighted item = items[i];

		if (item.value < pivot) {
			p.below_weight += item.weight;
			items[i++] = items[p.below];
			items[p.below++] = item;
		} else if (item.value > pivot) {
			items[i] = items[count - ++p.above];
			items[count - p.above] = item;
		} else {
			p.pivot_weight += item.weight;
			i++;
		}
	}
	return p;
}

/* Quickselect. A summary asks for two of these for each range and stream, and sorting was most of
 * its time. The pivots are pseudo-random, so that no order of readings is slow. */
double distribution_quantile(const struct distribution *d, double share)
{
	size_t slots = d->bucketed ? d->capacity : d->count, count = 0;
	AUTO_FREE struct weighted *copy = xmemdup(d->items, slots * sizeof(*copy));
	struct weighted *items = copy;
	double all = 0, below = 0, pivot = NAN;

	for (size_t i = 0; i < slots; i++) {
		all += copy[i].weight;
		copy[count] = copy[i];
		count += copy[i].weight != 0;
	}
	for (uint64_t seed = 1; count; seed = seed * 6364136223846793005u + 1) {
		pivot = items[(seed >> 32) * count >> 32].value;

		struct partition p = partition(items, count, pivot);
		if (p.below && below + p.below_weight >= share * all) {
			count = p.below;
			continue;
		}
		below += p.below_weight + p.pivot_weight;
		if (below >= share * all)
			break;
		items += count - p.above;
		count = p.above;
	}
	return pivot;
}
