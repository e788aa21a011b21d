/*
 * A few runs say little about one row's variance, so each row borrows from all the others. This is
 * the prior of Smyth's limma, fitted to the mean and the spread of the logarithms of the variances.
 */
#pragma once

/* All zeros has no variances. */
struct prior_fit {
	double count, mean, squares;
	double explained; /* the spread that their own few degrees of freedom account for */
};

struct prior {
	double variance, df; /* both 0 if there was too little to fit */
};

/* The variance must be above zero. */
void prior_fit_add(struct prior_fit *fit, double variance, double df);
struct prior prior_of(const struct prior_fit *fit);

/* Most rows have the same degrees of freedom, and a quantile is slow to find. All zeros is empty.
 */
struct quantile_cache {
	double df, value;
};

/* How many standard errors a 95% interval reaches to each side. */
double quantile_for_interval(struct quantile_cache *cache, double df);
