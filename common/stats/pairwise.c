#include "common/stats/pairwise.h"

#include <math.h>
#include <string.h>

#define SIGN_BIT (UINT64_C(1) << 63)

uint64_t pairwise_count(const struct pairwise *p)
{
	uint64_t n = p->y_count;

	return p->x ? n * p->x_count : n * (n + 1) / 2;
}

static uint64_t differences_up_to(const struct pairwise *p, double limit)
{
	uint64_t count = 0;

	for (size_t i = 0, end = 0; i < p->x_count; i++) {
		while (end < p->y_count && p->y[end] - p->x[i] <= limit)
			end++;
		count += end;
	}
	return count;
}

static uint64_t averages_up_to(const struct pairwise *p, double limit)
{
	uint64_t count = 0;

	for (size_t i = 0, end = p->y_count; i < end; i++) {
		while (end > i && (p->y[i] + p->y[end - 1]) / 2 > limit)
			end--;
		count += end - i;
	}
	return count;
}

uint64_t pairwise_count_up_to(const struct pairwise *p, double limit)
{
	return p->x ? differences_up_to(p, limit) : averages_up_to(p, limit);
}

/* A double's place among all doubles, so that bisection ends on an exact value in 64 steps. */
static uint64_t place_of(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static double value_at(uint64_t place)
{
	uint64_t bits = place & SIGN_BIT ? place ^ SIGN_BIT : ~place;
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

double pairwise_kth(const struct pairwise *p, uint64_t k)
{
	uint64_t low = place_of(-INFINITY), high = place_of(INFINITY);

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;

		if (pairwise_count_up_to(p, value_at(middle)) >= k)
			high = middle;
		else
			low = middle + 1;
	}
	return value_at(low) == 0 ? 0 : value_at(low);
}

double pairwise_median(const struct pairwise *p)
{
	uint64_t count = pairwise_count(p);

	return (pairwise_kth(p, (count + 1) / 2) + pairwise_kth(p, count / 2 + 1)) / 2;
}
