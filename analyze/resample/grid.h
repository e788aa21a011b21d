/* Cuts one run into cells, and gives each row as soon as it is final. */
#pragma once

#include "analyze/figures/event_queue.h"
#include "analyze/resample/print_grid.h"
#include "common/cli/time_axis.h"
#include "common/run/visits.h"
#include "common/value/timeline.h"

#define GRID_MAX_EMPTY_ROWS 10000

typedef int grid_row_fn(void *context, const struct grid_row *row, struct error *err);

/* Set the members up to the blank line and zero the rest. */
struct grid {
	const struct log_run *run;
	struct timeline *timeline; /* the grid frees it */
	struct grid_columns *columns;
	enum figure figure;
	bool derives;	     /* a column is worked out from each cell's tallies */
	bool expects_phases; /* a first pass saw labels that have yet to come */
	struct time_axis axis;
	grid_row_fn *give_row;
	void *context;

	int64_t step_ns;  /* 0 until it is started */
	int64_t zero_ns;  /* the run's time that shows as 0 */
	int64_t cell_ns;  /* where the next cell starts */
	int64_t shown_ns; /* where the next row starts; the cells in between are empty */
	int64_t rows_left_out;
	ARRAY(uint32_t) watched;
	ARRAY(struct tally *) tallies; /* by stream */
	size_t batch;		       /* how many cells are being taken at once */
	ARRAY(size_t) places;	       /* by stream: its place in `watched` */
	ARRAY(double) figures;	       /* the batch's cells, for one watched stream after another */
	ARRAY(struct grid_cell) cells, empty_cells;
	struct event_queue waiting;
	struct visits visits;
};

void grid_watch(struct grid *g, uint32_t id, const struct stream *stream);
/* Takes readings, a label or a pair of clocks. */
int grid_take(struct grid *g, const struct log_event *event, struct error *err);
void grid_start(struct grid *g, int64_t step_ns, int64_t zero_ns);
/* Gives the rows that end by settled_ns. */
int grid_advance(struct grid *g, int64_t settled_ns, struct error *err);
/* Gives the rest, once the timeline has ended. */
int grid_finish(struct grid *g, int64_t end_ns, struct error *err);
/* Leaves all zeros. */
void grid_clear(struct grid *g);
