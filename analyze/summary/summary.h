/* Reads every run, and prints its rows as it ends, or their means once all have. */
#pragma once

#include "analyze/figures/derive.h"
#include "common/cli/input.h"
#include "common/cli/selection.h"

struct summary_options {
	int64_t max_gap_ns;
	bool average, fold_numbers, kernels;
	enum format format;
	struct selection streams, phases;
	struct derivations derivations;
};

int summarize(struct summary_options *options, struct input *input, struct out *out,
	      struct error *err);
