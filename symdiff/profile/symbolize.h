/* Has gpusymbolize name a side's sites: it gets a log with a sample for each, and gives it back. */
#pragma once

#include "symdiff/profile/profile.h"

int profile_symbolize(struct profile *p, const struct diff_settings *s, struct error *err);
