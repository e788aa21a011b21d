/* Run order: in each group of k rounds, each of k variants takes each place once. */
#pragma once

#include "common/stats/random.h"

/* `shuffled` has room for the variants, and is the caller's. */
struct run_order {
	struct random random;
	size_t *shuffled;
	size_t variant_count;
};

/* Rounds and positions count from 0, and must be asked for in turn. */
static inline size_t run_order_variant(struct run_order *r, size_t round, size_t position)
{
	size_t count = r->variant_count;

	if (round % count == 0 && position == 0) {
		for (size_t i = 0; i < count; i++)
			r->shuffled[i] = i;
		random_shuffle(&r->random, r->shuffled, count, sizeof(*r->shuffled));
	}
	return r->shuffled[(round + position) % count];
}
