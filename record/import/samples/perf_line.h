/*
 * The lines of `perf script`. A sample's first has any of these, in this order:
 *     COMM PID/TID [CPU] MODE TIME: PERIOD EVENT: TRACE ADDRESS SYMBOL+OFFSET (MODULE)
 * With call graphs, the last three are on lines of their own, one for each frame.
 */
#pragma once

#include "common/base/number.h"

/* A piece of a line. Size 0 if it is not there. */
struct perf_text {
	const char *at;
	size_t size;
};

struct perf_frame {
	uint64_t address;
	struct perf_text symbol, module;
	bool inlined;
};

struct perf_header {
	struct perf_text comm, event;
	const char *record; /* "PERF_RECORD_..." on a line that is no sample */
	uint32_t pid, tid;
	int64_t time_ns;
	struct number period; /* 1 if there is none */
	bool has_time, has_frame;
	struct perf_frame frame;
};

/* Any text is a header with no more than a COMM, so the caller judges by what was found. */
void perf_parse_header(const char *line, struct perf_header *header);
bool perf_parse_frame(const char *line, struct perf_frame *frame);
/* Is it what -F +srcline prints under a frame? */
bool perf_parse_source_line(const char *line, bool *inlined);
