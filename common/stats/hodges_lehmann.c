#include "common/stats/hodges_lehmann.h"

#include <float.h>
#include <math.h>

#include "common/base/alloc.h"
#include "common/stats/quantile.h"
#include "common/stats/ranks.h"

#define NORMAL_975 1.959964

double hodges_lehmann_least_p(size_t x_count, size_t y_count, bool paired)
{
	double arrangements = paired ? pow(2, (double)y_count) : 1;

	for (size_t i = 0; !paired && i < y_count; i++)
		arrangements = arrangements * (double)(x_count + i + 1) / (double)(i + 1);
	return fmin(1, 2 / arrangements);
}

/* Where the normal approximation puts the interval's lower end among the pairwise values. */
static uint64_t guess_lower_place(const struct pairwise *p)
{
	double count = (double)pairwise_count(p), n = (double)(p->x_count + p->y_count);
	double variance = count * (p->x ? n + 1 : 2 * n + 1) / 12;

	return (uint64_t)fmax(1, count / 2 - NORMAL_975 * sqrt(variance) + 0.5);
}

/* The test changes only at a pairwise value, so this is the first such value just above which it
 * stops rejecting. Tests are dear: the search gallops out from a guess, and skips equal values. */
static double lower_end(const struct pairwise *p, double resolution)
{
	uint64_t rejected = 0, accepted = pairwise_count(p), k = guess_lower_place(p);

	for (uint64_t step = 1; rejected + 1 < accepted; step += step < accepted ? step : 0) {
		if (k <= rejected || k >= accepted)
			k = rejected + (accepted - rejected) / 2;

		double value = pairwise_kth(p, k);

		if (2 * ranks_chance_above(p, value + 4 * resolution, resolution) <= SIGNIFICANCE) {
			rejected = pairwise_count_up_to(p, value);
			k = rejected + step;
		} else {
			accepted = pairwise_count_up_to(p, nextafter(value, -INFINITY)) + 1;
			k = accepted > step ? accepted - step : 0;
		}
	}
	return pairwise_kth(p, accepted);
}

static void mirror(double *sorted, size_t count)
{
	for (size_t i = 0; 2 * i < count; i++) {
		double low = sorted[i], high = sorted[count - 1 - i];

		sorted[i] = -high;
		sorted[count - 1 - i] = -low;
	}
}

/* Takes over the sorted lists. The upper end and tail are the lower ones of their mirror image. */
static struct change estimate(double *x, size_t x_count, double *y, size_t y_count,
			      double resolution)
{
	struct pairwise p = { x, y, x_count, y_count };
	struct change c = { pairwise_median(&p), NAN, NAN, NAN };

	resolution = fmax(resolution, DBL_MIN);
	if (hodges_lehmann_least_p(x_count, y_count, !x) <= SIGNIFICANCE) {
		double above = ranks_chance_above(&p, 0, resolution);

		c.low = lower_end(&p, resolution);
		mirror(x, x_count);
		mirror(y, y_count);
		c.high = 0 - lower_end(&p, resolution);
		c.p_value = fmin(1, 2 * fmin(above, ranks_chance_above(&p, 0, resolution)));
	}
	free(x);
	free(y);
	return c;
}

struct change hodges_lehmann_paired(const double *differences, size_t count, double resolution)
{
	return estimate(NULL, 0, doubles_sorted_copy(differences, count), count, resolution);
}

struct change hodges_lehmann_unpaired(const double *x, size_t x_count, const double *y,
				      size_t y_count, double resolution)
{
	double *from = doubles_sorted_copy(x, x_count), *to = doubles_sorted_copy(y, y_count);

	if (y_count <= x_count)
		return estimate(from, x_count, to, y_count, resolution);
	/* The shift from -y to -x is the same, and has the shorter list second. */
	mirror(from, x_count);
	mirror(to, y_count);
	return estimate(to, y_count, from, x_count, resolution);
}
