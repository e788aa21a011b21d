#include "common/stats/quantile.h"

#include <math.h>

#include "common/base/alloc.h"

static int by_value(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return COMPARE(x, y);
}

void doubles_sort(double *values, size_t count)
{
	if (count)
		qsort(values, count, sizeof(*values), by_value);
}

double *doubles_sorted_copy(const double *values, size_t count)
{
	double *sorted = xmemdup(values, count * sizeof(*values));

	doubles_sort(sorted, count);
	return sorted;
}

double quantile_of_sorted(const double *sorted, size_t count, double share)
{
	if (!count)
		return NAN;

	double place = share * (double)(count - 1);
	size_t below = (size_t)place;
	double part = place - (double)below;

	if (part == 0 || sorted[below] == sorted[below + 1])
		return sorted[below];
	return (1 - part) * sorted[below] + part * sorted[below + 1];
}

double median_of(const double *values, size_t count)
{
	AUTO_FREE double *sorted = doubles_sorted_copy(values, count);
	double median = quantile_of_sorted(sorted, count, 0.5);

	return median;
}

struct description describe_values(const double *values, size_t count)
{
	AUTO_FREE double *sorted = doubles_sorted_copy(values, count);
	struct description d = {
		.median = quantile_of_sorted(sorted, count, 0.5),
		.min = quantile_of_sorted(sorted, count, 0),
		.max = quantile_of_sorted(sorted, count, 1),
		.p95 = quantile_of_sorted(sorted, count, 0.95),
	};
	double offset = 0;

	for (size_t i = 0; i < count; i++) {
		offset += (sorted[i] - d.median) / (double)count;
		sorted[i] = fabs(sorted[i] - d.median);
	}
	d.mean = d.median + offset;
	d.mad_pct = d.median != 0 ? 100 * median_of(sorted, count) / fabs(d.median) : NAN;
	return d;
}
