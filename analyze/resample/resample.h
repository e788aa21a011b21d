/* Puts every run of the input on one grid, under one header. */
#pragma once

#include "analyze/figures/derive.h"
#include "common/cli/input.h"
#include "common/cli/selection.h"
#include "common/cli/time_axis.h"
#include "common/output/report.h"

struct resample_options {
	int64_t step_ns, max_gap_ns; /* 0 for the defaults */
	enum figure figure;
	const char *align; /* a phase, or NULL */
	bool average, is_long;
	enum format format;
	struct time_axis axis;
	struct selection streams;
	struct derivations derivations;
};

int resample(struct resample_options *options, struct input *input, struct out *out,
	     struct error *err);
