/* The manual's ./train, ./app, old/app and, built with -DMORE_HASHING, new/app. It takes a size. */
#include <stdio.h>
#include <stdlib.h>

#include <gpurec.h>

#ifdef MORE_HASHING
#define HASH_ROUNDS 24
#else
#define HASH_ROUNDS 16
#endif

static inline __attribute__((always_inline)) unsigned hash(unsigned value)
{
	for (int i = 0; i < HASH_ROUNDS; i++)
		value = (value ^ value >> 15) * 2654435761u;
	return value;
}

static int compare(const void *left, const void *right)
{
	unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;

	return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
	char *suffix = "k";
	size_t count = argc > 1 ? strtoul(argv[1], &suffix, 10) : 500;

	count *= *suffix == 'k' ? 1000 : 1;
	unsigned *values = calloc(count + 1, sizeof(*values));
	if (!values)
		return 1;

	gpurec_phase("fill");
	for (size_t i = 0; i < count; i++)
		values[i] = hash((unsigned)i + values[i - !!i]);
	gpurec_phase("sort");
	qsort(values, count / 4, sizeof(*values), compare);
	printf("%u\n", values[0]);
	free(values);
	return 0;
}
