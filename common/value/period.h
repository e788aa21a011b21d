/* A stream's period: the median of its first intervals. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PERIOD_INTERVALS 32

/* The earliest distinct stamps, in order. All zeros is none. */
struct period {
	int64_t stamps_ns[PERIOD_INTERVALS + 1];
	size_t count;
};

/* Stamps may repeat, and come in any order. */
void period_add(struct period *p, int64_t stamp_ns);
/* 0 if there is no interval. */
int64_t period_ns(const struct period *p);

static inline bool period_is_full(const struct period *p)
{
	return p->count > PERIOD_INTERVALS;
}
