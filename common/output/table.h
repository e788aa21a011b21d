/* Tables for people: aligned for a terminal, or Markdown. They wait in memory until printed. */
#pragma once

#include "common/base/alloc.h"
#include "common/output/out.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_BAD, STYLE_GOOD, STYLE_DOUBTFUL };

struct table_column {
	const char *title;
	bool right_aligned;
};

struct table_cell {
	char *text;
	enum style style;
};

/*
 * Set the members before `cells`, and zero the rest. A row ends with its last cell. A table that is
 * wider than the terminal loses its `optional` columns, and the middles of its longest texts in
 * columns that are aligned left.
 */
struct table {
	const struct table_column *columns;
	size_t column_count;
	const char *const *optional; /* titles, the least useful first, then NULL; may be NULL */
	ARRAY(struct table_cell) cells;
};

void table_cell(struct table *t, enum style style, const char *fmt, ...) PRINTF_LIKE(3);
/* These leave out columns with nothing in them, and empty the table. */
void table_print(struct table *t, struct out *o);
void table_print_markdown(struct table *t, struct out *o);

/* Users' text for a heading or a footnote, in colour if the output has it. */
void out_styled(struct out *o, enum style style, const char *text);
/* The same, and a newline. On a terminal it is wrapped at spaces, and keeps its indent. */
void out_paragraph(struct out *o, enum style style, const char *fmt, ...) PRINTF_LIKE(3);

#define QUANTITY_TEXT_SIZE 128
/* About `digits` digits with the unit scaled to suit, as in "41.2 ms" or "1.5 GiB"; "" for NAN. */
const char *quantity_format(char out[QUANTITY_TEXT_SIZE], double value, const char *unit,
			    int digits);
