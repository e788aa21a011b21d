#include "analyze/summary/gpu_table.h"

#include <math.h>

#include "common/base/duration.h"
#include "common/log/gpu_name.h"

#define ALL_GPUS "gpu*"

enum combination { BY_MEAN, BY_SUM, BY_MAX };

static const struct gpu_column {
	const char *title;
	const char *quantity, *fallback; /* the second serves for a GPU that lacks the first */
	enum row_figure figure;
	enum combination combination;
	bool is_by_phase; /* it is worth a column in the table of phases */
} gpu_columns[] = {
	{ "util", "util", NULL, ROW_MEAN, BY_MEAN, true },
	{ "busy", "busy", NULL, ROW_MEAN, BY_MEAN, true },
	{ "starved", "starved", NULL, ROW_MEAN, BY_MEAN, true },
	{ "launched", "launched", NULL, ROW_TOTAL, BY_SUM, true },
	{ "power", "power", "energy", ROW_MEAN, BY_SUM, true },
	{ "energy", "energy", "power", ROW_TOTAL, BY_SUM, true },
	{ "max memory", "mem_used", NULL, ROW_MAX, BY_MAX, false },
	{ "max temp", "temp", NULL, ROW_MAX, BY_MAX, false },
	{ "clock", "clock", NULL, ROW_MEAN, BY_MEAN, false },
};

/* One GPU's rows in a phase or range. */
struct gpu_rows {
	const struct summary_row *columns[COUNT_OF(gpu_columns)];
	const struct summary_row *main_throttle;
	double throttled_s;
};

struct gpu_set {
	struct names names;
	ARRAY(struct gpu_rows) gpus;
};

static void add_throttle(struct gpu_rows *gpu, const struct summary_row *row, const char *reason)
{
	if (!strcmp(reason, "none") || !strcmp(reason, "idle") || !(row->figures[ROW_TOTAL] > 0))
		return;
	gpu->throttled_s += row->figures[ROW_TOTAL];
	if (!gpu->main_throttle || row->figures[ROW_TOTAL] > gpu->main_throttle->figures[ROW_TOTAL])
		gpu->main_throttle = row;
}

static void add_to_set(struct gpu_set *set, const struct summary_row *row)
{
	size_t size = row->sort <= ROW_OF_STATE ? gpu_name_size(row->stream) : 0;

	if (!size)
		return;

	size_t index = names_addf(&set->names, "%.*s", (int)size, row->stream);
	const char *quantity = row->stream + size + 1;
	if (index == set->gpus.count)
		*ARRAY_ADD(set->gpus) = (struct gpu_rows){ 0 };

	struct gpu_rows *gpu = &set->gpus.items[index];
	if (!strncmp(quantity, "throttle=", strlen("throttle=")))
		add_throttle(gpu, row, strchr(quantity, '=') + 1);
	for (size_t i = 0; i < COUNT_OF(gpu_columns); i++) {
		const struct gpu_column *c = &gpu_columns[i];

		if (isnan(row->figures[c->figure]))
			continue;
		if (!strcmp(quantity, c->quantity) ||
		    (!gpu->columns[i] && c->fallback && !strcmp(quantity, c->fallback)))
			gpu->columns[i] = row;
	}
}

/* Takes the rows of the scope that starts at `row`, and gives the end of them. */
static const struct summary_row *fill_set(struct gpu_set *set, const struct rows *rows,
					  const struct summary_row *row)
{
	const char *phase = row->phase;

	for (; row < rows->items + rows->count && row->phase == phase; row++)
		add_to_set(set, row);
	return row;
}

static void free_set(struct gpu_set *set)
{
	names_clear(&set->names);
	free(set->gpus.items);
}

static const char *unit_of(const struct summary_row *row, enum row_figure figure)
{
	return figure == ROW_TOTAL ? row->total_unit : row->unit;
}

/* Adds the row of all GPUs for one column. Gives NULL if none of them has that figure. */
static const struct summary_row *add_combined(struct rows *rows, const struct gpu_set *set,
					      size_t column)
{
	const struct gpu_column *c = &gpu_columns[column];
	AUTO_FREE char *name = xasprintf(ALL_GPUS ".%s", c->quantity);
	struct summary_row *all = NULL;
	double value = 0;
	size_t count = 0;

	for (size_t i = 0; i < set->gpus.count; i++) {
		const struct summary_row *row = set->gpus.items[i].columns[column];

		if (!row || (all && strcmp(unit_of(row, c->figure), unit_of(all, c->figure)) != 0))
			continue;
		if (!all) {
			struct summary_row first = *row;

			first.stream = name;
			all = rows_add(rows, first);
		}
		rows_note(rows, all, "%s", row->note);
		value = count++ && c->combination == BY_MAX ? fmax(value, row->figures[c->figure])
							    : value + row->figures[c->figure];
	}
	if (!all)
		return NULL;
	if (count < set->gpus.count)
		rows_note(rows, all, "of %zu of the %zu GPUs", count, set->gpus.count);
	all->sort = ROW_OF_COUNTER;
	all->costs_its_total = c->figure == ROW_TOTAL;
	all->figures[ROW_MIN] = NAN;
	all->figures[c->figure] = c->combination == BY_MEAN ? value / (double)count : value;
	return all;
}

bool is_of_all_gpus(const struct summary_row *row)
{
	return !strncmp(row->stream, ALL_GPUS ".", strlen(ALL_GPUS "."));
}

bool combine_gpus(const struct rows *rows, struct rows *combined)
{
	for (const struct summary_row *first = rows->items, *end; first < rows->items + rows->count;
	     first = end) {
		struct gpu_set set = { 0 };
		size_t before = combined->count;

		end = fill_set(&set, rows, first);
		for (size_t i = 0; set.gpus.count > 1 && i < COUNT_OF(gpu_columns); i++)
			if (gpu_columns[i].is_by_phase)
				add_combined(combined, &set, i);
		free_set(&set);
		if (!combined->count)
			return false;
		for (const struct summary_row *row = first; row < end; row++)
			if (row->sort > ROW_OF_STATE || !gpu_name_size(row->stream))
				rows_add(combined, *row);
		if (combined->count == before)
			rows_add(combined, *first)->sort = ROW_OF_NOTHING;
	}
	return true;
}

/* A note that every GPU shares is given once, in the row of all. */
static void add_figure(struct summary_table *s, struct table *t, const struct summary_row *row,
		       enum row_figure figure, bool is_noted)
{
	add_quantity(s, t, row ? row->figures[figure] : NAN, row ? unit_of(row, figure) : "",
		     row && is_noted ? row->note : "");
}

static bool notes_differ(const struct gpu_set *set, size_t column)
{
	const struct summary_row *first = set->gpus.items[0].columns[column];

	for (size_t i = 1; i < set->gpus.count; i++)
		if (!first || !set->gpus.items[i].columns[column] ||
		    set->gpus.items[i].columns[column]->note != first->note)
			return true;
	return false;
}

static void add_throttle_cell(struct table *t, const struct gpu_rows *gpu)
{
	char time[NUMBER_TEXT_SIZE];

	if (!gpu->main_throttle)
		table_cell(t, STYLE_PLAIN, "%s", "");
	else
		table_cell(t, STYLE_PLAIN, "%s %s%s",
			   duration_format(time, llround(gpu->throttled_s * 1e9)),
			   gpu->main_throttle->figures[ROW_TOTAL] < gpu->throttled_s ? "mainly "
										     : "",
			   strchr(gpu->main_throttle->stream, '=') + 1);
}

void print_gpu_table(struct summary_table *s, const char *phase)
{
	static const char *const optional[] = { "clock",   "launched", "max memory",
						"starved", "max temp", NULL };
	struct table_column columns[COUNT_OF(gpu_columns) + 2] = { { "GPU", false } };
	struct table t = { columns, COUNT_OF(columns), optional, { 0 } };
	const struct summary_row *first = s->all_rows->items;
	bool is_noted[COUNT_OF(gpu_columns)];
	struct gpu_set set = { 0 };
	struct rows all = { 0 };

	while (strcmp(first->phase, phase) != 0)
		first++;
	fill_set(&set, s->all_rows, first);
	if (!set.gpus.count)
		return;
	for (size_t i = 0; i < COUNT_OF(gpu_columns); i++) {
		columns[i + 1] = (struct table_column){ gpu_columns[i].title, true };
		is_noted[i] = notes_differ(&set, i);
	}
	columns[COUNT_OF(columns) - 1] = (struct table_column){ "throttled", false };
	for (size_t k = 0; k < set.gpus.count; k++) {
		table_cell(&t, STYLE_PLAIN, "%s", set.names.items[k].text);
		for (size_t i = 0; i < COUNT_OF(gpu_columns); i++)
			add_figure(s, &t, set.gpus.items[k].columns[i], gpu_columns[i].figure,
				   is_noted[i]);
		add_throttle_cell(&t, &set.gpus.items[k]);
	}
	table_cell(&t, STYLE_BOLD, "all");
	for (size_t i = 0; i < COUNT_OF(gpu_columns); i++)
		add_figure(s, &t, add_combined(&all, &set, i), gpu_columns[i].figure, true);
	table_cell(&t, STYLE_PLAIN, "%s", "");
	out_char(s->out, '\n');
	table_print(&t, s->out);
	out_paragraph(s->out, STYLE_DIM, "For all of one GPU's streams, add -e '%s.*'.",
		      set.names.items[0].text);
	rows_clear(&all);
	free_set(&set);
}
