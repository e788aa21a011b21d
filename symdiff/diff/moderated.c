#include "symdiff/diff/moderated.h"

#include <math.h>
#include <stdbool.h>

#include "common/base/alloc.h"
#include "common/stats/holm.h"
#include "common/stats/student.h"
#include "symdiff/diff/prior.h"

#define ANSCOMBE_OFFSET 0.375

struct count_prior {
	double overdispersion; /* a variance is expected to be 1 + this x the mean count */
	struct prior of_ratio; /* of the variances to that trend */
};

static double root_of(double count)
{
	return 2 * sqrt(count + ANSCOMBE_OFFSET);
}

static double count_of(double root)
{
	return root > root_of(0) ? root * root / 4 - ANSCOMBE_OFFSET : 0;
}

void count_series_add(struct count_series *s, double count)
{
	double root = root_of(count), step = root - s->root_mean;

	s->runs++;
	s->total += count;
	s->root_mean += step / s->runs;
	s->root_squares += step * (root - s->root_mean);
}

static bool is_testable(const struct count_pair *c)
{
	/* The counts are quotients, which may fall just short of a whole number. */
	return c->base.runs >= MODERATED_MIN_RUNS && c->head.runs >= MODERATED_MIN_RUNS &&
	       c->base.total + c->head.total > MODERATED_MIN_SAMPLES - 1e-6;
}

static double df_of(const struct count_pair *c)
{
	return c->base.runs + c->head.runs - 2;
}

static double mean_count(const struct count_pair *c)
{
	return (c->base.total + c->head.total) / (c->base.runs + c->head.runs);
}

/* Runs may agree by chance, but not more closely than rounding to whole samples allows. */
static double variance_of(const struct count_pair *c)
{
	double rounding = 1 / (12 * (mean_count(c) + ANSCOMBE_OFFSET));

	return fmax((c->base.root_squares + c->head.root_squares) / df_of(c), rounding);
}

/* Steady work of 2.5 periods gets 2 or 3 whole samples at random, a variance of 1/4, and often the
 * same number in each of a few runs. No prior may take the variance below that. */
static double least_variance(const struct count_pair *c)
{
	bool is_whole = fabs(remainder(c->base.total, 1)) < 1e-6 &&
			fabs(remainder(c->head.total, 1)) < 1e-6;

	return is_whole ? 1 / (4 * (mean_count(c) + ANSCOMBE_OFFSET)) : 0;
}

static double trend_of(const struct count_prior *prior, const struct count_pair *c)
{
	return 1 + prior->overdispersion * mean_count(c);
}

static double fit_overdispersion(const struct count_pair *pairs, size_t count)
{
	double excess = 0, counts = 0;

	for (size_t i = 0; i < count; i++) {
		if (!is_testable(&pairs[i]))
			continue;
		excess += variance_of(&pairs[i]) - 1;
		counts += mean_count(&pairs[i]);
	}
	return excess > 0 ? excess / counts : 0;
}

static struct count_prior fit_prior(const struct count_pair *pairs, size_t count)
{
	struct count_prior prior = { .overdispersion = fit_overdispersion(pairs, count) };
	struct prior_fit fit = { 0 };

	for (size_t i = 0; i < count; i++)
		if (is_testable(&pairs[i]))
			prior_fit_add(&fit, variance_of(&pairs[i]) / trend_of(&prior, &pairs[i]),
				      df_of(&pairs[i]));
	prior.of_ratio = prior_of(&fit);
	return prior;
}

static double percent_change(double base, double head)
{
	return base > 0 ? 100 * (head - base) / base : head > 0 ? INFINITY : NAN;
}

/*
 * The change if the roots were `shift` further apart, each side moving by its share of the error.
 */
static double shifted_change(const struct count_pair *c, double shift)
{
	double base_share = c->head.runs / (c->base.runs + c->head.runs);
	double base = root_of(c->base.total / c->base.runs) - shift * base_share;
	double head = root_of(c->head.total / c->head.runs) + shift * (1 - base_share);

	return percent_change(count_of(base), count_of(head));
}

/* Runs that agree closely cannot make a handful of samples say more than their counts do. */
static double least_p(const struct count_pair *c)
{
	return binomial_two_sided_p(c->base.total, c->head.total,
				    c->base.runs / (c->base.runs + c->head.runs));
}

static void test_pair(const struct count_pair *c, const struct count_prior *prior,
		      struct quantile_cache *quantile, struct change *change)
{
	double df = df_of(c) + prior->of_ratio.df;
	double expected = prior->of_ratio.variance * trend_of(prior, c);
	double variance = (prior->of_ratio.df * expected + df_of(c) * variance_of(c)) / df;
	double error =
		sqrt(fmax(variance, least_variance(c)) * (1 / c->base.runs + 1 / c->head.runs));

	change->p_value = student_two_sided_p((c->head.root_mean - c->base.root_mean) / error, df);
	/* Where the counts overrule the runs, the interval allows for sampling noise. */
	if (change->p_value <= SIGNIFICANCE && least_p(c) > SIGNIFICANCE)
		error = fmax(error, sqrt(1 / c->base.runs + 1 / c->head.runs));
	change->low = shifted_change(c, -quantile_for_interval(quantile, df) * error);
	change->high = shifted_change(c, quantile_for_interval(quantile, df) * error);
}

void moderated_test(const struct count_pair *pairs, size_t count, struct change *changes)
{
	struct count_prior prior = fit_prior(pairs, count);
	struct quantile_cache quantile = { 0 };
	AUTO_FREE double *p_values = xcalloc(count, sizeof(*p_values));

	for (size_t i = 0; i < count; i++) {
		const struct count_pair *c = &pairs[i];

		changes[i] = (struct change){ NAN, NAN, NAN, NAN };
		if (c->base.runs > 0 && c->head.runs > 0)
			changes[i].estimate = percent_change(c->base.total / c->base.runs,
							     c->head.total / c->head.runs);
		if (is_testable(c))
			test_pair(c, &prior, &quantile, &changes[i]);
		p_values[i] = changes[i].p_value;
	}
	holm_adjust(p_values, count);
	for (size_t i = 0; i < count; i++)
		if (!isnan(p_values[i]))
			changes[i].p_value = fmax(p_values[i], least_p(&pairs[i]));
}
