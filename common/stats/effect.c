#include "common/stats/effect.h"

#include <float.h>
#include <math.h>

#include "common/base/alloc.h"
#include "common/stats/hodges_lehmann.h"
#include "common/stats/quantile.h"
#include "common/stats/student.h"

#define ROUNDING (4 * DBL_EPSILON)

static bool all_positive(const double *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (values[i] <= 0)
			return false;
	return true;
}

static double largest_size(const double *values, size_t count)
{
	double largest = 0;

	for (size_t i = 0; i < count; i++)
		largest = fmax(largest, fabs(values[i]));
	return largest;
}

static double log_ratio(double to, double from)
{
	return isnormal(to / from) ? log(to / from) : log(to) - log(from);
}

static struct change rank_log_ratios(const struct two_samples *s, double x_median)
{
	size_t count = s->y_count + (s->paired ? 0 : s->x_count);
	AUTO_FREE double *logs = xcalloc(count, sizeof(*logs));

	for (size_t i = 0; i < s->y_count; i++)
		logs[i] = log_ratio(s->y[i], s->paired ? s->x[i] : x_median);
	for (size_t i = s->y_count; i < count; i++)
		logs[i] = log_ratio(s->x[i - s->y_count], x_median);

	double resolution = ROUNDING * (1 + largest_size(logs, count));
	struct change c = s->paired ? hodges_lehmann_paired(logs, count, resolution)
				    : hodges_lehmann_unpaired(logs + s->y_count, s->x_count, logs,
							      s->y_count, resolution);

	return (struct change){ expm1(c.estimate), expm1(c.low), expm1(c.high), c.p_value };
}

static struct change rank_differences(const struct two_samples *s)
{
	double resolution =
		ROUNDING * fmax(largest_size(s->x, s->x_count), largest_size(s->y, s->y_count));

	if (!s->paired)
		return hodges_lehmann_unpaired(s->x, s->x_count, s->y, s->y_count, resolution);

	AUTO_FREE double *differences = xcalloc(s->y_count, sizeof(*differences));

	for (size_t i = 0; i < s->y_count; i++)
		differences[i] = s->y[i] - s->x[i];

	struct change c = hodges_lehmann_paired(differences, s->y_count, resolution);

	return c;
}

/* Rounding must not take 100 to 101 past a limit of 1%, nor give a sign to no change at all. */
static double percent(double change, double whole)
{
	double pct = change == 0 ? 0 : 100 * change / whole;

	return fabs(pct) < 1e3 ? round(pct * 1e12) / 1e12 + 0.0 : pct;
}

struct effect effect_of(const struct two_samples *s, enum method method, uint64_t seed)
{
	struct effect e = { .x_median = median_of(s->x, s->x_count),
			    .y_median = median_of(s->y, s->y_count),
			    .least_p = hodges_lehmann_least_p(s->x_count, s->y_count, s->paired) };
	bool relative = all_positive(s->x, s->x_count);
	struct change c;

	if (method == METHOD_BOOTSTRAP) {
		c = bootstrap_medians(s, relative, seed);
		/* Six pairs agree by chance once in 32 times, however many draws then agree too. */
		e.least_p = fmax(e.least_p, BOOTSTRAP_MIN_P);
		c.p_value = c.p_value < e.least_p ? e.least_p : c.p_value;
	} else {
		relative = relative && all_positive(s->y, s->y_count);
		c = relative ? rank_log_ratios(s, e.x_median) : rank_differences(s);
	}

	double whole = relative ? 1 : fabs(e.x_median), unit = relative ? e.x_median : 1;

	e.pct = (struct change){ percent(c.estimate, whole), percent(c.low, whole),
				 percent(c.high, whole), c.p_value };
	e.absolute = (struct change){ c.estimate * unit, c.low * unit, c.high * unit, c.p_value };
	return e;
}

struct moments {
	double count, mean, squares;
};

static void moments_add(struct moments *m, double value)
{
	double step = value - m->mean;

	m->mean += step / ++m->count;
	m->squares += step * (value - m->mean);
}

static double variance_of_mean(const struct moments *m)
{
	return m->count > 1 ? m->squares / (m->count - 1) / m->count : 0;
}

double effect_t_test(const struct two_samples *s, bool is_rise)
{
	bool relative = all_positive(s->x, s->x_count) && all_positive(s->y, s->y_count);
	struct moments x = { 0 }, y = { 0 };

	for (size_t i = 0; !s->paired && i < s->x_count; i++)
		moments_add(&x, relative ? log(s->x[i]) : s->x[i]);
	for (size_t i = 0; i < s->y_count; i++) {
		double from = s->paired ? s->x[i] : relative;

		moments_add(&y, relative ? log_ratio(s->y[i], from) : s->y[i] - from);
	}

	double shift = is_rise ? y.mean - x.mean : x.mean - y.mean;
	double vx = variance_of_mean(&x), vy = variance_of_mean(&y), share = vy / (vx + vy);

	if (!(shift > 0))
		return 1;
	if (vx + vy == 0)
		return 0;

	/* Welch's degrees of freedom. Pairs have no x, and so get one less than their count. */
	double df = 1 / (share * share / (y.count - 1) + (1 - share) * (1 - share) / (x.count - 1));

	return student_two_sided_p(shift / sqrt(vx + vy), df);
}
