/* A seeded generator (SplitMix64). A seed gives the same numbers on every machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Set state to the seed; any value will do. */
struct random {
	uint64_t state;
};

static inline uint64_t random_next(struct random *r)
{
	uint64_t z = r->state += UINT64_C(0x9e3779b97f4a7c15);

	z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
	return z ^ z >> 31;
}

/* From 0 to bound - 1, each equally likely (Lemire's method). bound is above zero. */
static inline uint32_t random_below(struct random *r, uint32_t bound)
{
	uint64_t product = (random_next(r) >> 32) * bound;

	while (bound && (uint32_t)product < bound && (uint32_t)product < (0 - bound) % bound)
		product = (random_next(r) >> 32) * bound;
	return (uint32_t)(product >> 32);
}

/* Uniform, strictly between 0 and 1. */
double random_unit(struct random *r);
/* Every order of the `count` items, of `size` bytes each, is equally likely. */
void random_shuffle(struct random *r, void *items, size_t count, size_t size);
