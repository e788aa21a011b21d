/* A line as cells. */
#pragma once

#include "common/base/bytes.h"
#include "common/base/intern.h"

/* What came between a table's row and the one before it. */
struct row_lead {
	bool has_header, has_date;
	unsigned lost_devices; /* messages that stand in for a GPU's row */
};

/* All zeros is an empty row. */
struct text_row {
	struct row_lead lead;
	ARRAY(char *) cells; /* unquoted, with no blanks around them */
	struct bytes store;
};

/*
 * Text that is not UTF-8 is read as Windows-1252, which is what Windows saves a degree sign in.
 * With the separator ' ', the cells are the words. Returns false if the text ends inside quotes, as
 * when a cell goes on in the next line.
 */
bool row_split(struct text_row *row, const char *text, char separator);
/*
 * Splits a line of left-aligned columns where the words of `heading` start, so that a cell may hold
 * blanks or nothing. False if the line is not aligned with them.
 */
bool row_split_aligned(struct text_row *row, const char *text, const char *heading);
/*
 * Rejoins a time that a comma before its fraction has split, as in 10:00:00,123, if the row is
 * then `width` cells wide.
 */
void row_mend_time(struct text_row *row, size_t width);
void row_copy(struct text_row *to, const struct text_row *from);
/* Takes a cell out. */
void row_remove(struct text_row *row, size_t index);
void row_free(struct text_row *row);

/* The index of the first cell with this text, in any case, or NAMES_NONE. */
size_t row_find(const struct text_row *row, const char *text);
/* How many cells it has, less the empty ones at its end. */
size_t row_width(const struct text_row *row);
bool row_equals(const struct text_row *a, const struct text_row *b);
