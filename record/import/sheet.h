/*
 * A header and its rows, however they were saved: with commas, semicolons, tabs or bars, decimal
 * commas, titles above, blank rows, and the header again further down.
 */
#pragma once

#include "record/import/cell.h"
#include "record/import/import.h"
#include "record/import/row.h"

/* Is this row the format's header? */
typedef bool sheet_header_fn(const struct row *row);

#define SHEET_SEPARATORS ",;\t|"

/* Where a sheet lies in its text. A format sets the first three, and sheet_find() the next two. */
struct sheet_layout {
	sheet_header_fn *is_header;
	const char *separators; /* those to try; NULL for SHEET_SEPARATORS */
	/* If set, it sees every row first. What it leaves with no cells is dropped without a word.
	 */
	void (*tidy)(struct row *row);
	char separator; /* 0 until it is found */
	size_t first;	/* the header's index in the head */
	/* For text with no header: one with commas. `first` is then the index of the first row. */
	const char *made_header;
	bool expects_titles;
};

struct sheet {
	struct import *im;
	struct sheet_layout layout;
	bool follows_headers;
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
bool sheet_find(const struct head *head, struct sheet_layout *layout);
/* Reads up to the first row. It fails if there is no header; close the sheet either way. */
int sheet_open(struct sheet *s, struct import *im, sheet_header_fn *is_header, struct error *err);
/* The same, but a different header further down replaces the sheet's, and header_line changes. */
int sheet_open_layout(struct sheet *s, struct import *im, struct sheet_layout layout,
		      struct error *err);
void sheet_close(struct sheet *s);

/* Returns 1 with a row, 0 at the end, or -1. A row of another width is counted as skipped. */
int sheet_next(struct sheet *s, struct error *err);
/* Reads a cell of the row. It fails, naming the cure, where that would be CELL_AMBIGUOUS. */
int sheet_cell(struct sheet *s, size_t column, struct cell *cell, struct error *err);
/* Is 1.234 a little over one? */
bool sheet_reads_points(const struct sheet *s);

/* Rows to learn about the columns from. All zeros is none. */
struct samples {
	struct row *items;
	size_t count, capacity;
};

/* Adds the rows of the head from an index on that fit the header, up to another header. */
void samples_add_head(struct samples *samples, const struct head *head,
		      const struct sheet_layout *layout, size_t from, const struct row *header);
/* Adds the sheet's row, and those after it in the head. */
void sheet_sample(const struct sheet *s, struct samples *samples);
void samples_free(struct samples *samples);
