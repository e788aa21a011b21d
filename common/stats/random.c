#include "common/stats/random.h"

double random_unit(struct random *r)
{
	return ((double)(random_next(r) >> 12) + 0.5) * 0x1p-52;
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
