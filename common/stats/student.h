/* Student's t distribution. df is above zero, and need not be whole; INFINITY gives the normal. */
#pragma once

/* The chance of a value at least as far from zero as t. Accurate for tiny chances too. */
double student_two_sided_p(double t, double df);
/* The value with `share` of the distribution below it, as 0.975 for a 95% interval. */
double student_quantile(double share, double df);
