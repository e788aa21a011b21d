/* What a plot of a benchmark shows: each variant's values of a metric, one for each run. */
#pragma once

#include "analyze/figures/figures.h"
#include "common/run/replicates.h"

#define BOX_PLOT_MAX_PANELS 48
#define BOX_PLOT_MAX_VARIANTS 64

struct box_plot_row {
	size_t variant;
	ARRAY(double) values; /* sorted by box_plot_finish() */
};

/* One metric in one workload. */
struct box_plot_panel {
	char *title, *unit;
	size_t metric, first_run;
	int64_t workload_rank;
	bool is_primary;
	ARRAY(struct box_plot_row)
	rows; /* by variant while it is filled; then in the order shown */
	double min, max;
};

/* Set selection, max_gap_ns and takes_every_run, and zero the rest. */
struct box_plot {
	struct figures figures;	     /* first, so that a pointer to it leads here */
	struct selection *selection; /* without patterns: the results and the primary metrics */
	int64_t max_gap_ns;
	bool takes_every_run; /* and not only those with a variant */

	ARRAY(struct box_plot_panel) panels;
	struct names variants, metrics, workloads, panel_keys;
	int64_t variant_ranks[BOX_PLOT_MAX_VARIANTS];
	struct run_set set;
	bool left_out;
};

/* `file` stands for the variant of a run that has none. */
int box_plot_event(struct box_plot *s, const struct log_event *event, const char *file,
		   struct error *err);
void box_plot_finish(struct box_plot *s);
void box_plot_free(struct box_plot *s);
