/* Has gpusymbolize name the sites: it gets a log with a sample for each, and gives it back. */
#pragma once

#include "symdiff/profile/profile.h"

int profile_symbolize(struct profile *p, struct error *err);
