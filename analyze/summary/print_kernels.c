#include "analyze/summary/print_kernels.h"

#include <math.h>

#include "analyze/summary/cells.h"
#include "common/kernel/name.h"
#include "common/output/escape.h"

#define TOP_KERNELS 8
#define MAX_TOP_PHASES 40
#define DEFAULT_WIDTH 100
#define MIN_NAME_WIDTH 24
#define WIDTH_FOR_SPREAD 120 /* on a narrower screen, names need the room more */

enum { NAME_COLUMN, PLAIN_COLUMNS = 6, ALL_COLUMNS = 10 };

static const struct table_column table_columns[ALL_COLUMNS] = {
	{ "kernel", false }, { "device", false }, { "launches", true }, { "total", true },
	{ "share", true },   { "mean", true },	  { "min", true },	{ "p50", true },
	{ "p95", true },     { "max", true },
};

struct report kernel_report(struct out *o, enum format format)
{
	static const char *const columns[] = { "run",	  "variant",   "workload", "phase",
					       "device",  "kind",      "kernel",   "launches",
					       "total_s", "share_pct", "mean_s",   "min_s",
					       "p50_s",	  "p95_s",     "max_s",	   "note" };

	return (struct report){
		.out = o, .format = format, .columns = columns, .column_count = COUNT_OF(columns)
	};
}

static const enum row_figure spread[] = { ROW_MIN, ROW_P50, ROW_P95, ROW_MAX };

void report_kernel_row(struct report *r, const struct summary_row *row)
{
	report_text(r, row->phase);
	report_text(r, row->device);
	report_text(r, launch_kind_name(row->kind));
	report_text(r, row->stream);
	report_digits(r, row->figures[ROW_COUNT], DIGITS_RAW);
	report_digits(r, row->figures[ROW_TOTAL], DIGITS_RAW);
	report_double(r, row->figures[ROW_SHARE]);
	report_double(r, row->figures[ROW_MEAN]);
	for (size_t i = 0; i < COUNT_OF(spread); i++)
		report_digits(r, row->figures[spread[i]], DIGITS_RAW);
	report_text(r, row->note);
}

static void add_row(struct summary_table *s, struct table *t, const struct summary_row *row,
		    bool shows_device)
{
	const double *f = row->figures;

	table_cell(t, STYLE_PLAIN, "%s", row->stream);
	table_cell(t, STYLE_PLAIN, "%s", shows_device ? row->device : "");
	table_cell(t, STYLE_PLAIN, "%.*f", f[ROW_COUNT] != floor(f[ROW_COUNT]), f[ROW_COUNT]);
	add_quantity(s, t, f[ROW_TOTAL], "s", row->note);
	table_cell(t, STYLE_PLAIN, "%.1f%%", isnan(f[ROW_SHARE]) ? 0 : f[ROW_SHARE]);
	add_quantity(s, t, f[ROW_MEAN], "s", "");
	for (size_t i = 0; i < t->column_count - PLAIN_COLUMNS; i++)
		add_quantity(s, t, f[spread[i]], "s", "");
}

static size_t width_beside_names(const struct table *t)
{
	size_t width = 0;

	for (size_t column = NAME_COLUMN + 1; column < t->column_count; column++) {
		size_t widest = 0, title = text_width(t->columns[column].title);

		for (size_t i = column; i < t->cells.count; i += t->column_count)
			if (text_width(t->cells.items[i].text) > widest)
				widest = text_width(t->cells.items[i].text);
		width += !widest ? 0 : (widest > title ? widest : title) + 2;
	}
	return width;
}

/* The names get the room that the figures leave. */
static void shorten_names(struct table *t, size_t screen_width)
{
	size_t count = t->cells.count / t->column_count, taken = width_beside_names(t);
	AUTO_FREE const char **names = xcalloc(count, sizeof(*names));

	for (size_t i = 0; i < count; i++)
		names[i] = t->cells.items[i * t->column_count].text;

	AUTO_FREE char **shorter = kernel_short_names(
		names, count,
		screen_width > taken + MIN_NAME_WIDTH ? screen_width - taken : MIN_NAME_WIDTH);
	for (size_t i = 0; i < count; i++) {
		free(t->cells.items[i * t->column_count].text);
		t->cells.items[i * t->column_count].text = shorter[i];
	}
}

static void print_phase(struct summary_table *s, const struct summary_row *first, size_t count,
			bool top_only)
{
	size_t width = s->out->width ? s->out->width : DEFAULT_WIDTH;
	size_t shown = top_only && count > TOP_KERNELS ? TOP_KERNELS : count;
	struct table t = { .columns = table_columns,
			   .column_count = top_only || width < WIDTH_FOR_SPREAD ? PLAIN_COLUMNS
										: ALL_COLUMNS };
	bool has_several_devices = false;

	for (size_t i = 0; i < count; i++)
		has_several_devices |= first[i].device != first->device;
	for (size_t i = 0; i < shown; i++)
		add_row(s, &t, &first[i], has_several_devices);
	shorten_names(&t, width);
	out_char(s->out, '\n');
	if (strcmp(first->phase, PHASE_ALL) != 0)
		out_paragraph(s->out, STYLE_BOLD, "Launched in %s", first->phase);
	table_print(&t, s->out);
	if (shown < count)
		out_paragraph(s->out, STYLE_DIM, "And %zu more: see -K.", count - shown);
}

void print_kernel_tables(struct out *o, const struct rows *rows, bool top_only)
{
	struct summary_table s = { .out = o, .rows = rows };

	for (size_t first = 0, end = 0, phases = 0; first < rows->count; first = end) {
		while (end < rows->count && rows->items[end].phase == rows->items[first].phase)
			end++;
		if (!top_only || phases++ < MAX_TOP_PHASES)
			print_phase(&s, rows->items + first, end - first, top_only);
	}
	print_footnotes(&s);
}
