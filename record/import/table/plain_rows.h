/* The quick way through rows that hold nothing but a time and bare numbers, a block at a time. */
#pragma once

#include "record/import/table/devices.h"
#include "record/import/table/truncated_row.h"

struct plain_column {
	int64_t *digits; /* by row, each x 10^exp */
	int exp;
};

/* All zeros takes no rows. */
struct plain_rows {
	size_t count; /* of columns */
	size_t time_column;
	int64_t unit_ns;
	uint32_t first_stream;
	size_t block_rows;
	ARRAY(struct plain_column) columns;
	ARRAY(int64_t) digits;
	ARRAY(struct numbers) values;
	uint64_t taken, repeats; /* rows, and those with the stamp of the one before */
	int64_t last_ns;
};

/* For a plan that is_plain, and the slots of its only series. */
void plain_rows_allow(struct plain_rows *rows, const struct plan *p,
		      const struct column_stream *slots);
/* Takes lines until one needs more care, and leaves that unread. */
int plain_rows_take(struct plain_rows *rows, struct csv_reader *reader, struct row_writer *writer,
		    struct endings *endings, struct error *err);
void plain_rows_free(struct plain_rows *rows);
