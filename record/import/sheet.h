/*
 * A header and its rows, however they were saved: with commas, semicolons, tabs or bars, decimal
 * commas, titles above, blank rows, and the header again further down.
 */
#ifndef RECORD_IMPORT_SHEET_H
#define RECORD_IMPORT_SHEET_H

#include "record/import/cell.h"
#include "record/import/import.h"
#include "record/import/row.h"

/* Is this row the format's header? */
typedef bool sheet_header_fn(const struct row *row);

struct sheet {
	struct import *im;
	char separator;
	char decimal; /* 0 while it is unknown */
	struct row header;
	uint64_t header_line;
	struct row row; /* the latest, with as many cells as the header */
	uint64_t line;	/* its number */
	bool ended;	/* by a newline; if not, its last cell may have been cut short */
	struct bytes joined;
};

/* For a format's `detect`. */
bool sheet_detect(const struct head *head, sheet_header_fn *is_header);
/* Reads up to the first row. It fails if there is no header; close the sheet either way. */
int sheet_open(struct sheet *s, struct import *im, sheet_header_fn *is_header, struct error *err);
void sheet_close(struct sheet *s);

/* Returns 1 with a row, 0 at the end, or -1. A row of another width is counted as skipped. */
int sheet_next(struct sheet *s, struct error *err);
/* Reads a cell of the row. It fails, naming the cure, where that would be CELL_AMBIGUOUS. */
int sheet_cell(struct sheet *s, size_t column, struct cell *cell, struct error *err);

#endif
