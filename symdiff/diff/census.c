#include "symdiff/diff/census.h"

#include <math.h>

#include "common/stats/holm.h"
#include "common/stats/quantile.h"
#include "common/stats/ranks.h"
#include "common/stats/student.h"
#include "symdiff/diff/prior.h"

#define LEAST_VARIANCE 1e-20 /* less is the rounding of runs that are all alike */

struct moments {
	double mean, squares;
};

/* The logarithms of one kernel's totals. */
struct log_spread {
	double difference;   /* of the means: the head's less the base's */
	double variance, df; /* of one run */
};

static bool has_enough_runs(const struct census *c)
{
	return c->runs[SIDE_BASE] >= CENSUS_MIN_RUNS && c->runs[SIDE_HEAD] >= CENSUS_MIN_RUNS;
}

static bool is_always_on(const struct census *c, enum side side)
{
	return c->totals[side].count == c->runs[side];
}

static bool has_logarithms(const struct census *c)
{
	return has_enough_runs(c) && is_always_on(c, SIDE_BASE) && is_always_on(c, SIDE_HEAD);
}

bool census_came_or_went(const struct census *c)
{
	return (is_always_on(c, SIDE_BASE) && !c->totals[SIDE_HEAD].count) ||
	       (is_always_on(c, SIDE_HEAD) && !c->totals[SIDE_BASE].count);
}

/* `index` counts from 0. */
static void moments_add(struct moments *m, size_t index, double x)
{
	double step = x - m->mean;

	m->mean += step / (double)(index + 1);
	m->squares += step * (x - m->mean);
}

static struct log_spread spread_of(const struct census *c)
{
	const double *base = c->totals[SIDE_BASE].items, *head = c->totals[SIDE_HEAD].items;
	struct moments sides[SIDE_COUNT] = { 0 }, pairs = { 0 };

	if (c->partners) {
		double df = (double)c->runs[SIDE_BASE] - 1;

		for (size_t i = 0; i < c->runs[SIDE_BASE]; i++)
			moments_add(&pairs, i, log(head[c->partners[i]] / base[i]));
		/* A difference has the variance of two runs. */
		return (struct log_spread){ pairs.mean, pairs.squares / df / 2, df };
	}
	for (int side = 0; side < SIDE_COUNT; side++)
		for (size_t i = 0; i < c->runs[side]; i++)
			moments_add(&sides[side], i, log(c->totals[side].items[i]));

	double df = (double)(c->runs[SIDE_BASE] + c->runs[SIDE_HEAD]) - 2;
	return (struct log_spread){ sides[SIDE_HEAD].mean - sides[SIDE_BASE].mean,
				    (sides[SIDE_BASE].squares + sides[SIDE_HEAD].squares) / df,
				    df };
}

static void test_logarithms(const struct census *c, const struct prior *prior,
			    struct quantile_cache *quantiles, struct change *change)
{
	struct log_spread s = spread_of(c);
	double df = s.df + prior->df;
	double moderated = (prior->df * prior->variance + s.df * s.variance) / df;
	/* Some kernels really are wild, so the calm of the others never lowers a variance. */
	double variance = fmax(fmax(s.variance, moderated), LEAST_VARIANCE);
	double error =
		sqrt(variance / (double)c->runs[SIDE_BASE] + variance / (double)c->runs[SIDE_HEAD]);
	double margin = quantile_for_interval(quantiles, df) * error;

	change->p_value = student_two_sided_p(s.difference / error, df);
	change->low = 100 * expm1(s.difference - margin);
	change->high = 100 * expm1(s.difference + margin);
}

/* In rising order, with a zero for each run that lacks the kernel. The caller frees them. */
static double *all_totals(const struct census *c, enum side side)
{
	double *totals = xcalloc(c->runs[side], sizeof(*totals));

	for (size_t i = 0; i < c->totals[side].count; i++)
		totals[i] = c->totals[side].items[i];
	doubles_sort(totals, c->runs[side]);
	return totals;
}

static double p_by_rank(const struct census *c)
{
	AUTO_FREE double *base = all_totals(c, SIDE_BASE), *head = all_totals(c, SIDE_HEAD);
	struct pairwise rise = { base, head, c->runs[SIDE_BASE], c->runs[SIDE_HEAD] };
	struct pairwise fall = { head, base, c->runs[SIDE_HEAD], c->runs[SIDE_BASE] };

	return fmin(1, 2 * fmin(ranks_chance_above(&rise, 0, 1e-9),
				ranks_chance_above(&fall, 0, 1e-9)));
}

static double mean_total(const struct census *c, enum side side)
{
	double sum = 0;

	for (size_t i = 0; i < c->totals[side].count; i++)
		sum += c->totals[side].items[i];
	return sum / (double)c->runs[side];
}

static struct prior fit_prior(const struct census *kernels, size_t count)
{
	struct prior_fit fit = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct log_spread s = has_logarithms(&kernels[i]) ? spread_of(&kernels[i])
								  : (struct log_spread){ 0 };

		if (s.variance > LEAST_VARIANCE)
			prior_fit_add(&fit, s.variance, s.df);
	}
	return prior_of(&fit);
}

void census_test(const struct census *kernels, size_t count, struct change *changes)
{
	struct prior prior = fit_prior(kernels, count);
	struct quantile_cache quantiles = { 0 };
	AUTO_FREE double *p_values = xcalloc(count, sizeof(*p_values));

	for (size_t i = 0; i < count; i++) {
		const struct census *c = &kernels[i];
		double base = mean_total(c, SIDE_BASE), head = mean_total(c, SIDE_HEAD);

		changes[i] = (struct change){ 100 * (head - base) / base, NAN, NAN, NAN };
		if (has_logarithms(c))
			test_logarithms(c, &prior, &quantiles, &changes[i]);
		else if (has_enough_runs(c))
			changes[i].p_value = p_by_rank(c);
		/* No rank test of a few runs could pass the correction, and this needs none. */
		p_values[i] = census_came_or_went(c) ? NAN : changes[i].p_value;
	}
	holm_adjust(p_values, count);
	for (size_t i = 0; i < count; i++)
		if (!isnan(p_values[i]))
			changes[i].p_value = p_values[i];
}
