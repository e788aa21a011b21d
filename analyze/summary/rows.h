/* A summary's rows: one for each stream, result and derived figure in each scope of a run. */
#pragma once

#include "analyze/figures/figures.h"

/* The numbers of a row, in the order of their columns. */
enum row_figure {
	ROW_START,
	ROW_COUNT,
	ROW_DURATION,
	ROW_READINGS,
	ROW_MEAN,
	ROW_MIN,
	ROW_MAX,
	ROW_P50,
	ROW_P95,
	ROW_TOTAL,
	ROW_VISIT_MEAN,
	ROW_VISIT_P50,
	ROW_VISIT_P95,
	ROW_VISIT_MAX,
	ROW_SHARE, /* of a kernel, in its device's launched time */
	ROW_FIGURES
};

enum row_sort {
	ROW_OF_GAUGE,
	ROW_OF_COUNTER, /* or of an amount */
	ROW_OF_STATE,	/* one value of it, with its share of the time as the mean */
	ROW_OF_RESULT,
	ROW_OF_DERIVED,
	ROW_OF_KERNEL,	/* `stream` is its name; these are kept apart from other rows */
	ROW_OF_NOTHING, /* a scope that would otherwise have no row */
};

struct summary_row {
	enum row_sort sort;
	bool is_range, costs_its_total;
	bool has_exact_total; /* in whole nanoseconds, or a count */
	const char *phase, *stream, *unit, *total_unit, *note;
	const char *scope_note; /* the part of the note that holds for the whole phase or range */
	const char *state_of;	/* the stream whose value this is, for ROW_OF_STATE */
	const char *device;	/* with `kind`, for ROW_OF_KERNEL */
	enum launch_kind kind;
	double figures[ROW_FIGURES]; /* NAN where there is none */
};

/* All zeros is empty. The rows of a scope are together, and the strings lie in `texts`. */
struct rows {
	struct summary_row *items;
	size_t count, capacity;
	struct names texts;
};

/* For the scopes that `phases` selects. The figures need their detail, streams and derivations. */
void rows_from_figures(struct rows *rows, const struct figures *f, struct selection *phases);
/* Adds a row with copies of its strings. */
struct summary_row *rows_add(struct rows *rows, struct summary_row row);
/* Appends to a row's note. */
void rows_note(struct rows *rows, struct summary_row *row, const char *fmt, ...) PRINTF_LIKE(3);
void rows_clear(struct rows *rows);
