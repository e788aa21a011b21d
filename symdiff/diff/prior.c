#include "symdiff/diff/prior.h"

#include <math.h>

#include "common/stats/student.h"
#include "common/stats/verdict.h"

#define MAX_PRIOR_DF 10
#define SERIES_FROM 10 /* where the asymptotic series below are good to ten digits */

static double digamma(double x)
{
	if (x < SERIES_FROM)
		return digamma(x + 1) - 1 / x;

	double r = 1 / (x * x);
	return log(x) - 0.5 / x - r * (1.0 / 12 - r * (1.0 / 120 - r / 252));
}

static double trigamma(double x)
{
	if (x < SERIES_FROM)
		return trigamma(x + 1) + 1 / (x * x);

	double r = 1 / (x * x);
	return 1 / x + r / 2 + r / x * (1.0 / 6 - r * (1.0 / 30 - r / 42));
}

/* By bisection: trigamma falls all the way. */
static double inverse_trigamma(double y)
{
	double low = 1e-6, high = 1e9;

	for (int i = 0; i < 64; i++) {
		double middle = sqrt(low * high);

		*(trigamma(middle) > y ? &low : &high) = middle;
	}
	return low;
}

void prior_fit_add(struct prior_fit *fit, double variance, double df)
{
	double unbiased = log(variance) - digamma(df / 2) + log(df / 2);
	double step = unbiased - fit->mean;

	fit->mean += step / ++fit->count;
	fit->squares += step * (unbiased - fit->mean);
	fit->explained += trigamma(df / 2);
}

struct prior prior_of(const struct prior_fit *fit)
{
	if (fit->count < 2)
		return (struct prior){ 0 };

	double spread = fit->squares / (fit->count - 1) - fit->explained / fit->count;
	if (spread <= 0)
		return (struct prior){ exp(fit->mean), MAX_PRIOR_DF };

	double half_df = inverse_trigamma(spread);
	return (struct prior){ exp(fit->mean + digamma(half_df) - log(half_df)),
			       fmin(2 * half_df, MAX_PRIOR_DF) };
}

double quantile_for_interval(struct quantile_cache *cache, double df)
{
	if (cache->df != df)
		*cache = (struct quantile_cache){ df, student_quantile(1 - SIGNIFICANCE / 2, df) };
	return cache->value;
}
