/*
 * Makes runs of a file's stamped rows. It holds them back until the run's start and the periods are
 * known, keeps the watermark moving, and starts a new run where time goes backwards.
 */
#pragma once

#include "record/import/import.h"

/* Stamps lie within this of zero, so that their differences cannot overflow. */
#define ROWS_MAX_STAMP_NS (INT64_MAX / 2)

enum row_order {
	ROWS_IN_ORDER,	/* the first rows tell all that matters of the rest */
	ROWS_BY_SERIES, /* each series is in order; unless the input is live, a run waits for its
			 * end
			 */
	ROWS_ANY_ORDER,
};

struct row_writer;

struct row_writer *row_writer_new(struct import *im);
/* Ends the last run and frees the writer. rc is the result so far; what was read is kept anyway. */
int row_writer_finish(struct row_writer *t, int rc, struct error *err);
/* What follows is another run. */
int row_writer_end_run(struct row_writer *t, struct error *err);

void row_writer_set_order(struct row_writer *t, enum row_order order);
/* What to add to a stamp to get the wall clock: 0 for dates. Without this, the clock is unknown. */
void row_writer_set_wall_offset(struct row_writer *t, int64_t offset_ns);
void row_writer_forget_wall(struct row_writer *t);
/* Provenance for this run and those after it. */
void row_writer_set_info(struct row_writer *t, const char *key, const char *value);

/* Gives the number of the stream with this name, which is copied if it is new. Its period is
 * measured if it has none. Over the log's limit, the next row_writer_row() fails. */
uint32_t row_writer_stream(struct row_writer *t, const struct stream *stream);
/* Is this the name or the alias of a stream so far? */
bool row_writer_knows(const struct row_writer *t, const char *name);
/* Makes a state a tag in each run where it never changes, and also that info, unless it is NULL. */
void row_writer_tag_if_constant(struct row_writer *t, uint32_t stream, const char *info_key);

/* Starts a row. A series is a device or stream with stamps of its own, counted from 0. */
int row_writer_row(struct row_writer *t, size_t series, int64_t stamp_ns, uint64_t line,
		   struct error *err);
/* Says where the row's interval starts, which for a run's first row is the run's start. */
void row_writer_row_starts(struct row_writer *t, int64_t start_ns);
/* After the last row: drops the readings after this stamp. False if they have been passed on. */
bool row_writer_cut_back(struct row_writer *t, int64_t last_ns);
/* A value that cannot be true becomes a missing one, with a warning; see bounds.h. */
void row_writer_value(struct row_writer *t, uint32_t stream, struct number value);
void row_writer_estimate(struct row_writer *t, uint32_t stream, struct number value);
void row_writer_missing(struct row_writer *t, uint32_t stream, enum missing reason);
void row_writer_state(struct row_writer *t, uint32_t stream, const char *state);
void row_writer_label(struct row_writer *t, const char *name);
/* The row's phase: a label if it is not that of the row before. */
void row_writer_phase(struct row_writer *t, const char *name);

/* Up to READINGS_MAX_COUNT whole rows of series 0, on successive lines, with stamps that do not
 * fall. */
struct row_block {
	size_t count, streams;
	uint64_t first_line;
	const int64_t *stamps_ns;
	uint32_t first_stream;
	const struct numbers
		*values; /* for each stream, numbered on from first_stream; none is a state */
};

int row_writer_block(struct row_writer *t, const struct row_block *b, struct error *err);

/* Kept in the log. It needs no row. */
void row_writer_warning(struct row_writer *t, const char *text);
