/* The grid's columns: which stream of each run fills which, and what their headings are. */
#pragma once

#include "analyze/figures/derive.h"

struct grid_column {
	char *name, *unit;
	int rank;	  /* the -e pattern that chose it, which orders the columns */
	bool is_reserved; /* for a stream that has yet to appear, so its unit is not known */
	int digits;
	const struct derived *derived;

	/* In the current run. */
	const struct stream *stream; /* NULL if it has none for this column */
	uint32_t id;
	bool had_value; /* in the row before */
};

/* A value in a row. */
struct grid_cell {
	double value;	   /* NAN if it is empty, or a state */
	const char *state; /* NULL unless it is one */
};

/* All zeros is none. */
struct grid_columns {
	struct grid_column **items;
	size_t count, capacity;
	ARRAY(struct grid_column *) by_key;
	struct names keys;
	bool fixed; /* the header has gone out */
};

/* Gives the stream a column. False if it would need a new one, and they are fixed. */
bool columns_attach(struct grid_columns *c, const struct stream *s, uint32_t id, enum figure figure,
		    int rank);
void columns_detach_all(struct grid_columns *c);
void columns_reserve(struct grid_columns *c, const char *name, int rank);
void columns_add_derived(struct grid_columns *c, const struct derived *derived);
/* Puts them in the order of -e, with the derived ones last. */
void columns_sort(struct grid_columns *c);
void columns_free(struct grid_columns *c);
