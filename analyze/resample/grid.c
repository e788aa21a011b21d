#include "analyze/resample/grid.h"

#include <math.h>

#include "common/base/clock.h"
#include "common/value/unit.h"

/* After this many empty cells between two readings, as from a division by zero, skip to the next
 * reading. */
#define BARREN_CELLS 8
/* Cells are worked out a stream at a time, in batches of at most this many over all streams. */
#define BATCH_FIGURES 4096

void grid_watch(struct grid *g, uint32_t id, const struct stream *stream)
{
	ARRAY_RESERVE(g->tallies, (size_t)id + 1);
	ARRAY_RESERVE(g->places, (size_t)id + 1);
	g->places.items[id] = g->watched.count;
	g->tallies.count = id + 1;
	g->tallies.items[id] = xcalloc(1, sizeof(struct tally));
	*ARRAY_ADD(g->watched) = id;
	timeline_watch(g->timeline, id, stream);
}

int grid_take(struct grid *g, const struct log_event *event, struct error *err)
{
	if (event->type == LOG_READING)
		timeline_read(g->timeline, &event->readings);
	else if (event->type == LOG_LABEL ? label_starts_phase(&event->label)
					  : g->axis.clock == AXIS_WALL)
		return event_queue_add(&g->waiting, event, err);
	return 0;
}

/* The start of the cell that holds time_ns. */
static int64_t cell_at(const struct grid *g, int64_t time_ns)
{
	int64_t into_ns = (time_ns - g->zero_ns) % g->step_ns;

	return time_ns - (into_ns < 0 ? into_ns + g->step_ns : into_ns);
}

void grid_start(struct grid *g, int64_t step_ns, int64_t zero_ns)
{
	g->step_ns = step_ns;
	g->zero_ns = zero_ns;
	g->cell_ns = g->shown_ns = cell_at(g, 0);
}

/* Brings the phase and the clock up to time_ns. */
static int follow_labels(struct grid *g, int64_t time_ns, struct error *err)
{
	struct log_event event;
	int got;

	while ((got = event_queue_next(&g->waiting, time_ns, &event, err)) > 0) {
		if (event.type == LOG_CLOCKS)
			time_axis_follow(&g->axis, &event.clocks);
		else
			visits_take(&g->visits, &event.label, err);
	}
	return got;
}

static int give_row(struct grid *g, const struct grid_cell *cells, struct error *err)
{
	if (follow_labels(g, g->shown_ns, err) < 0)
		return -1;

	struct grid_row row = {
		.time_ns =
			g->shown_ns + (g->axis.clock == AXIS_RUN ? -g->zero_ns : g->axis.offset_ns),
		.run = g->run->number,
		.phase = g->visits.phase			   ? g->visits.phase->label.name
			 : g->run->has_phases || g->expects_phases ? PHASE_START
								   : NULL,
		.cells = cells,
	};
	g->shown_ns += g->step_ns;
	return g->give_row(g->context, &row, err);
}

/* Gives the empty rows before the next cell, unless there are too many. */
static int give_empty_rows(struct grid *g, struct error *err)
{
	if (g->shown_ns == g->cell_ns)
		return 0;

	int64_t count = (g->cell_ns - g->shown_ns) / g->step_ns;
	if (count > GRID_MAX_EMPTY_ROWS) {
		g->rows_left_out += count;
		g->shown_ns = g->cell_ns;
	}
	while (g->empty_cells.count < g->columns->count)
		*ARRAY_ADD(g->empty_cells) = (struct grid_cell){ .value = NAN };
	while (g->shown_ns < g->cell_ns)
		if (give_row(g, g->empty_cells.items, err) < 0)
			return -1;
	return 0;
}

/* Fills in a column of the batch's rows. */
static void fill_column(struct grid *g, size_t index, int64_t duration_ns)
{
	const struct grid_column *column = g->columns->items[index];
	const struct stream *s = column->stream;
	struct grid_cell *cells = &g->cells.items[index];
	size_t width = g->columns->count, rows = g->batch;

	if (column->derived) {
		struct stretch stretch = { (const struct tally *const *)g->tallies.items,
					   g->tallies.count, duration_ns, FIGURE_MEAN,
					   .is_part = true };

		*cells = (struct grid_cell){ .value = derived_value(column->derived, &stretch) };
		return;
	}

	const double *figures = s ? &g->figures.items[g->places.items[column->id] * rows] : NULL;
	for (size_t i = 0; i < rows; i++)
		cells[i * width] = (struct grid_cell){ .value = figures ? figures[i] : NAN };
	for (size_t i = 0; figures && s->kind == KIND_STATE && i < rows; i++)
		if (!isnan(figures[i]))
			cells[i * width] =
				(struct grid_cell){ NAN, run_state_name(g->run, column->id,
									(size_t)figures[i]) };
}

static bool has_value(const struct grid_cell *cell)
{
	return !isnan(cell->value) || cell->state;
}

/* Would a cell of no length, at the run's very end, say anything that the one before did not? */
static bool is_news(const struct grid *g, const struct grid_column *column,
		    const struct grid_cell *cell)
{
	if (g->figure == FIGURE_LINEAR || g->figure == FIGURE_HOLD || !column->had_value)
		return true;
	return column->stream && stream_is_cumulative(column->stream) && cell->value != 0;
}

/* Takes one stream's next cell, until until_ns. The run goes on until end_ns, or further. */
static double take_figure(struct grid *g, uint32_t id, int64_t from_ns, int64_t until_ns,
			  int64_t end_ns)
{
	const struct stream *s = g->run->streams.items[id];
	struct tally *tally = g->tallies.items[id];

	tally_init(tally, NULL);
	timeline_take(g->timeline, id, from_ns, until_ns, tally);
	tally_finish(tally, s);
	return tally_figure(tally, s, s->kind == KIND_STATE ? FIGURE_HOLD : g->figure,
			    end_ns - max_ns(from_ns, 0));
}

static void start_batch(struct grid *g, size_t count)
{
	g->batch = count;
	ARRAY_RESERVE(g->figures, count * g->watched.count);
	ARRAY_RESERVE(g->cells, count * g->columns->count + 1);
}

static void take_batch(struct grid *g, uint32_t id, double *figures)
{
	for (size_t done = 0; done < g->batch;) {
		struct cells rest = { g->cell_ns + (int64_t)done * g->step_ns, g->step_ns,
				      g->batch - done };
		int64_t until_ns = rest.from_ns + g->step_ns;
		size_t taken = g->derives ? 0
					  : timeline_take_cells(g->timeline, id, rest, g->figure,
								figures + done);

		if (!taken)
			figures[done++] = take_figure(g, id, rest.from_ns, until_ns, until_ns);
		done += taken;
	}
}

/* Gives the batch's rows, the first of which ends at end_ns. Returns 1, 0 if the last is empty, or
 * -1. */
static int give_batch(struct grid *g, int64_t end_ns, struct error *err)
{
	int64_t duration_ns = end_ns - max_ns(g->cell_ns, 0);
	size_t width = g->columns->count;
	const struct grid_cell *cells = NULL;
	bool any = false;

	for (size_t i = 0; i < width; i++)
		fill_column(g, i, duration_ns);
	for (size_t row = 0; row < g->batch; row++, g->cell_ns += g->step_ns) {
		cells = &g->cells.items[row * width];
		any = false;
		for (size_t i = 0; i < width && !any; i++)
			any = has_value(&cells[i]) &&
			      (duration_ns || is_news(g, g->columns->items[i], &cells[i]));
		if (any && (give_empty_rows(g, err) < 0 || give_row(g, cells, err) < 0))
			return -1;
	}
	for (size_t i = 0; cells && i < width; i++)
		g->columns->items[i]->had_value = has_value(&cells[i]);
	return any;
}

/* Takes up to `most` whole cells. Returns 1 if the last had a value, 0 if not, or -1. */
static int take_cells(struct grid *g, int64_t most, struct error *err)
{
	int64_t width = max_ns((int64_t)g->watched.count, (int64_t)g->columns->count);

	/* Derived columns need the tallies, which hold one cell. */
	most = g->derives ? 1 : min_ns(most, BATCH_FIGURES / width + 1);
	start_batch(g, (size_t)most);
	for (size_t i = 0; i < g->watched.count; i++)
		take_batch(g, g->watched.items[i], &g->figures.items[i * g->batch]);
	return give_batch(g, g->cell_ns + g->step_ns, err);
}

/* Passes over the cells before the one that holds until_ns, dropping whatever lies in them. */
static void skip_cells(struct grid *g, int64_t until_ns)
{
	until_ns = max_ns(g->cell_ns, cell_at(g, until_ns));
	for (size_t i = 0; i < g->watched.count; i++)
		timeline_take(g->timeline, g->watched.items[i], g->cell_ns, until_ns, NULL);
	g->cell_ns = until_ns;
}

int grid_advance(struct grid *g, int64_t settled_ns, struct error *err)
{
	int64_t edge_ns = 0;
	int empty_cells = 0; /* in a row, before that edge */
	int64_t most = BATCH_FIGURES;

	while (g->cell_ns + g->step_ns <= settled_ns) {
		int any = take_cells(g, min_ns(most, (settled_ns - g->cell_ns) / g->step_ns), err);

		if (any < 0)
			return -1;
		/* Batches start small after an empty cell, so that a sparse log costs little. */
		most = any ? 2 * (int64_t)g->batch : 1;
		if (any) {
			empty_cells = 0;
			continue;
		}

		int64_t next_edge_ns = timeline_next_edge_ns(g->timeline);
		empty_cells = next_edge_ns == edge_ns ? empty_cells + 1 : 0;
		edge_ns = next_edge_ns;
		if (empty_cells >= BARREN_CELLS)
			skip_cells(g, min_ns(edge_ns - 1, settled_ns));
		else
			g->cell_ns = max_ns(
				g->cell_ns,
				cell_at(g, min_ns(timeline_next_ns(g->timeline), settled_ns)));
	}
	return 0;
}

int grid_finish(struct grid *g, int64_t end_ns, struct error *err)
{
	if (grid_advance(g, end_ns, err) < 0)
		return -1;

	bool has_length = g->cell_ns < end_ns;
	start_batch(g, 1);
	for (size_t i = 0; i < g->watched.count; i++)
		g->figures.items[i] =
			take_figure(g, g->watched.items[i], g->cell_ns, TIMELINE_END, end_ns);

	int any = give_batch(g, end_ns, err);
	if (any < 0)
		return -1;
	if (!any && !has_length)
		g->cell_ns -= g->step_ns;
	return give_empty_rows(g, err) < 0 ? -1 : timeline_check(g->timeline, err);
}

void grid_clear(struct grid *g)
{
	for (size_t i = 0; i < g->watched.count; i++)
		free(g->tallies.items[g->watched.items[i]]);
	free(g->tallies.items);
	free(g->places.items);
	free(g->figures.items);
	free(g->watched.items);
	free(g->cells.items);
	free(g->empty_cells.items);
	visits_clear(&g->visits);
	event_queue_clear(&g->waiting);
	timeline_free(g->timeline);
	*g = (struct grid){ 0 };
}
