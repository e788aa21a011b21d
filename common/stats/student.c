#include "common/stats/student.h"

#include <math.h>

#define AS_GOOD_AS_NORMAL_DF 1e8
#define MAX_TERMS 100000

static double nonzero(double x)
{
	return fabs(x) < 1e-300 ? 1e-300 : x;
}

/*
 * The regularized incomplete beta function, by its continued fraction (DLMF 8.17.22), which is
 * quick for x below (a + 1) / (a + b + 2). rest is 1 - x, without the rounding of that subtraction.
 */
static double incomplete_beta(double x, double rest, double a, double b)
{
	double fraction = 1, upper = 1, lower = 0, factor = 0;

	for (int k = 1; k < MAX_TERMS && fabs(factor - 1) > 1e-15; k++) {
		double m = floor(k / 2.0);
		double term = (k % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x /
			      ((a + k - 1) * (a + k));

		lower = 1 / nonzero(1 + term * lower);
		upper = nonzero(1 + term / upper);
		factor = upper * lower;
		fraction *= factor;
	}
	return exp(a * log(x) + b * log(rest) + lgamma(a + b) - lgamma(a) - lgamma(b)) /
	       (a * fraction);
}

/* The chance that a beta variable is at most x, by whichever tail converges quickly. */
static double beta_below(double x, double rest, double a, double b)
{
	return x < (a + 1) / (a + b + 2) ? incomplete_beta(x, rest, a, b)
					 : 1 - incomplete_beta(rest, x, b, a);
}

double student_two_sided_p(double t, double df)
{
	if (isnan(t) || !(df > 0))
		return NAN;
	if (df > AS_GOOD_AS_NORMAL_DF || isinf(t * t))
		return erfc(fabs(t) * M_SQRT1_2);
	return beta_below(df / (df + t * t), t * t / (df + t * t), df / 2, 0.5);
}

double binomial_two_sided_p(double first, double second, double share)
{
	if (first * (1 - share) < second * share)
		return binomial_two_sided_p(second, first, 1 - share);
	return first > 0 ? fmin(1, 2 * beta_below(share, 1 - share, first, second + 1)) : 1;
}

double student_quantile(double share, double df)
{
	double p = 2 * fmin(share, 1 - share), low = 0, high = 1;

	if (!(p > 0) || !(df > 0))
		return NAN;
	if (p == 1)
		return 0;
	while (student_two_sided_p(high, df) > p) {
		low = high;
		high *= 2;
	}
	for (int step = 0; step < 52; step++) {
		double middle = (low + high) / 2;

		*(student_two_sided_p(middle, df) > p ? &low : &high) = middle;
	}
	return copysign((low + high) / 2, share - 0.5);
}
