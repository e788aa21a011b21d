/*
 * Profilers and JITs put things into a frame's name that change from run to run or from build to
 * build: line numbers, the compiler's tier, addresses and serial numbers. This takes them out.
 */
#pragma once

#include <regex.h>

#include "common/base/intern.h"
#include "common/log/model.h"

/* All zeros is ready. */
struct frame_namer {
	regex_t *patterns;
};

/* Changes the frame's function, and its file if the name held one. Both are put in `strings`. */
void frame_namer_simplify(struct frame_namer *n, struct stack_frame *frame, struct names *strings);
void frame_namer_free(struct frame_namer *n);
