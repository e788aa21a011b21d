/* --merge: makes one run of many. */
#pragma once

#include "common/cli/input.h"
#include "replay/rewrite/run_filter.h"
#include "replay/rewrite/sink.h"

struct merge_options {
	const char *sync; /* a label's name, or NULL */
	int64_t max_gap_ns;
	struct run_filter *choice;
};

int merge_input(struct input *input, const struct merge_options *options, struct sink *sink,
		struct error *err);
