#include "symdiff/diff/kernel_table.h"

#include <math.h>

#include "common/kernel/name.h"
#include "common/output/escape.h"
#include "symdiff/diff/wording.h"

#define ASSUMED_WIDTH 120 /* where the output is not a terminal */
#define MAX_NAME_WIDTH 80
#define MIN_NAME_WIDTH 16
#define GAP 2 /* between columns */
#define INDENT "  "

enum column {
	COLUMN_NAME,
	COLUMN_BASE,
	COLUMN_HEAD,
	COLUMN_SHARE,
	COLUMN_DIFFERENCE,
	COLUMN_CHANGE,
	COLUMN_INTERVAL,
	COLUMN_VERDICT,
	COLUMN_LAUNCHES,
	COLUMN_EACH_CHANGE,
	COLUMN_EACH,
	COLUMN_COUNT
};

/* These columns go, in this order, while the names would have less room than is given here. */
static const struct {
	enum column first, last;
	size_t name_width;
} optional_columns[] = {
	{ COLUMN_EACH, COLUMN_EACH, 56 },
	{ COLUMN_INTERVAL, COLUMN_INTERVAL, 36 },
	{ COLUMN_BASE, COLUMN_HEAD, 30 },
	{ COLUMN_CHANGE, COLUMN_CHANGE, 24 },
};

struct kernel_table {
	const struct diff *diff;
	struct table table;
	ARRAY(const char *) names; /* of the kernels that are shown, which are shortened together */
	ARRAY(size_t) name_cells;
};

static bool is_only_on(const struct diff_row *row, enum side side)
{
	return !row->counts[!side] && row->group->runs[!side];
}

static bool came_or_went(const struct diff_row *row)
{
	return is_only_on(row, SIDE_BASE) || is_only_on(row, SIDE_HEAD);
}

/* Such as "68 to 60"; or one figure, if they are alike or a side has none. */
static void pair_cell(struct table *t, double base, double head, const char *unit)
{
	char from[QUANTITY_TEXT_SIZE], to[QUANTITY_TEXT_SIZE];

	quantity_format(from, base > 0 ? base : NAN, unit, 3);
	quantity_format(to, head > 0 ? head : NAN, unit, 3);
	if (*from && *to && strcmp(from, to) != 0)
		table_cell(t, STYLE_PLAIN, "%s to %s", from, to);
	else
		table_cell(t, STYLE_PLAIN, "%s", *from ? from : to);
}

static const char *verdict_text(const struct diff_row *row)
{
	if (!row->has_verdict)
		return "";
	/* The names need the room that "inconclusive" would take. */
	return row->verdict == VERDICT_INCONCLUSIVE ? "unclear" : verdict_name(row->verdict);
}

/* Every cell but the name. A sum of unlike kernels has no time of each. */
static void add_figures(struct kernel_table *k, const struct diff_row *row)
{
	const struct diff *d = k->diff;
	struct table *t = &k->table;
	enum style style = diff_row_style(row),
		   weight_style = row->is_total ? STYLE_BOLD : STYLE_PLAIN;
	bool is_kernel = row->function && !row->is_total;
	double base_each = is_kernel ? diff_row_each(row, SIDE_BASE) : NAN;
	double head_each = is_kernel ? diff_row_each(row, SIDE_HEAD) : NAN;
	char text[DIFF_TEXT_SIZE];

	for (int side = 0; side < SIDE_COUNT; side++)
		table_cell(t, weight_style, "%s",
			   diff_weight_text(d, row->counts[side] ? row->per_run[side] : NAN, text));
	table_cell(t, STYLE_PLAIN, "%s",
		   d->table->has_one_side ? diff_share_text(row->shares_pct[SIDE_BASE], text) : "");
	table_cell(t, style ?: weight_style, "%s",
		   diff_difference_text(row->per_run[SIDE_HEAD] - row->per_run[SIDE_BASE], text));
	table_cell(t, style ?: weight_style, "%s",
		   is_only_on(row, SIDE_BASE) ? "gone"
					      : diff_percent_text(row->change.estimate, text));
	table_cell(t, STYLE_PLAIN, "%s", diff_interval_text(&row->change, text));
	table_cell(t, style ?: STYLE_DIM, "%s", verdict_text(row));
	pair_cell(t, diff_row_launches(row, SIDE_BASE), diff_row_launches(row, SIDE_HEAD), "");
	table_cell(
		t, STYLE_PLAIN, "%s",
		diff_percent_text(base_each > 0 ? 100 * (head_each / base_each - 1) : NAN, text));
	pair_cell(t, base_each, head_each, "ns");
}

/* A group's name heads its rows, as a column for it would leave the kernels no room. */
static void add_total(struct kernel_table *k, const struct diff_row *row)
{
	const struct diff *d = k->diff;
	AUTO_FREE char *name = xstrdup("");

	if (d->table->separates_workloads)
		xappendf(&name, "%s%s ", *row->group->workload ? row->group->workload : "(none)",
			 d->settings->by ? "," : "");
	if (d->settings->by && *row->group->value)
		xappendf(&name, "%s ", row->group->value);
	else if (d->settings->by)
		xappendf(&name, "no %s ", d->settings->by);
	table_cell(&k->table, STYLE_BOLD, "%s%s", name, row->function->name);
	add_figures(k, row);
}

static void add_kernel(struct kernel_table *k, const struct diff_row *row)
{
	*ARRAY_ADD(k->names) = row->function->name;
	*ARRAY_ADD(k->name_cells) = k->table.cells.count;
	table_cell(&k->table, diff_row_style(row), "%s", "");
	add_figures(k, row);
}

static const char *indent_of(const struct diff *d)
{
	return diff_group_key(d) && d->settings->format != FORMAT_MARKDOWN ? INDENT : "";
}

/* The rows that --top hides, as one, so that the table adds up. */
static void add_others(struct kernel_table *k, size_t first, size_t end)
{
	const struct diff_row *rows = k->diff->rows.items;
	struct diff_row sum = { .group = rows[first].group, .change = { NAN, NAN, NAN, NAN } };
	size_t count = 0;

	for (size_t i = first; i < end; i++) {
		if (diff_shows_row(k->diff, i))
			continue;
		count++;
		for (int side = 0; side < SIDE_COUNT; side++) {
			sum.per_run[side] += rows[i].per_run[side];
			sum.counts[side] += rows[i].counts[side];
			sum.shares_pct[side] += rows[i].shares_pct[side];
		}
	}
	if (!count)
		return;
	sum.change.estimate = 100 * (sum.per_run[SIDE_HEAD] / sum.per_run[SIDE_BASE] - 1);
	table_cell(&k->table, STYLE_DIM, "%s(%zu more)", indent_of(k->diff), count);
	add_figures(k, &sum);
}

/* The kernels that went and those that came stand together, where the first of them ranks. */
static void add_group(struct kernel_table *k, size_t first, size_t end)
{
	const struct diff *d = k->diff;
	const struct diff_row *rows = d->rows.items;
	size_t at = first + 1;

	add_total(k, &rows[first]);
	for (; at < end && !came_or_went(&rows[at]); at++)
		if (diff_shows_row(d, at))
			add_kernel(k, &rows[at]);
	for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
		for (size_t i = at; i < end; i++)
			if (diff_shows_row(d, i) && is_only_on(&rows[i], side))
				add_kernel(k, &rows[i]);
	for (; at < end; at++)
		if (diff_shows_row(d, at) && !came_or_went(&rows[at]))
			add_kernel(k, &rows[at]);
	add_others(k, first, end);
}

static size_t room_for_names(const struct table *t, size_t width)
{
	size_t taken = 0;

	for (enum column column = COLUMN_NAME + 1; column < COLUMN_COUNT; column++) {
		size_t widest = 0, title = strlen(t->columns[column].title);

		for (size_t i = column; i < t->cells.count; i += COLUMN_COUNT)
			if (strlen(t->cells.items[i].text) > widest)
				widest = strlen(t->cells.items[i].text);
		if (widest)
			taken += GAP + (widest > title ? widest : title);
	}
	return width > taken ? width - taken : 0;
}

static void set_cell(struct table *t, size_t index, char *text)
{
	free(t->cells.items[index].text);
	t->cells.items[index].text = text;
}

static void fill_names(struct kernel_table *k, size_t width)
{
	const char *indent = indent_of(k->diff);
	char **names = kernel_short_names(k->names.items, k->names.count, width - strlen(indent));

	for (size_t i = 0; i < k->names.count; i++) {
		AUTO_FREE char *indented = xasprintf("%s%s", indent, names[i]);

		set_cell(&k->table, k->name_cells.items[i], plain_text(indented, false));
	}
	array_free_all((void **)names, k->names.count);
}

/* Cutting the middle out of names would make many alike, so they are shortened here to the room
 * that the other columns leave. */
static void fit(struct kernel_table *k, size_t width)
{
	struct table *t = &k->table;
	size_t wanted = 0;

	fill_names(k, MAX_NAME_WIDTH);
	for (size_t cell = 0; cell < t->cells.count; cell += COLUMN_COUNT)
		if (text_width(t->cells.items[cell].text) > wanted)
			wanted = text_width(t->cells.items[cell].text);
	for (size_t i = 0; i < COUNT_OF(optional_columns) && !k->diff->table->has_one_side; i++) {
		size_t room = room_for_names(t, width);

		if (room >= wanted || room >= optional_columns[i].name_width)
			continue;
		/* A column with nothing in it is left out. */
		for (size_t cell = 0; cell < t->cells.count; cell++)
			if (cell % COLUMN_COUNT >= optional_columns[i].first &&
			    cell % COLUMN_COUNT <= optional_columns[i].last)
				*t->cells.items[cell].text = '\0';
	}

	size_t room = room_for_names(t, width);
	if (room < MIN_NAME_WIDTH)
		room = MIN_NAME_WIDTH;
	if (room < wanted && room < MAX_NAME_WIDTH)
		fill_names(k, room);
	for (size_t cell = 0; cell < t->cells.count; cell += COLUMN_COUNT)
		set_cell(t, cell, text_shortened(t->cells.items[cell].text, room));
}

void print_kernel_table(const struct diff *d, struct out *out)
{
	const struct table_column columns[COLUMN_COUNT] = {
		[COLUMN_NAME] = { .title = "kernel" },
		[COLUMN_BASE] = { d->table->has_one_side ? "time" : "base", true },
		[COLUMN_HEAD] = { "head", true },
		[COLUMN_SHARE] = { "share", true },
		[COLUMN_DIFFERENCE] = { "diff", true },
		[COLUMN_CHANGE] = { "change", true },
		[COLUMN_INTERVAL] = { "95% interval", true },
		[COLUMN_VERDICT] = { .title = "verdict" },
		[COLUMN_LAUNCHES] = { "launches", true },
		[COLUMN_EACH_CHANGE] = { "each", true },
		[COLUMN_EACH] = { "time of each", true },
	};
	struct kernel_table k = { .diff = d,
				  .table = { .columns = columns, .column_count = COLUMN_COUNT } };

	for (size_t first = 0, end = 0; first < d->rows.count; first = end) {
		while (end < d->rows.count &&
		       d->rows.items[end].group == d->rows.items[first].group)
			end++;
		add_group(&k, first, end);
	}
	if (d->settings->format == FORMAT_MARKDOWN) {
		fill_names(&k, MAX_NAME_WIDTH);
		table_print_markdown(&k.table, out);
	} else {
		fit(&k, out->width ?: ASSUMED_WIDTH);
		table_print(&k.table, out);
	}
	free(k.names.items);
	free(k.name_cells.items);
}
