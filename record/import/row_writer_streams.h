/* The streams of an import, and how each run declares them. Only row_writer.c uses this. */
#pragma once

#include "common/base/intern.h"
#include "common/value/period.h"
#include "record/import/bounds.h"
#include "record/import/import.h"

enum stream_fate { FATE_UNSEEN, FATE_HELD, FATE_DECLARED, FATE_TAG, FATE_LEFT_OUT };

struct row_writer_stream {
	struct stream definition;
	struct bounds bounds;
	bool may_be_tag;
	char *info_key;
	struct {
		enum stream_fate fate;
		uint32_t id; /* in the log */
		size_t series;
		struct period period;
		struct names states;
	} run;
};

/* All zeros is an empty set. */
struct row_writer_streams {
	struct names names;
	struct names texts; /* what the definitions point to */
	ARRAY(struct row_writer_stream) all;
};

uint32_t row_writer_streams_add(struct row_writer_streams *set, const struct import *im,
				const struct stream *stream);
/* Fails if a --counter names none of them. */
int row_writer_streams_check_counters(const struct row_writer_streams *set, struct import *im,
				      struct error *err);
/* Puts a held stream into the run, as a stream or as a tag. */
void row_writer_stream_declare(struct row_writer_stream *s, struct import *im,
			       int64_t series_period_ns);
void row_writer_streams_forget_run(struct row_writer_streams *set);
void row_writer_streams_free(struct row_writer_streams *set);
