/* --merge: makes one run of many. */
#pragma once

#include "common/cli/input.h"
#include "replay/copy/choice.h"
#include "replay/copy/sink.h"

struct merge_options {
	const char *sync; /* a label's name, or NULL */
	int64_t max_gap_ns;
	struct choice *choice;
	void (*warn)(const char *text);
	void (*say)(const char *text);
};

int merge_input(struct input *input, const struct merge_options *options, struct sink *sink,
		struct error *err);
