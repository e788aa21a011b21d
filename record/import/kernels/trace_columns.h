/* The columns of a kernel trace or summary. A format says what they are called. */
#pragma once

#include "record/import/row.h"

#define NO_UNIT INT8_MAX

enum trace_column {
	COLUMN_SIGN, /* not read: it tells the format from other tables */
	COLUMN_NAME,
	COLUMN_START,
	COLUMN_END,
	COLUMN_DURATION, /* of a summary, the total */
	COLUMN_CALL,
	COLUMN_COUNT,
	COLUMN_MIN,
	COLUMN_P50,
	COLUMN_MAX,
	COLUMN_BYTES,
	COLUMN_DEVICE,
	COLUMN_QUEUE,
	COLUMN_PROCESS,
	COLUMN_THREAD,
	COLUMN_REGISTERS,
	/* Three columns each, or one as "(8, 1, 1)", or one with the product. */
	COLUMN_GRID,
	COLUMN_BLOCK = COLUMN_GRID + 3,
	/* Where a summary also has the host's calls, this tells them from the GPU's work. */
	COLUMN_ACTIVITY = COLUMN_BLOCK + 3,
	/* If there is a metric, a launch has a row for each, and they share an id. */
	COLUMN_METRIC,
	COLUMN_METRIC_UNIT,
	COLUMN_ID,
	TRACE_COLUMNS
};

/*
 * A table needs the sign, the name, the end or the duration, and the start and the count if its
 * layout has them. With no start, it gives totals. Times are in the unit of their heading, or else
 * of a row under it, or else in ns.
 */
struct trace_table {
	const char *columns[TRACE_COLUMNS]; /* headings less any unit, with | between spellings */
	bool grid_counts_threads;
	bool has_binary_sizes;
	bool may_sum_calls;
	bool has_short_rows; /* which lack the last few columns */
	const char *caveat;
};

/* Which of a format's layouts, a list that ends with NULL, has this header; or NULL. */
const struct trace_table *trace_table_of(const struct text_row *header,
					 const struct trace_table *const *tables);

/* Are the first `size` bytes of the text one of the spellings, which have | between them? */
bool is_spelled(const char *spellings, const char *text, size_t size);
/* A unit as a power of ten of a nanosecond or a byte, or NO_UNIT. */
int8_t unit_exp(const char *text, size_t size);
/* The place of the column with one of these headings, or NAMES_NONE; and its heading's unit. */
size_t find_column(const struct text_row *header, const char *spellings, int8_t *exp);
