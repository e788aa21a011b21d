/* --when: the spans of time in which a test held for each stream that it names. */
#pragma once

#include "analyze/summary/summary.h"
#include "common/run/tag_test.h"

int list_spans(const struct tag_test *test, const struct summary_options *options,
	       struct input *input, struct out *out, struct error *err);
