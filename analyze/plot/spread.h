/* What a plot of a benchmark shows: each variant's values of a metric, one for each run. */
#pragma once

#include "analyze/figures/figures.h"
#include "common/run/replicates.h"

#define SPREAD_MAX_PANELS 48
#define SPREAD_MAX_VARIANTS 64

struct spread_row {
	size_t variant;
	ARRAY(double) values; /* sorted by spread_finish() */
};

/* One metric in one workload. */
struct spread_panel {
	char *title, *unit;
	size_t metric, first_run;
	int64_t workload_rank;
	bool is_primary;
	ARRAY(struct spread_row) rows; /* by variant while it is filled; then in the order shown */
	double min, max;
};

/* Set selection, max_gap_ns and takes_every_run, and zero the rest. */
struct spread {
	struct figures figures;	     /* first, so that a pointer to it leads here */
	struct selection *selection; /* without patterns: the results and the primary metrics */
	int64_t max_gap_ns;
	bool takes_every_run; /* and not only those with a variant */

	ARRAY(struct spread_panel) panels;
	struct names variants, metrics, workloads, panel_keys;
	int64_t variant_ranks[SPREAD_MAX_VARIANTS];
	struct run_set set;
	bool left_out;
};

/* `file` stands for the variant of a run that has none. */
int spread_event(struct spread *s, const struct log_event *event, const char *file,
		 struct error *err);
void spread_finish(struct spread *s);
void spread_free(struct spread *s);
