/* Which of a chart's lines share a panel, in what order, and which strips get a row. */
#pragma once

#include "analyze/plot/chart.h"

#define OUTLIER_COLUMNS 512

/* A line that has values, in its panel. */
struct panel_line {
	const struct line *line;
	char *label;
	size_t colour; /* a GPU or a run has the same one in every panel */
	struct extent all;
	bool is_odd; /* it parts from the other GPUs, which agree with each other */
	/* If so: in which equal parts of the chart's time, and the last of those. */
	bool is_apart[OUTLIER_COLUMNS];
	int last_apart;
};

struct panel {
	char *title; /* the unit, with the quantity if the panel has only one */
	ARRAY(struct panel_line) lines;
	struct extent all;
	bool has_majority; /* its lines are of several GPUs, and those that are not odd agree */
	size_t odd_count;
};

struct strip_row {
	const struct strip *strip;
	char *title;
};

struct layout {
	const struct chart *chart;
	ARRAY(struct strip_row) rows;
	ARRAY(struct panel) panels;
};

struct layout layout_of(const struct chart *chart);
void layout_clear(struct layout *layout);
