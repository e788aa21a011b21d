#include "common/stats/holm.h"

#include <math.h>

#include "common/base/alloc.h"

static int by_target(const void *a, const void *b)
{
	double x = **(double *const *)a, y = **(double *const *)b;

	return COMPARE(x, y);
}

void holm_adjust(double *p_values, size_t count)
{
	AUTO_FREE double **order = xcalloc(count, sizeof(*order));
	size_t tests = 0;
	double highest = 0;

	for (size_t i = 0; i < count; i++)
		if (!isnan(p_values[i]))
			order[tests++] = &p_values[i];
	qsort(order, tests, sizeof(*order), by_target);
	for (size_t i = 0; i < tests; i++) {
		highest = fmax(highest, fmin(1, *order[i] * (double)(tests - i)));
		*order[i] = highest;
	}
}
