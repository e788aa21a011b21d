#include "common/stats/random.h"

#include <math.h>

double random_unit(struct random *r)
{
	return ((double)(random_next(r) >> 12) + 0.5) * 0x1p-52;
}

double random_normal(struct random *r)
{
	double radius = sqrt(-2 * log(random_unit(r)));

	return radius * cos(2 * M_PI * random_unit(r));
}

void random_shuffle(struct random *r, void *items, size_t count, size_t size)
{
	unsigned char *bytes = items;

	for (; count > 1; count--) {
		unsigned char *last = bytes + (count - 1) * size;
		unsigned char *other = bytes + random_below(r, (uint32_t)count) * size;

		for (size_t i = 0; i < size; i++) {
			unsigned char kept = last[i];

			last[i] = other[i];
			other[i] = kept;
		}
	}
}
