/* Finds the GPUs that behave unlike the others. */
#pragma once

#include "analyze/plot/layout.h"

/* Sets has_majority, odd_count, and is_odd in the panel's lines, which must be of one quantity. */
void outliers_mark(const struct chart *chart, struct panel *panel);
/* Do the two show the same names, but for a moment at each change? */
bool strips_agree(const struct chart *chart, const struct strip *a, const struct strip *b);
