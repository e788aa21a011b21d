/* A table that a format makes, row by row, of text that is not laid out as one. */
#pragma once

#include "record/import/table/table.h"

struct made_rows {
	struct csv_reader reader;
	struct table_reader *table;
	struct bytes header, row; /* so far, with a tab after each cell */
};

void made_rows_open(struct made_rows *m, struct import *im, const struct dialect *dialect);
/* Adds a cell to the row, under a heading. */
void made_rows_add(struct made_rows *m, const char *cell, const char *heading_fmt, ...)
	PRINTF_LIKE(3);
/* Ends the row, which came from this line. Rows need not have the same headings. */
int made_rows_take(struct made_rows *m, uint64_t line, struct error *err);
/* As table_finish(). */
int made_rows_close(struct made_rows *m, int rc, struct error *err);
