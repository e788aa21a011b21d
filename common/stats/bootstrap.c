#include "common/stats/bootstrap.h"

#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/stats/quantile.h"
#include "common/stats/random.h"

/* One side, sorted once, so that the median of a draw needs only counting. */
struct side {
	const double **sorted;
	const double *values;
	size_t count;
};

static int by_target(const void *a, const void *b)
{
	double x = **(const double *const *)a, y = **(const double *const *)b;

	return COMPARE(x, y);
}

static struct side side_of(const double *values, size_t count)
{
	struct side s = { xcalloc(count, sizeof(*s.sorted)), values, count };

	for (size_t i = 0; i < count; i++)
		s.sorted[i] = &values[i];
	qsort(s.sorted, count, sizeof(*s.sorted), by_target);
	return s;
}

static void draw(struct random *r, uint32_t *times_drawn, size_t count)
{
	struct random local = *r;

	memset(times_drawn, 0, count * sizeof(*times_drawn));
	for (size_t i = 0; i < count; i++)
		times_drawn[random_below(&local, (uint32_t)count)]++;
	*r = local;
}

/* No branch depends on the draw: a mispredicted one costs more than the rest of a short list. */
static double median_of_draw(const struct side *s, const uint32_t *times_drawn)
{
	size_t lower = 0, upper = 0, seen = 0;

	for (size_t i = 0; i < s->count; i++) {
		seen += times_drawn[s->sorted[i] - s->values];
		lower += seen < (s->count + 1) / 2;
		upper += seen <= s->count / 2;
	}
	return (*s->sorted[lower] + *s->sorted[upper]) / 2;
}

static double change_between(double from, double to, bool relative)
{
	return relative ? (to - from) / from : to - from;
}

/* Hoare's selection: afterwards values[k] is in its sorted place, with nothing lower after it. */
static void select_in_place(double *values, long count, long k)
{
	for (long first = 0, last = count - 1; first < last;) {
		double pivot = values[k];
		long i = first, j = last;

		while (i <= j) {
			while (values[i] < pivot)
				i++;
			while (pivot < values[j])
				j--;
			if (i <= j) {
				double kept = values[i];

				values[i++] = values[j];
				values[j--] = kept;
			}
		}
		first = j < k ? i : first;
		last = k < i ? j : last;
	}
}

static double quantile_of_draws(double *changes, double share)
{
	long below = (long)(share * (BOOTSTRAP_DRAWS - 1));

	select_in_place(changes, BOOTSTRAP_DRAWS, below + 1);
	select_in_place(changes, below + 1, below);
	return quantile_of_sorted(changes, BOOTSTRAP_DRAWS, share);
}

static double p_of_no_change(const double *changes)
{
	int not_above = 0, not_below = 0;

	for (size_t i = 0; i < BOOTSTRAP_DRAWS; i++) {
		not_above += changes[i] <= 0;
		not_below += changes[i] >= 0;
	}
	return fmin(1, (fmin(not_above, not_below) + 1) * BOOTSTRAP_MIN_P);
}

static int by_pair(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return COMPARE(a[0], b[0]) ?: COMPARE(a[1], b[1]);
}

/* All of x, then all of y, in an order that the order of the runs cannot change. */
static double *in_fixed_order(const struct two_samples *s)
{
	double *values = xcalloc(s->x_count + s->y_count, sizeof(*values)),
	       *y = values + s->x_count;

	if (!s->paired) {
		doubles_sort(memcpy(values, s->x, s->x_count * sizeof(*values)), s->x_count);
		doubles_sort(memcpy(y, s->y, s->y_count * sizeof(*values)), s->y_count);
		return values;
	}

	AUTO_FREE double *pairs = xcalloc(s->x_count, 2 * sizeof(*pairs));

	for (size_t i = 0; i < s->x_count; i++) {
		pairs[2 * i] = s->x[i];
		pairs[2 * i + 1] = s->y[i];
	}
	qsort(pairs, s->x_count, 2 * sizeof(*pairs), by_pair);
	for (size_t i = 0; i < s->x_count; i++) {
		values[i] = pairs[2 * i];
		y[i] = pairs[2 * i + 1];
	}
	return values;
}

static void draw_changes(const struct two_samples *s, bool relative, uint64_t seed, double *changes)
{
	AUTO_FREE double *values = in_fixed_order(s);
	struct side x = side_of(values, s->x_count), y = side_of(values + s->x_count, s->y_count);
	AUTO_FREE uint32_t *times_drawn = xcalloc(x.count + y.count, sizeof(*times_drawn));
	struct random r = { seed };

	for (size_t i = 0; i < BOOTSTRAP_DRAWS; i++) {
		draw(&r, times_drawn, x.count);

		double from = median_of_draw(&x, times_drawn);

		if (!s->paired)
			draw(&r, times_drawn, y.count);
		changes[i] = change_between(from, median_of_draw(&y, times_drawn), relative);
	}
	free(x.sorted);
	free(y.sorted);
}

struct change bootstrap_medians(const struct two_samples *s, bool relative, uint64_t seed)
{
	double from = median_of(s->x, s->x_count), to = median_of(s->y, s->y_count);
	struct change c = { change_between(from, to, relative), NAN, NAN, NAN };
	size_t least = s->paired ? BOOTSTRAP_MIN_PAIRS : BOOTSTRAP_MIN_UNPAIRED;

	if (s->x_count < least || s->y_count < least)
		return c;

	AUTO_FREE double *changes = xcalloc(BOOTSTRAP_DRAWS, sizeof(*changes));

	draw_changes(s, relative, seed, changes);
	c.p_value = p_of_no_change(changes);
	c.low = quantile_of_draws(changes, SIGNIFICANCE / 2);
	c.high = quantile_of_draws(changes, 1 - SIGNIFICANCE / 2);
	return c;
}
