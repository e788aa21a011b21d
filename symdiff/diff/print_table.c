#include "symdiff/diff/print_table.h"

#include "common/output/table.h"

#include <math.h>

#include "common/output/escape.h"
#include "symdiff/diff/wording.h"

#define MAX_NAME_SIZE 60
#define MAX_MARKDOWN_NAME_SIZE 120

static enum style style_of(const struct diff_row *row)
{
	if (diff_row_is_change(row))
		return row->verdict == VERDICT_HIGHER ? STYLE_BAD : STYLE_GOOD;
	return row->has_verdict ? STYLE_DIM : STYLE_PLAIN;
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* Templates make names that fill a screen. Both ends matter, so the middle goes. */
static void name_cell(struct table *t, enum style style, const char *name, size_t most)
{
	size_t size = strlen(name), start = most / 2;

	if (size <= most) {
		table_cell(t, style, "%s", name);
		return;
	}

	const char *end = name + size - (most - start - strlen("..."));
	while (start && continues_character(name[start]))
		start--;
	while (continues_character(*end))
		end++;
	table_cell(t, style, "%.*s...%s", (int)start, name, end);
}

static void interval_cell(struct table *t, const struct change *change)
{
	char low[DIFF_TEXT_SIZE], high[DIFF_TEXT_SIZE];

	if (!isfinite(change->low))
		table_cell(t, STYLE_PLAIN, "%s", "");
	else if (isfinite(change->high))
		table_cell(t, STYLE_PLAIN, "%s to %s", diff_percent_text(change->low, low),
			   diff_percent_text(change->high, high));
	else
		table_cell(t, STYLE_PLAIN, "%s or more", diff_percent_text(change->low, low));
}

static void add_row(const struct diff *d, struct table *t, const struct diff_row *row)
{
	const struct function *function = row->function;
	enum style style = style_of(row);
	char text[DIFF_TEXT_SIZE];

	table_cell(t, STYLE_PLAIN, "%s",
		   d->settings->by && !*row->group->value ? "(none)" : row->group->value);
	table_cell(t, STYLE_PLAIN, "%s",
		   d->table->separates_workloads && !*row->group->workload ? "(none)"
									   : row->group->workload);
	name_cell(t, diff_row_is_change(row) ? style : STYLE_PLAIN, function->name,
		  d->settings->format == FORMAT_MARKDOWN ? MAX_MARKDOWN_NAME_SIZE : MAX_NAME_SIZE);
	for (int side = 0; side < SIDE_COUNT; side++)
		table_cell(t, STYLE_PLAIN, "%s", diff_weight_text(d, row->per_run[side], text));
	table_cell(t, diff_row_is_change(row) ? style : STYLE_PLAIN, "%s",
		   diff_percent_text(row->change.estimate, text));
	interval_cell(t, &row->change);
	table_cell(t, style, "%s", row->has_verdict ? verdict_name(row->verdict) : "");
	table_cell(t, STYLE_PLAIN, "%.1f%% to %.1f%%", fmax(row->shares_pct[SIDE_BASE], 0),
		   fmax(row->shares_pct[SIDE_HEAD], 0));
	table_cell(t, STYLE_DIM, "%s", *function->file ? function->file : function->module);
}

/* Frees the text. */
static void print_line(const struct diff *d, struct out *out, enum style style, char *text)
{
	if (d->settings->format == FORMAT_MARKDOWN) {
		out_markdown_text(out, text);
		out_char(out, '\n');
	} else {
		out_styled(out, style, text);
	}
	out_char(out, '\n');
	free(text);
}

static void print_footnotes(const struct diff *d, struct out *out, size_t hidden)
{
	if (hidden)
		print_line(d, out, STYLE_DIM,
			   xasprintf("%zu more %s not shown; --top 0 shows all.", hidden,
				     hidden == 1 ? "row is" : "rows are"));
	for (int i = 0; i < SIDE_COUNT; i++) {
		const struct side_totals *side = &d->table->sides[i];

		if (side->unresolved_weight > 0)
			print_line(d, out, STYLE_DIM,
				   xasprintf("%.3g%% of the weight of %s is unresolved.",
					     100 * side->unresolved_weight / side->weight,
					     side->name));
	}
}

void diff_print_table(const struct diff *d, struct out *out)
{
	const struct table_column columns[] = {
		{ d->settings->by ? d->settings->by : "", false },
		{ TAG_WORKLOAD, false },
		{ "function", false },
		{ "base/run", true },
		{ "head/run", true },
		{ "change", true },
		{ "95% interval", true },
		{ "verdict", false },
		{ "share", true },
		{ "in", false },
	};
	struct table t = { .columns = columns, .column_count = COUNT_OF(columns) };
	bool is_markdown = d->settings->format == FORMAT_MARKDOWN;
	size_t hidden = 0;

	for (size_t i = 0; i < d->rows.count; i++) {
		if (diff_shows_row(d, i))
			add_row(d, &t, &d->rows.items[i]);
		else
			hidden++;
	}
	print_line(d, out, STYLE_BOLD, diff_heading(d));
	out_text(out, is_markdown ? "" : "\n");
	(is_markdown ? table_print_markdown : table_print)(&t, out);
	out_char(out, '\n');
	print_line(d, out, STYLE_PLAIN, diff_conclusion(d));
	print_footnotes(d, out, hidden);
}
