#include "analyze/summary/print_table.h"

#include <fnmatch.h>
#include <math.h>

#include "common/output/escape.h"
#include "common/output/table.h"

#define DIGITS 4
#define SCREEN_WIDTH 100
#define MIN_COLUMN_WIDTH 11
#define MAX_PHASES 40
#define MAX_FOOTNOTES 26

struct summary_table {
	struct out *out;
	const struct rows *rows;
	struct names footnotes;
};

static void add_quantity(struct summary_table *s, struct table *t, double value, const char *unit,
			 const char *note)
{
	char text[QUANTITY_TEXT_SIZE];

	if (!*quantity_format(text, value, unit, DIGITS) || !*note) {
		table_cell(t, STYLE_PLAIN, "%s", text);
		return;
	}

	size_t footnote = names_add(&s->footnotes, note);
	table_cell(t, STYLE_DOUBTFUL, "(%c) %s",
		   footnote < MAX_FOOTNOTES ? 'a' + (int)footnote : '*', text);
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

		AUTO_FREE char *result =
			xasprintf("%s %s", row->stream,
				  quantity_format(text, row->figures[ROW_MEAN], row->unit, DIGITS));
		bool wraps = width + text_width(result) > SCREEN_WIDTH;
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
	struct table t = { .columns = columns, .column_count = COUNT_OF(columns) };

	print_results(s, first, end);
	for (const struct summary_row *row = first; row < end; row++) {
		const double *f = row->figures;
		bool is_constant = f[ROW_MIN] == f[ROW_MAX];

		if (!is_in_spread(row))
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
	static const char *const favourites[] = { "*gpu*.energy", "*gpu*.power", "*gpu*.util",
						  "*proc.cpu" };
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
	add_quantity(s, t, first->figures[ROW_DURATION], "s",
		     first->sort == ROW_OF_NOTHING ? first->note : "");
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
	for (width += 20; shown < count; shown++) {
		size_t title = text_width(streams[shown]->stream);

		width += (title > MIN_COLUMN_WIDTH ? title : MIN_COLUMN_WIDTH) + 2;
		if (shown && width > SCREEN_WIDTH)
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
	if (shown < streams.count) {
		out_styled(s->out, STYLE_DIM,
			   "Choose other streams with -e, or one phase in full with --phase.");
		out_char(s->out, '\n');
	}
	free(streams.items);
}

static void print_footnotes(struct summary_table *s)
{
	out_text(s->out, s->footnotes.count ? "\n" : "");
	for (size_t i = 0; i < s->footnotes.count && i < MAX_FOOTNOTES; i++) {
		out_printf(s->out, "(%c) ", 'a' + (int)i);
		out_plain_text(s->out, s->footnotes.items[i].text);
		out_char(s->out, '\n');
	}
	if (s->footnotes.count > MAX_FOOTNOTES)
		out_text(s->out, "(*) see the note in --format csv\n");
}

static void print_scope_title(struct summary_table *s, const struct summary_row *row)
{
	char time[QUANTITY_TEXT_SIZE];

	out_char(s->out, '\n');
	out_styled(s->out, STYLE_BOLD, row->phase);
	out_printf(s->out, "  (%s", quantity_format(time, row->figures[ROW_DURATION], "s", DIGITS));
	if (row->figures[ROW_COUNT] != 1)
		out_printf(s->out, " in %s visits",
			   quantity_format(time, row->figures[ROW_COUNT], "", DIGITS));
	out_text(s->out, ")\n");
}

void summary_print_table(struct out *o, const struct rows *rows, bool all_streams)
{
	struct summary_table s = { .out = o, .rows = rows };

	if (!rows->count)
		return;

	const struct summary_row *first = rows->items, *end = first + rows->count;
	if (!strcmp(first->phase, PHASE_ALL)) {
		print_spread(&s, first, scope_end(&s, first));
		if (scope_end(&s, first) < end)
			print_phases(&s, first, scope_end(&s, first), all_streams);
		first = end;
	}
	for (; first < end; first = scope_end(&s, first)) {
		print_scope_title(&s, first);
		print_spread(&s, first, scope_end(&s, first));
	}
	print_footnotes(&s);
	names_clear(&s.footnotes);
}
