#include "record/import/table/table.h"

#include <inttypes.h>

#include "common/base/clock.h"
#include "common/base/duration.h"
#include "common/output/escape.h"
#include "record/import/table/derived.h"
#include "record/import/table/mixing.h"
#include "record/import/table/plain_rows.h"
#include "record/import/table/truncated_row.h"
#include "record/import/unread_formats.h"

#define MAX_FRAME_OVERLAP_NS NS_PER_S

struct table_reader {
	struct import *im;
	struct csv_reader *reader;
	const struct dialect *dialect;
	struct row_writer *writer;
	uint64_t header_line; /* of the header that the units and the plan are for */
	struct text_row units;
	bool is_planned;
	struct plan plan;
	struct series_set series_set;
	ARRAY(struct parsed_cell) cells;
	struct plain_rows plain;
	char *run;
	int64_t interval_ns, unstamped_ns; /* where rows have no stamps */
	uint64_t tick;
	struct endings endings;
	struct mixing mixing;
	uint64_t skipped; /* rows of numbers that fit the header */
	struct {
		uint64_t count, line;
		char *first;
	} unreadable;
};

struct table_reader *table_new(struct csv_reader *reader, const struct dialect *dialect)
{
	struct table_reader *t = xcalloc(1, sizeof(*t));

	*t = (struct table_reader){
		.im = reader->im, .reader = reader, .dialect = dialect, .tick = 1
	};
	t->writer = row_writer_new(t->im);
	reader->takes_dates = true;
	return t;
}

struct row_writer *table_row_writer(struct table_reader *t)
{
	return t->writer;
}

static int choose_interval(struct table_reader *t, struct error *err)
{
	char text[NUMBER_TEXT_SIZE];

	if (t->plan.stamps.form || t->plan.interval != NAMES_NONE) {
		if (t->im->options->interval_ns)
			import_warn(
				t->im, 0,
				"its rows have times of their own, so --interval is not used without --time none");
		return 0;
	}
	if (!t->interval_ns)
		t->interval_ns = t->im->options->interval_ns;
	if (t->interval_ns)
		return 0;
	t->interval_ns = t->dialect->default_interval_ns;
	if (!t->interval_ns)
		return import_fail(t->im, 0, err, "%s",
				   unread_format_advice(&t->im->head) ?: TABLE_NO_TIME);
	import_warn(t->im, 0,
		    "it has no time stamps, so its rows are taken to be %s apart; gpuimport "
		    "--interval says otherwise",
		    duration_format(text, t->interval_ns));
	return 0;
}

static int make_plan(struct table_reader *t, struct error *err)
{
	struct plan *p = &t->plan;
	bool had_stamps = p->stamps.form, was_wall = p->stamps.is_wall;

	plan_free(p);
	series_set_forget_streams(&t->series_set);
	if (plan_make(p, t->reader, &t->units, t->dialect, err) < 0 || choose_interval(t, err) < 0)
		return -1;
	if ((had_stamps != !!p->stamps.form || was_wall != p->stamps.is_wall) &&
	    row_writer_end_run(t->writer, err) < 0)
		return -1;
	if (p->stamps.is_wall)
		row_writer_set_wall_offset(t->writer, 0);
	else
		row_writer_forget_wall(t->writer);
	/* Another device may start earlier, and text that seems constant may yet change. */
	if (p->device != NAMES_NONE || p->has_keys || p->turns || p->metric != NAMES_NONE ||
	    p->has_text)
		row_writer_set_order(t->writer, ROWS_BY_SERIES);
	if (p->stamps.only_day.has_day && !had_stamps)
		import_warn(t->im, 0,
			    "its date does not show which number is the month, so the log has no "
			    "wall clock; gpuimport --dates dmy or --dates mdy gives it one");
	t->reader->takes_dates = p->stamps.column == NAMES_NONE;
	t->mixing.turns = (struct turns){ 0 };
	ARRAY_RESERVE(t->cells, p->columns.count);
	t->endings = (struct endings){ 0 };
	t->is_planned = true;
	return 0;
}

static bool fits_column(const struct column_plan *c, const struct parsed_cell *cell)
{
	if (cell->type != CELL_NUMBER)
		return cell->type == CELL_MISSING;
	if (!*cell->unit)
		return !c->needs_unit || !cell->value.digits;
	return units_agree(cell->unit, c->heading.unit);
}

static bool ends_well(struct table_reader *t)
{
	size_t last = t->plan.columns.count - 1;
	const char *text = t->reader->row.cells.items[last];
	const struct parsed_cell *cell = &t->cells.items[last];
	enum ending ending = t->reader->ended ? ENDING_WHOLE
					      : ending_judge(&t->endings, text, cell,
							     t->dialect->ends_lines ||
								     last == t->plan.stamps.column);

	if (ending == ENDING_CUT)
		import_skip(t->im, t->reader->line, "it is cut short");
	else if (ending == ENDING_DOUBTFUL)
		import_warn(t->im, t->reader->line,
			    "the last line has no newline, so '%.80s' may be cut short", text);
	endings_add(&t->endings, text, cell->type == CELL_NUMBER, *cell->unit);
	return ending != ENDING_CUT;
}

/* Returns 1, 0 for a row that is no data, or -1. */
static int read_cells(struct table_reader *t, struct error *err)
{
	const struct plan *p = &t->plan;
	size_t fitting = 0, strange = 0;

	for (size_t i = 0; i < p->columns.count; i++) {
		const struct column_plan *c = &p->columns.items[i];
		struct parsed_cell *cell = &t->cells.items[i];

		if (i != p->value && (c->is_text || (!c->has_stream && i != p->interval))) {
			*cell = cell_read(t->reader->row.cells.items[i], '.');
			continue;
		}
		if (csv_reader_cell(t->reader, i, cell, err) < 0)
			return -1;
		fitting += cell->type != CELL_TEXT;
		strange += cell->type == CELL_TEXT;
	}
	if (!ends_well(t))
		return 0;
	/* In a table with stamps, a row is data if it has a stamp. */
	if (p->stamps.form || p->value != NAMES_NONE || !strange ||
	    (fitting &&
	     !key_matches("[Tt]otal*|[Ss]um|[Aa]verage|[Mm]ean", t->reader->row.cells.items[0])))
		return 1;
	import_skip(t->im, t->reader->line, "it is not a row of numbers");
	return 0;
}

/* The time that the row covers, or -1 if it does not say. */
static int64_t row_interval_ns(const struct table_reader *t)
{
	size_t column = t->plan.interval;
	int64_t ns;

	if (column == NAMES_NONE || t->cells.items[column].type != CELL_NUMBER)
		return -1;

	int64_t unit = unit_ns(t->plan.columns.items[column].heading.unit);
	return unit && stamp_from_number(t->cells.items[column].value, unit, &ns) &&
			       ns <= DURATION_MAX_NS
		       ? ns
		       : -1;
}

/*
 * For a row with no stamp. One that says how long it took follows its series' row before. Otherwise
 * the next interval starts when a device appears again.
 */
static bool count_time(struct table_reader *t, struct table_series *series, int64_t *stamp_ns)
{
	bool has_length = t->plan.interval != NAMES_NONE;
	int64_t step_ns = has_length		    ? row_interval_ns(t)
			  : series->tick == t->tick ? t->interval_ns
						    : 0;

	*stamp_ns = (has_length && series->tick ? series->stamp_ns : t->unstamped_ns) +
		    max_ns(step_ns, 0);
	if (step_ns < 0 || *stamp_ns > ROWS_MAX_STAMP_NS)
		return false;
	t->tick += step_ns > 0;
	series->tick = t->tick;
	t->unstamped_ns = max_ns(t->unstamped_ns, *stamp_ns);
	return true;
}

/* A frame is stamped at its end. One that was generated may overlap the one before it. */
static int64_t end_of_frame(const struct table_reader *t, const struct table_series *series,
			    int64_t stamp_ns)
{
	if (t->plan.stamps.form &&
	    (t->plan.columns.items[t->plan.interval].rule->flags & RULE_FROM_STAMP))
		stamp_ns = min_ns(stamp_ns + max_ns(row_interval_ns(t), 0), ROWS_MAX_STAMP_NS);
	if (series->has_stamp && series->stamp_ns - stamp_ns < MAX_FRAME_OVERLAP_NS)
		return max_ns(stamp_ns, series->stamp_ns);
	return stamp_ns;
}

/* A first mean would otherwise reach back to the run's start, which may be another program's. */
static int start_frames(struct table_reader *t, const struct table_series *series, int64_t end_ns,
			struct error *err)
{
	int64_t start_ns = max_ns(end_ns - max_ns(row_interval_ns(t), 0), -ROWS_MAX_STAMP_NS);

	if (row_writer_row(t->writer, series->index, start_ns, t->reader->line, err) < 0)
		return -1;
	row_writer_missing(t->writer, series->derived, MISSING_UNKNOWN);
	for (size_t i = 0; i < t->plan.columns.count; i++)
		if (t->plan.columns.items[i].has_stream &&
		    t->plan.columns.items[i].rule->kind == KIND_WINDOW_MEAN)
			row_writer_missing(t->writer, series->slots[i].stream, MISSING_UNKNOWN);
	return 0;
}

static int end_run(struct table_reader *t, struct error *err)
{
	for (size_t i = 0; i < t->series_set.all.count; i++)
		t->series_set.all.items[i].has_stamp = false;
	return row_writer_end_run(t->writer, err);
}

static int follow_run_column(struct table_reader *t, struct error *err)
{
	const char *run =
		t->plan.run == NAMES_NONE ? NULL : t->reader->row.cells.items[t->plan.run];

	if (!run || (t->run && !strcmp(run, t->run)))
		return 0;
	free(t->run);
	t->run = xstrdup(run);
	return end_run(t, err);
}

static void put_unreadable(struct table_reader *t, const struct column_stream *slot, size_t column)
{
	const struct heading *h = &t->plan.columns.items[column].heading;

	if (!t->unreadable.count++) {
		t->unreadable.line = t->reader->line;
		t->unreadable.first = xasprintf("'%.80s' in column '%s' is not a number%s%s",
						t->reader->row.cells.items[column], h->name,
						*h->unit ? " of " : "", h->unit);
	}
	row_writer_missing(t->writer, slot->stream, MISSING_FAILED);
}

static void put_cells(struct table_reader *t, const struct table_series *series)
{
	for (size_t i = 0; i < t->plan.columns.count; i++) {
		const struct column_plan *c = &t->plan.columns.items[i];
		const struct parsed_cell *cell = &t->cells.items[i];
		const struct column_stream *slot = &series->slots[i];

		if (!c->has_stream)
			continue;
		if (cell->type == CELL_MISSING)
			row_writer_missing(t->writer, slot->stream, cell->missing);
		else if (slot->is_text)
			row_writer_state(t->writer, slot->stream,
					 csv_unguard(t->reader->row.cells.items[i]));
		else if (!fits_column(c, cell))
			put_unreadable(t, slot, i);
		else
			row_writer_value(t->writer, slot->stream, cell->value);
	}
	if (t->plan.derives)
		derived_put(&t->plan, &t->reader->row, t->cells.items, t->writer, series->derived);
}

static int put_row(struct table_reader *t, struct table_series *series, int64_t stamp_ns,
		   struct error *err)
{
	if (t->plan.derives == RULE_FRAME) {
		stamp_ns = end_of_frame(t, series, stamp_ns);
		if (!series->has_stamp && (t->plan.has_sources || series->index) &&
		    start_frames(t, series, stamp_ns, err) < 0)
			return -1;
	}
	if (follow_run_column(t, err) < 0 ||
	    (mixing_is_renumbered(&t->mixing, &t->plan, t->reader, series, stamp_ns) &&
	     end_run(t, err) < 0) ||
	    mixing_check_row(&t->mixing, &t->plan, t->reader, t->dialect, series, stamp_ns, err) <
		    0 ||
	    row_writer_row(t->writer, series->index, stamp_ns, t->reader->line, err) < 0)
		return -1;
	series->has_stamp = true;
	series->stamp_ns = stamp_ns;
	if (row_interval_ns(t) >= 0)
		row_writer_row_starts(t->writer,
				      max_ns(stamp_ns - row_interval_ns(t), -ROWS_MAX_STAMP_NS));
	if (t->plan.phase != NAMES_NONE)
		row_writer_phase(t->writer, csv_unguard(t->reader->row.cells.items[t->plan.phase]));
	put_cells(t, series);
	/* The first rows show whether several devices take turns. */
	if (t->plan.is_plain && t->mixing.rows >= POLL_MAX_ROWS &&
	    csv_reader_reads_points(t->reader))
		plain_rows_allow(&t->plain, &t->plan, series->slots);
	return 0;
}

static int skip_row(struct table_reader *t, const char *cause, const char *cell)
{
	t->skipped += row_looks_like_data(&t->reader->row);
	if (cell)
		import_skip(t->im, t->reader->line, "'%.80s' %s", cell, cause);
	else
		import_skip(t->im, t->reader->line, "%s", cause);
	return 0;
}

int table_take_row(struct table_reader *t, struct error *err)
{
	struct csv_reader *reader = t->reader;
	int64_t stamp_ns = 0;

	if (t->header_line != reader->header_line) {
		t->header_line = reader->header_line;
		t->units.cells.count = 0;
		t->is_planned = false;
		t->plain.count = 0;
	}
	if (!t->is_planned && !t->units.cells.count && row_holds_units(&reader->row))
		row_copy(&t->units, &reader->row);
	if (t->units.cells.count && row_equals(&reader->row, &t->units))
		return 0;
	if (!t->is_planned && make_plan(t, err) < 0)
		return -1;

	int got = read_cells(t, err);
	if (got > 0 && t->plan.stamps.form &&
	    !(got = stamp_read(&t->plan.stamps, reader, &stamp_ns, err)))
		return skip_row(t, "is not a time", stamp_text(&t->plan.stamps, reader));
	if (got <= 0)
		return got;

	if (t->plan.turns && t->plan.turns == t->plan.polls.size && t->plan.polls.cut_rows) {
		t->plan.polls.cut_rows--;
		return skip_row(t, "its poll is not whole, so nothing says whose it is", NULL);
	}

	size_t turn;
	if (mixing_take_turn(&t->mixing, &t->plan, reader, stamp_ns, &turn, err) < 0)
		return -1;

	struct table_series *series =
		series_set_find(&t->series_set, &t->plan, reader, t->dialect, t->writer, turn);
	if (!series)
		return skip_row(t, "it does not say what it is of", NULL);
	if (!t->plan.stamps.form && !count_time(t, series, &stamp_ns))
		return skip_row(t, "it does not say how long it took", NULL);
	return put_row(t, series, stamp_ns, err);
}

int table_take_rows(struct table_reader *t, struct error *err)
{
	int got;

	while ((got = csv_reader_next(t->reader, err)) > 0)
		if (table_take_row(t, err) < 0 ||
		    plain_rows_take(&t->plain, t->reader, t->writer, &t->endings, err) < 0)
			return -1;
	return got;
}

int table_finish(struct table_reader *t, int rc, struct error *err)
{
	t->mixing.repeats += t->plain.repeats;
	if (!rc)
		rc = csv_reader_check_skipped(t->reader, t->mixing.rows + t->plain.taken,
					      t->skipped, err);
	if (!rc && t->is_planned)
		rc = mixing_finish(&t->mixing, &t->plan, t->reader, t->dialect, t->writer,
				   t->plain.taken, err);
	if (t->unreadable.count)
		import_warn(t->im, t->unreadable.line,
			    "%s; %" PRIu64 " such cell%s taken as missing", t->unreadable.first,
			    t->unreadable.count, t->unreadable.count == 1 ? " was" : "s were");
	rc = row_writer_finish(t->writer, rc, err);
	plan_free(&t->plan);
	series_set_free(&t->series_set);
	row_free(&t->units);
	plain_rows_free(&t->plain);
	free(t->cells.items);
	free(t->run);
	free(t->unreadable.first);
	free(t);
	return rc;
}

int table_import(struct import *im, struct csv_layout layout, const struct dialect *dialect,
		 struct error *err)
{
	struct csv_reader reader;
	int rc = csv_reader_open_layout(&reader, im, layout, err);

	if (!rc) {
		struct table_reader *t = table_new(&reader, dialect);

		rc = table_finish(t, table_take_rows(t, err), err);
	}
	csv_reader_close(&reader);
	return rc;
}
