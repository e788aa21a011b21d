/* cmocka, with the headers that it needs before it. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_near(actual, expected, relative_error)                            \
	do {                                                                     \
		double is = (actual), should = (expected);                       \
		if (!(fabs(is - should) <= fabs(should) * (relative_error)))     \
			fail_msg("%s is %.17g, not %.17g", #actual, is, should); \
	} while (0)

/* A small seeded generator (splitmix64). */
static inline uint64_t next_random(uint64_t *seed)
{
	uint64_t z = *seed += 0x9e3779b97f4a7c15u;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
	z = (z ^ z >> 27) * 0x94d049bb133111ebu;
	return z ^ z >> 31;
}
