#include "symdiff/diff/print_table.h"

#include <math.h>

#include "common/output/escape.h"
#include "symdiff/diff/kernel_remarks.h"
#include "symdiff/diff/kernel_table.h"
#include "symdiff/diff/wording.h"

/* Templates make names that fill a screen. */
#define MAX_NAME_WIDTH 60
#define MAX_MARKDOWN_NAME_WIDTH 120
#define MIN_FITTED_WIDTH 50

static void add_row(const struct diff *d, struct table *t, const struct diff_row *row,
		    size_t place_width)
{
	const struct function *function = row->function;
	AUTO_FREE char *place =
		plain_text(*function->file ? function->file : function->module, false);
	AUTO_FREE char *short_place = text_shortened(place, place_width);
	enum style style = diff_row_style(row);
	bool is_markdown = d->settings->format == FORMAT_MARKDOWN;
	AUTO_FREE char *plain = plain_text(function->name, false);
	AUTO_FREE char *name =
		text_shortened(plain, is_markdown ? MAX_MARKDOWN_NAME_WIDTH : MAX_NAME_WIDTH);
	char text[DIFF_TEXT_SIZE];

	table_cell(t, STYLE_PLAIN, "%s",
		   d->settings->by && !*row->group->value ? "(none)" : row->group->value);
	table_cell(t, STYLE_PLAIN, "%s",
		   d->table->separates_workloads && !*row->group->workload ? "(none)"
									   : row->group->workload);
	table_cell(t, style, "%s", name);
	for (int side = 0; side < SIDE_COUNT; side++)
		table_cell(t, STYLE_PLAIN, "%s", diff_weight_text(d, row->per_run[side], text));
	table_cell(t, style, "%s", diff_percent_text(row->change.estimate, text));
	table_cell(t, STYLE_PLAIN, "%s", diff_interval_text(&row->change, text));
	table_cell(t, style ?: STYLE_DIM, "%s", row->has_verdict ? verdict_name(row->verdict) : "");
	if (d->table->has_one_side)
		table_cell(t, STYLE_PLAIN, "%.1f%%", row->shares_pct[SIDE_BASE]);
	else
		table_cell(t, STYLE_PLAIN, "%.1f%% to %.1f%%", fmax(row->shares_pct[SIDE_BASE], 0),
			   fmax(row->shares_pct[SIDE_HEAD], 0));
	table_cell(t, STYLE_DIM, "%s", short_place);
}

static void print_footnotes(const struct diff *d, struct out *out)
{
	size_t hidden = 0;

	for (size_t i = 0; i < d->rows.count; i++)
		hidden += !diff_shows_row(d, i);
	if (hidden)
		diff_print_line(d, out, STYLE_DIM,
				xasprintf("%zu more %s not shown; --top 0 shows all.", hidden,
					  hidden == 1 ? "row is" : "rows are"));
	for (int i = 0; i < SIDE_COUNT; i++) {
		const struct side_totals *side = &d->table->sides[i];

		if (side->unresolved_weight > 0)
			diff_print_line(d, out, STYLE_DIM,
					xasprintf("%.3g%% of the weight of %s is unresolved.",
						  100 * side->unresolved_weight / side->weight,
						  side->name));
	}
}

static void print_function_table(const struct diff *d, struct out *out)
{
	static const char *const optional[] = { "share", "95% interval", "in", NULL };
	const struct table_column columns[] = {
		{ d->settings->by ? d->settings->by : "", false },
		{ TAG_WORKLOAD, false },
		{ "function", false },
		{ d->table->has_one_side ? "per run" : "base/run", true },
		{ "head/run", true },
		{ "change", true },
		{ "95% interval", true },
		{ "verdict", false },
		{ "share", true },
		{ "in", false },
	};
	struct table t = { .columns = columns,
			   .column_count = COUNT_OF(columns),
			   .optional = d->table->has_one_side ? NULL : optional };
	/* One long path must not push the other columns off a terminal. */
	bool is_fitted = out->width >= MIN_FITTED_WIDTH && d->settings->format == FORMAT_TABLE;
	size_t place_width = is_fitted ? out->width / 5 : SIZE_MAX;

	for (size_t i = 0; i < d->rows.count; i++)
		if (diff_shows_row(d, i))
			add_row(d, &t, &d->rows.items[i], place_width);
	(d->settings->format == FORMAT_MARKDOWN ? table_print_markdown : table_print)(&t, out);
}

void diff_print_table(const struct diff *d, struct out *out)
{
	diff_print_line(d, out, STYLE_BOLD, diff_heading(d));
	out_text(out, d->settings->format == FORMAT_MARKDOWN ? "" : "\n");
	(diff_is_of_kernels(d) ? print_kernel_table : print_function_table)(d, out);
	out_char(out, '\n');
	if (diff_is_of_kernels(d))
		print_kernel_causes(d, out);
	diff_print_line(d, out, STYLE_PLAIN, diff_conclusion(d));
	if (diff_is_of_kernels(d))
		print_kernel_remarks(d, out);
	print_footnotes(d, out);
}
