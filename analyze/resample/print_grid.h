/* Prints the grid's rows: a column per stream, or with --long a row per value. */
#pragma once

#include "analyze/resample/columns.h"
#include "common/output/report.h"

struct grid_row {
	int64_t time_ns;
	int run;	   /* 0 for an average */
	const char *phase; /* NULL if the run has none */
	const struct grid_cell *cells;
};

/* Set the first three members, and report's out and format, and zero the rest. */
struct grid_printer {
	const struct grid_columns *columns;
	bool is_long;
	struct report report;
	ARRAY(char *) headings;
	int run;
	char run_text[16]; /* its number, between commas */
	size_t run_text_size;
};

void grid_printer_begin(struct grid_printer *s);
void grid_printer_print(struct grid_printer *s, const struct grid_row *row);
/* Ends the output, if it was begun, and frees the printer. */
void grid_printer_end(struct grid_printer *s);
