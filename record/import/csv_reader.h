/*
 * A header and its rows, however they were saved: with commas, semicolons, tabs or bars, decimal
 * commas, titles above, blank rows, and the header again further down.
 */
#pragma once

#include "record/import/cell.h"
#include "record/import/import.h"
#include "record/import/row.h"

/* Is this row the format's header? */
typedef bool csv_header_fn(const struct text_row *row);

#define CSV_READER_SEPARATORS ",;\t|"

/* Where a table lies in its text. A format sets the first three members, and csv_reader_find() the
 * next two. */
struct csv_layout {
	csv_header_fn *is_header;
	const char *separators; /* those to try; NULL for CSV_READER_SEPARATORS */
	/*
	 * If set, it sees every row first. What it leaves with no cells is dropped without a word.
	 */
	void (*tidy)(struct text_row *row);
	char separator; /* 0 until it is found */
	size_t first;	/* the header's index in the head */
	/* For text with no header: one with commas. `first` is then the index of the first row. */
	const char *made_header;
	bool expects_titles;
	const char *aligned_to; /* the header's line, if the columns start where its words do */
};

struct csv_reader {
	struct import *im;
	struct csv_layout layout;
	char separator;
	char decimal; /* 0 while it is unknown */
	struct text_row header;
	uint64_t header_line;
	struct text_row row; /* the latest, with as many cells as the header */
	uint64_t line;	     /* its number */
	bool ended;	     /* by a newline; if not, its last cell may have been cut short */
	const char *text;    /* its line, until the next is read */
	struct bytes joined;
	bool takes_dates; /* so a line that holds only one is not counted as skipped */
	char *date_line;  /* the latest line that held only a date, or NULL */
	uint64_t misfits; /* rows of numbers that were skipped for their width */
};

/* For a format's `detect`. */
bool csv_reader_detect(const struct head *head, csv_header_fn *is_header);
bool csv_reader_find(const struct head *head, struct csv_layout *layout);
/* Reads up to the first row. It fails if there is no header; close the reader either way. */
int csv_reader_open(struct csv_reader *s, struct import *im, csv_header_fn *is_header,
		    struct error *err);
/* The same, but a different header further down replaces the reader's, and header_line changes. */
int csv_reader_open_layout(struct csv_reader *s, struct import *im, struct csv_layout layout,
			   struct error *err);
void csv_reader_close(struct csv_reader *s);

/*
 * Returns 1 with a row, 0 at the end, or -1. A row of another width is counted as skipped. At the
 * end, the row's lead is what came after the last row.
 */
int csv_reader_next(struct csv_reader *s, struct error *err);
/* Reads a cell of the row. It fails, naming the cure, where that would be CELL_AMBIGUOUS. */
int csv_reader_cell(struct csv_reader *s, size_t column, struct parsed_cell *cell,
		    struct error *err);
/* Is a point the decimal mark, so that 1.234 is a little over one? */
bool csv_reader_reads_points(const struct csv_reader *s);

/* Fails if most rows were skipped. `skipped` is of those that csv_reader_next() gave. */
int csv_reader_check_skipped(const struct csv_reader *s, uint64_t taken, uint64_t skipped,
			     struct error *err);

/* Is it mostly numbers, or from a stamp to a number, and so no title or other output? */
bool row_looks_like_data(const struct text_row *row);
/* Is this line only a date and time, or an epoch, as date(1) prints between the polls of a loop? */
bool line_is_date(const char *text);

/* Rows to learn about the columns from. All zeros is none. */
struct samples {
	struct text_row *items;
	size_t count, capacity;
};

/* Adds the rows of the head from an index on that fit the header, up to another header. */
void samples_add_head(struct samples *samples, const struct head *head,
		      const struct csv_layout *layout, size_t from, const struct text_row *header);
/* Adds the reader's row, and those after it in the head. */
void csv_reader_sample(const struct csv_reader *s, struct samples *samples);
void samples_free(struct samples *samples);
