/*
 * Makes runs of a file's stamped rows. It holds them back until the run's start and the periods are
 * known, keeps the watermark moving, and starts a new run where time goes backwards.
 */
#pragma once

#include "record/import/import.h"

/* Stamps lie within this of zero, so that their differences cannot overflow. */
#define TRACE_MAX_STAMP_NS (INT64_MAX / 2)

enum trace_order {
	TRACE_IN_ORDER, /* the first rows tell all that matters of the rest */
	TRACE_BY_LANE,	/* each lane is in order; unless the input is live, a run waits for its end
			 */
	TRACE_ANY_ORDER,
};

struct trace;

struct trace *trace_new(struct import *im);
/* Ends the last run and frees the trace. rc is the result so far; what was read is kept anyway. */
int trace_finish(struct trace *t, int rc, struct error *err);
/* What follows is another run. */
int trace_end_run(struct trace *t, struct error *err);

void trace_set_order(struct trace *t, enum trace_order order);
/* What to add to a stamp to get the wall clock: 0 for dates. Without this, the clock is unknown. */
void trace_set_wall_offset(struct trace *t, int64_t offset_ns);
void trace_forget_wall(struct trace *t);
/* Provenance for this run and those after it. */
void trace_set_info(struct trace *t, const char *key, const char *value);

/*
 * Gives the number of the stream with this name, which is copied if it is new. Its period is
 * measured if it has none. Over the log's limit, the next trace_row() fails.
 */
uint32_t trace_stream(struct trace *t, const struct stream *stream);
/* Is this the name or the alias of a stream so far? */
bool trace_knows(const struct trace *t, const char *name);
/* Makes a state a tag in each run where it never changes, and also that info, unless it is NULL. */
void trace_tag_if_constant(struct trace *t, uint32_t stream, const char *info_key);

/* Starts a row. A lane is a device or stream with stamps of its own, counted from 0. */
int trace_row(struct trace *t, size_t lane, int64_t stamp_ns, uint64_t line, struct error *err);
/* Says where the row's interval starts, which for a run's first row is the run's start. */
void trace_row_starts(struct trace *t, int64_t start_ns);
void trace_value(struct trace *t, uint32_t stream, struct number value);
/* The same for `count` streams, numbered on from `first`. */
void trace_values(struct trace *t, uint32_t first, const struct number *values, size_t count);
void trace_estimate(struct trace *t, uint32_t stream, struct number value);
void trace_missing(struct trace *t, uint32_t stream, enum missing reason);
void trace_state(struct trace *t, uint32_t stream, const char *state);
void trace_label(struct trace *t, const char *name);
/* The row's phase: a label if it is not that of the row before. */
void trace_phase(struct trace *t, const char *name);
/* Kept in the log. It needs no row. */
void trace_warning(struct trace *t, const char *text);
