/* The cells of a summary's tables, with a letter on each doubtful figure, and their footnotes. */
#pragma once

#include "analyze/summary/rows.h"
#include "common/output/table.h"

#define TABLE_DIGITS 4

struct summary_table {
	struct out *out;
	const struct rows *rows;
	const struct rows *all_rows; /* set if `rows` has the GPUs combined */
	struct names footnotes;
};

/* The note may be empty. */
void add_quantity(struct summary_table *s, struct table *t, double value, const char *unit,
		  const char *note);
/* The text, after the letter of its footnote if it has a note. The caller frees it. */
char *noted_text(struct summary_table *s, const char *text, const char *note);
/* It also frees them. */
void print_footnotes(struct summary_table *s);
