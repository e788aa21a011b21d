/* Reads the operands' samples into a table of weights by function. */
#pragma once

#include "symdiff/profile/profile.h"

/* Both start as zeros. The table's strings lie in the profile. */
int profile_fill_table(struct profile *p, struct weight_table *table, const struct diff_settings *s,
		       struct error *err);
