/*
 * What a plot over time shows, gathered in one pass and in flat memory. Time is divided into cells,
 * which double in width whenever the log outgrows them. A live chart drops its oldest cells
 * instead.
 */
#pragma once

#include "common/base/intern.h"
#include "common/value/curve.h"

#define CHART_CELLS 4096
#define CHART_NOTHING UINT32_MAX

/* A stream in one cell or column. It is empty if its weight is 0. */
struct extent {
	double min, max, sum, weight;
};

struct line {
	char *name;
	char *run;   /* the runs that it is of, if they are overlaid; or NULL */
	size_t unit; /* its number among the chart's units */
	bool is_running_total;
	bool is_on_or_off; /* as gpu0.busy is: in any column, only its mean says anything */
	struct extent *cells;
};

/* What was in force for most of a cell. */
struct vote {
	uint32_t name;
	float lead_ns; /* over the others; 0 if the cell is empty */
};

enum strip_kind { STRIP_RUNS, STRIP_PHASES, STRIP_RANGES, STRIP_STATES, STRIP_KINDS };

/* A row of named stretches of time. */
struct strip {
	char *title;
	enum strip_kind kind;
	struct vote *cells;
};

/* All zeros is empty, and shows all the time that it is given. */
struct chart {
	int64_t window_ns; /* if set, it shows only so much, up to end_ns */
	int shift;	   /* a cell is 2^shift ns */
	int64_t dropped_cells;
	int64_t end_ns;
	int64_t wall_ns; /* at time zero, if one clock holds for the whole chart; or 0 */
	ARRAY(struct line *) lines;
	ARRAY(struct strip *) strips;
	struct names units;
	struct names names; /* of what the strips show */
};

struct line *chart_add_line(struct chart *c, const struct stream *stream, const char *run);
struct strip *chart_add_strip(struct chart *c, const char *title, enum strip_kind kind);
uint32_t chart_name(struct chart *c, const char *name);
/* Makes room for time up to time_ns. chart_draw() and chart_mark() call it themselves. */
void chart_reach(struct chart *c, int64_t time_ns);
void chart_draw(struct chart *c, struct line *line, struct segment segment);
void chart_mark(struct chart *c, struct strip *strip, uint32_t name, int64_t from_ns,
		int64_t to_ns);
void chart_free(struct chart *c);

static inline int64_t chart_start_ns(const struct chart *c)
{
	return c->window_ns && c->end_ns > c->window_ns ? c->end_ns - c->window_ns : 0;
}

struct extent extents_joined(struct extent a, struct extent b);
/* One of `columns` equal parts of the chart's time; with one column, all of it. */
struct extent chart_column(const struct chart *c, const struct line *line, int column, int columns);
/* What a strip shows in such a part, or CHART_NOTHING. */
uint32_t chart_name_in(const struct chart *c, const struct strip *strip, int column, int columns);

/* Columns of a strip that show one name, or CHART_NOTHING. */
struct stripe {
	uint32_t name;
	int from, to;
};

/* Steps to the next, from a stripe of all zeros. False after the last. */
bool chart_next_stripe(const struct chart *c, const struct strip *strip, int columns,
		       struct stripe *stripe);
