#include "common/value/period.h"

#include <string.h>

#include "common/base/alloc.h"

void period_add(struct period *p, int64_t stamp_ns)
{
	size_t at = p->count;

	while (at && p->stamps_ns[at - 1] > stamp_ns)
		at--;
	if (at > PERIOD_INTERVALS || (at && p->stamps_ns[at - 1] == stamp_ns))
		return;
	p->count += !period_is_full(p);
	memmove(&p->stamps_ns[at + 1], &p->stamps_ns[at], (p->count - 1 - at) * sizeof(stamp_ns));
	p->stamps_ns[at] = stamp_ns;
}

static int compare_ns(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return COMPARE(a, b);
}

int64_t period_ns(const struct period *p)
{
	int64_t intervals_ns[PERIOD_INTERVALS];

	if (p->count < 2)
		return 0;

	size_t count = p->count - 1;
	for (size_t i = 0; i < count; i++)
		intervals_ns[i] = p->stamps_ns[i + 1] - p->stamps_ns[i];
	qsort(intervals_ns, count, sizeof(*intervals_ns), compare_ns);

	int64_t low_ns = intervals_ns[(count - 1) / 2];
	return low_ns + (intervals_ns[count / 2] - low_ns) / 2;
}
