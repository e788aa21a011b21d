/*
 * Student's t and the binomial distribution, which both come from the incomplete beta function. df
 * is above zero, and need not be whole; INFINITY gives the normal.
 */
#pragma once

/* The chance of a value at least as far from zero as t. Accurate for tiny chances too. */
double student_two_sided_p(double t, double df);
/* The value with `share` of the distribution below it, as 0.975 for a 95% interval. */
double student_quantile(double share, double df);
/*
 * The exact test of two counts, where each event is among the first with the chance `share`: twice
 * the smaller tail. The counts need not be whole.
 */
double binomial_two_sided_p(double first, double second, double share);
