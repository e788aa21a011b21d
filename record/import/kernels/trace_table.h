/* Kernel traces and summaries that are tables. A format says what its columns are called. */
#pragma once

#include "record/import/import.h"
#include "record/import/row.h"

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
int trace_table_read(struct import *im, bool (*is_header)(const struct text_row *),
		     const struct trace_table *const *tables, struct error *err);
