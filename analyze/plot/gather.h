/* Fills a chart from a log's events. */
#pragma once

#include "analyze/plot/chart.h"
#include "common/cli/selection.h"
#include "common/log/reader.h"
#include "common/run/visits.h"

#define GATHER_MAX_STREAMS 256
#define GATHER_MAX_RANGE_ROWS 12

/* A strip that labels fill. */
struct label_row {
	struct strip *strip; /* NULL until it is needed */
	uint32_t name;
	int64_t since_ns;
	uint64_t depth; /* it shows `name` while this is above 0 */
};

/* Set the first two members and zero the rest. */
struct gatherer {
	struct selection *selection;
	int64_t max_gap_ns;

	struct chart chart;
	int runs;
	bool left_out_streams, left_out_ranges;
	struct names stream_keys, row_titles;
	ARRAY(struct gather_target) targets; /* by key */
	struct label_row phases, ranges[GATHER_MAX_RANGE_ROWS];
	struct strip *run_strip;

	const struct log_run *run;
	struct visits visits;
	int64_t zero_ns;			 /* the run's start on the chart */
	ARRAY(struct gathered_stream *) streams; /* NULL where one is not drawn */
};

int gather_event(struct gatherer *g, const struct log_event *event, struct error *err);
void gather_free(struct gatherer *g);
