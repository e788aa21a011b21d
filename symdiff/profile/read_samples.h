/* Reads the runs, and adds their samples up by stack. */
#pragma once

#include "common/cli/input.h"
#include "symdiff/profile/profile.h"

int profile_read_samples(struct profile *p, struct input *in, const struct diff_settings *s,
			 struct error *err);
