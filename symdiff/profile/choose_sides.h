/* Which runs are replicates of the base, and which of the head. */
#pragma once

#include "symdiff/profile/profile.h"

/* Leaves in `runs` only those to compare. Fails unless both sides have samples. */
int profile_choose_sides(struct profile *p, const struct diff_settings *s, struct error *err);
