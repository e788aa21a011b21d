/* The streams of a trace, and how each run declares them. Only trace.c uses this. */
#pragma once

#include "common/base/names.h"
#include "common/value/period.h"
#include "record/import/import.h"

enum stream_fate { FATE_UNSEEN, FATE_HELD, FATE_DECLARED, FATE_TAG, FATE_LEFT_OUT };

struct trace_stream {
	struct stream definition;
	bool may_be_tag;
	char *info_key;
	struct {
		enum stream_fate fate;
		uint32_t id; /* in the log */
		size_t lane;
		struct period period;
		struct names states;
	} run;
};

/* All zeros is an empty set. */
struct trace_streams {
	struct names names;
	struct names texts; /* what the definitions point to */
	ARRAY(struct trace_stream) all;
};

uint32_t trace_streams_add(struct trace_streams *set, const struct import *im,
			   const struct stream *stream);
/* Fails if a --counter names none of them. */
int trace_streams_check_counters(const struct trace_streams *set, struct import *im,
				 struct error *err);
/* Puts a held stream into the run, as a stream or as a tag. */
void trace_stream_declare(struct trace_stream *s, struct import *im, int64_t lane_period_ns);
void trace_streams_forget_run(struct trace_streams *set);
void trace_streams_free(struct trace_streams *set);
