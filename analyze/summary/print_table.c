#include "analyze/summary/print_table.h"

#include <fnmatch.h>
#include <math.h>

#include "analyze/summary/gpu_table.h"
#include "common/output/escape.h"

#define DEFAULT_WIDTH 100
#define MIN_COLUMN_WIDTH 11
#define COUNT_AND_TIME_WIDTH 20
#define MAX_PHASES 40

static size_t screen_width(const struct summary_table *s)
{
	return s->out->width ? s->out->width : DEFAULT_WIDTH;
}

/* Totals such as megahertz-seconds mean nothing to a reader. */
static bool has_useful_total(const struct summary_row *row)
{
	size_t size = strlen(row->total_unit);

	if (row->sort == ROW_OF_GAUGE && !*row->unit)
		return false;
	return size < 2 || strcmp(row->total_unit + size - 2, "*s") != 0;
}

static bool is_in_spread(const struct summary_row *row)
{
	return row->sort != ROW_OF_RESULT && row->sort != ROW_OF_NOTHING;
}

static void print_results(struct summary_table *s, const struct summary_row *first,
			  const struct summary_row *end)
{
	size_t width = 0;

	for (const struct summary_row *row = first; row < end; row++) {
		char text[QUANTITY_TEXT_SIZE];

		if (row->sort != ROW_OF_RESULT)
			continue;

		quantity_format(text, row->figures[ROW_MEAN], row->unit, TABLE_DIGITS);

		/* A note on the whole log is in the heading. */
		AUTO_FREE char *figure =
			noted_text(s, text, row->note == row->scope_note ? "" : row->note);
		AUTO_FREE char *name = plain_text(row->stream, false);
		AUTO_FREE char *short_name =
			text_shortened(name, s->out->width ? s->out->width * 2 / 3 : SIZE_MAX);
		AUTO_FREE char *result = xasprintf("%s %s", short_name, figure);
		bool wraps = width + text_width(result) > screen_width(s);
		out_text(s->out, !width ? "" : wraps ? "\n" : "   ");
		width = (wraps ? 0 : width) + text_width(result) + 3;
		out_plain_text(s->out, result);
	}
	out_text(s->out, width ? "\n" : "");
}

/* Every figure of one scope. */
static void print_spread(struct summary_table *s, const struct summary_row *first,
			 const struct summary_row *end)
{
	static const struct table_column columns[] = { { "stream", false }, { "mean", true },
						       { "min", true },	    { "p50", true },
						       { "p95", true },	    { "max", true },
						       { "total", true } };
	static const enum row_figure spread[] = { ROW_MIN, ROW_P50, ROW_P95, ROW_MAX };
	static const char *const optional[] = { "p50", "min", "p95", "max", NULL };
	struct table t = { columns, COUNT_OF(columns), optional, { 0 } };

	print_results(s, first, end);
	if (s->all_rows)
		print_gpu_table(s, first->phase);
	for (const struct summary_row *row = first; row < end; row++) {
		const double *f = row->figures;
		bool is_constant = f[ROW_MIN] == f[ROW_MAX];

		if (!is_in_spread(row) || (s->all_rows && is_of_all_gpus(row)))
			continue;
		table_cell(&t, STYLE_PLAIN, "%s", row->stream);
		if (isnan(f[ROW_MEAN]))
			table_cell(&t, STYLE_DIM, "missing");
		else
			add_quantity(s, &t, f[ROW_MEAN], row->unit, row->note);
		for (size_t i = 0; i < COUNT_OF(spread); i++)
			add_quantity(s, &t, is_constant ? NAN : f[spread[i]], row->unit, "");
		add_quantity(s, &t, has_useful_total(row) ? f[ROW_TOTAL] : NAN, row->total_unit,
			     "");
	}
	out_text(s->out, t.cells.count ? "\n" : "");
	table_print(&t, s->out);
}

static const struct summary_row *scope_end(const struct summary_table *s,
					   const struct summary_row *first)
{
	const struct summary_row *end = first;

	while (end < s->rows->items + s->rows->count && end->phase == first->phase)
		end++;
	return end;
}

/* What a phase cost: a total for energy and counts, and otherwise a mean. */
static bool shows_total(const struct summary_row *row)
{
	return row->costs_its_total && has_useful_total(row);
}

/* Lower is more likely to be what the reader came for. */
static int interest(const struct summary_row *row)
{
	static const char *const favourites[] = { "*gpu*.energy", "*gpu*.power",    "*gpu*.util",
						  "*gpu*.busy",	  "*gpu*.launched", "*proc.cpu" };
	static const char *const background[] = { "*gpu[0-9]*.*", "*proc.*", "*cpu.*", "*mem.*" };
	int rank = 1;

	if (row->sort == ROW_OF_DERIVED)
		return 0;
	if (row->sort == ROW_OF_STATE || isnan(row->figures[ROW_MEAN]) ||
	    row->figures[ROW_MIN] == row->figures[ROW_MAX])
		return 9;
	for (size_t i = 0; i < COUNT_OF(favourites); i++)
		if (fnmatch(favourites[i], row->stream, 0) == 0)
			return 2;
	for (size_t i = COUNT_OF(background); i--;)
		if (fnmatch(background[i], row->stream, 0) == 0)
			rank = 3 + (int)i;
	return rank;
}

static int compare_interest(const void *left, const void *right)
{
	const struct summary_row *a = *(const struct summary_row *const *)left,
				 *b = *(const struct summary_row *const *)right;

	return interest(a) != interest(b) ? interest(a) - interest(b) : COMPARE(a, b);
}

static void add_phase_row(struct summary_table *s, struct table *t, const struct summary_row *first,
			  const struct summary_row *const *streams, size_t count)
{
	const struct summary_row *end = scope_end(s, first);

	table_cell(t, STYLE_PLAIN, "%s%s", first->is_range ? "  " : "", first->phase);
	add_quantity(s, t, first->figures[ROW_COUNT] == 1 ? NAN : first->figures[ROW_COUNT], "",
		     "");
	add_quantity(s, t, first->figures[ROW_DURATION], "s", first->scope_note);
	for (size_t i = 0; i < count; i++) {
		const struct summary_row *row = first;

		while (row < end &&
		       (row->stream != streams[i]->stream || row->sort != streams[i]->sort))
			row++;
		if (row == end)
			add_quantity(s, t, NAN, "", "");
		else if (shows_total(row))
			add_quantity(s, t, row->figures[ROW_TOTAL], row->total_unit, row->note);
		else
			add_quantity(s, t, row->figures[ROW_MEAN], row->unit, row->note);
	}
}

/* One table of the phases from `first` on, with as many of the streams as fit. Returns how many. */
static size_t print_phase_table(struct summary_table *s, const struct summary_row *first,
				const struct summary_row *const *streams, size_t count)
{
	const struct summary_row *end = s->rows->items + s->rows->count;
	ARRAY(struct table_column) columns = { 0 };
	size_t width = 0, shown = 0, phases = 0;

	for (const struct summary_row *row = first; row < end && phases++ < MAX_PHASES;
	     row = scope_end(s, row))
		width = text_width(row->phase) > width ? text_width(row->phase) : width;
	*ARRAY_ADD(columns) = (struct table_column){ "phase", false };
	*ARRAY_ADD(columns) = (struct table_column){ "count", true };
	*ARRAY_ADD(columns) = (struct table_column){ "time", true };
	width = (width < screen_width(s) / 3 ? width : screen_width(s) / 3) + COUNT_AND_TIME_WIDTH;
	for (; shown < count; shown++) {
		size_t title = text_width(streams[shown]->stream);
		size_t cell = *streams[shown]->note ? MIN_COLUMN_WIDTH + 2 : MIN_COLUMN_WIDTH;

		width += (title > cell ? title : cell) + 2;
		if (shown && width > screen_width(s))
			break;
		*ARRAY_ADD(columns) =
			(struct table_column){ plain_text(streams[shown]->stream, false), true };
	}

	struct table t = { .columns = columns.items, .column_count = columns.count };
	const struct summary_row *row = first;
	for (phases = 0; row < end && phases < MAX_PHASES; row = scope_end(s, row), phases++)
		add_phase_row(s, &t, row, streams, shown);
	out_char(s->out, '\n');
	table_print(&t, s->out);
	if (row < end)
		out_text(s->out, "There are more phases: see --phase or --format csv.\n");
	for (size_t i = columns.count - shown; i < columns.count; i++)
		free((char *)columns.items[i].title);
	free(columns.items);
	return shown;
}

static void print_phases(struct summary_table *s, const struct summary_row *all,
			 const struct summary_row *first, bool all_streams)
{
	ARRAY(const struct summary_row *) streams = { 0 };
	size_t shown = 0;

	ARRAY_RESERVE(streams, 1);
	for (const struct summary_row *row = all; row < first; row++)
		if (is_in_spread(row))
			*ARRAY_ADD(streams) = row;
	if (!all_streams)
		qsort(streams.items, streams.count, sizeof(*streams.items), compare_interest);
	do
		shown += print_phase_table(s, first, streams.items + shown, streams.count - shown);
	while (all_streams && shown < streams.count);
	if (shown < streams.count)
		out_paragraph(s->out, STYLE_DIM,
			      "Choose other streams with -e, or one phase in full with --phase.");
	free(streams.items);
}

/* For the scopes from `first` to `end` that were visited more than once. */
static void print_visits(struct summary_table *s, const struct summary_row *first,
			 const struct summary_row *end)
{
	static const struct table_column columns[] = { { "one visit to", false },
						       { "mean", true },
						       { "median", true },
						       { "p95", true },
						       { "longest", true } };
	struct table t = { .columns = columns, .column_count = COUNT_OF(columns) };

	for (size_t shown = 0; first < end && shown < MAX_PHASES; first = scope_end(s, first)) {
		if (!(first->figures[ROW_COUNT] > 1 && first->figures[ROW_VISIT_MAX] > 0))
			continue;
		shown++;
		table_cell(&t, STYLE_PLAIN, "%s%s", first->is_range ? "  " : "", first->phase);
		for (int i = ROW_VISIT_MEAN; i <= ROW_VISIT_MAX; i++)
			add_quantity(s, &t, first->figures[i], "s", first->scope_note);
	}
	out_text(s->out, t.cells.count ? "\n" : "");
	table_print(&t, s->out);
}

static void print_scope_title(struct summary_table *s, const struct summary_row *row)
{
	char time[QUANTITY_TEXT_SIZE], count[QUANTITY_TEXT_SIZE];
	AUTO_FREE char *visits = xasprintf(
		" in %s visits", quantity_format(count, row->figures[ROW_COUNT], "", TABLE_DIGITS));

	out_char(s->out, '\n');
	out_paragraph(s->out, STYLE_BOLD, "%s  (%s%s)", row->phase,
		      quantity_format(time, row->figures[ROW_DURATION], "s", TABLE_DIGITS),
		      row->figures[ROW_COUNT] != 1 ? visits : "");
}

void summary_print_table(struct out *o, const struct rows *rows, bool all_streams)
{
	struct summary_table s = { .out = o, .rows = rows };
	struct rows combined = { 0 };

	if (!rows->count)
		return;
	if (!all_streams && combine_gpus(rows, &combined)) {
		s.all_rows = rows;
		s.rows = &combined;
	}

	const struct summary_row *first = s.rows->items, *end = first + s.rows->count;
	if (!strcmp(first->phase, PHASE_ALL)) {
		print_spread(&s, first, scope_end(&s, first));
		if (scope_end(&s, first) < end)
			print_phases(&s, first, scope_end(&s, first), all_streams);
		print_visits(&s, first, end);
		first = end;
	}
	for (; first < end; first = scope_end(&s, first)) {
		print_scope_title(&s, first);
		print_spread(&s, first, scope_end(&s, first));
		print_visits(&s, first, scope_end(&s, first));
	}
	print_footnotes(&s);
	rows_clear(&combined);
}
