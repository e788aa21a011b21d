/*
 * Wilcoxon's signed-rank test and the Mann-Whitney test. Tied values share their mean rank, and the
 * chance is that among all arrangements of those very ranks. Zero differences are ranked and then
 * left out (Pratt). Past the limits here, the normal approximation stands in.
 */
#pragma once

#include "common/stats/pairwise.h"

#define RANKS_EXACT_PAIRS 200
#define RANKS_EXACT_PRODUCT 2500 /* of the two sides' counts */

/*
 * The one-sided chance that the ranks would lie at least this far above `shift` if that were the
 * true centre of y (with no x), or of y - x. Values within `resolution` are tied. It is quickest
 * when y is the shorter list.
 */
double ranks_chance_above(const struct pairwise *p, double shift, double resolution);
