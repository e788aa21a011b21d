/* Gives each row its change and its verdict, by the test that suits samples or launches. */
#pragma once

#include "symdiff/diff/census.h"
#include "symdiff/diff/diff.h"

/* `series` has each row's weights, run by run. */
void diff_judge(struct diff *d, const struct census *series);
/* How many runs each side needs for a verdict. */
size_t diff_least_runs(const struct diff *d);
