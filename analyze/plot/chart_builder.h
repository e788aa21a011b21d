/* Fills a chart from a log's events. */
#pragma once

#include "analyze/plot/chart.h"
#include "common/cli/selection.h"
#include "common/cli/time_axis.h"
#include "common/log/reader.h"
#include "common/run/visits.h"

#define CHART_MAX_STREAMS 256
#define CHART_MAX_RANGE_ROWS 12

/* A strip that labels fill. */
struct label_row {
	struct strip *strip; /* NULL until it is needed */
	uint32_t name;
	int64_t since_ns;
	uint64_t depth; /* it shows `name` while this is above 0 */
};

/* Set the members up to the blank line, and zero the rest. */
struct chart_builder {
	struct selection *selection;
	int64_t max_gap_ns;
	bool fold_numbers;
	bool overlay;	  /* each run starts at time zero, and not where the one before ended */
	const char *file; /* that the events come from now; it names an overlaid run */
	bool has_many_files;
	struct chart chart; /* only its window_ns may be set */

	int runs;
	bool left_out_streams, left_out_ranges;
	struct names stream_keys, row_titles;
	ARRAY(struct chart_builder_target) targets; /* by key */
	struct label_row phases, rows[CHART_MAX_RANGE_ROWS];
	struct strip *run_strip;

	const struct log_run *run;
	char *overlaid_as; /* NULL until something of an overlaid run is drawn */
	struct time_axis wall;
	struct visits visits;
	int64_t zero_ns;		      /* the run's start on the chart */
	ARRAY(struct chart_stream *) streams; /* NULL where one is not drawn */
};

int chart_builder_event(struct chart_builder *g, const struct log_event *event, struct error *err);
void chart_builder_free(struct chart_builder *g);
