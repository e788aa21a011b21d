#include "analyze/summary/average.h"

#include <math.h>

#define MAX_NOTE_SIZE 200

static size_t number_of_pair(struct names *set, int sort, const char *first, const char *second)
{
	return names_addf(set, "%d %zu %s%s", sort, strlen(first), first, second);
}

static struct run_group *group_of(struct run_groups *groups, const struct log_run *run)
{
	const struct run_identity *id = run_set_add(&groups->set, run, 0);

	if (id->condition == groups->count)
		*ARRAY_ADD(*groups) = (struct run_group){ .first = *id };
	return &groups->items[id->condition];
}

/*
 * A state is a part of its stream's time, and a kernel a part of its device's. A part that a run
 * lacks counts as 0 there, so that the means still add up to the whole.
 */
static const char *whole_of(const struct summary_row *row)
{
	return row->sort == ROW_OF_STATE    ? row->state_of
	       : row->sort == ROW_OF_KERNEL ? row->device
					    : NULL;
}

static bool counts_as_zero(const struct summary_row *row, int figure)
{
	if (row->sort == ROW_OF_KERNEL)
		return figure == ROW_COUNT || figure == ROW_TOTAL || figure == ROW_SHARE;
	return row->sort == ROW_OF_STATE && figure >= ROW_MEAN && figure <= ROW_TOTAL;
}

static size_t count_whole(struct run_group *g, const struct summary_row *row)
{
	size_t index = number_of_pair(&g->wholes, row->sort, row->phase, whole_of(row));

	if (index == g->whole_runs.count) {
		*ARRAY_ADD(g->whole_runs) = 0;
		*ARRAY_ADD(g->whole_last_run) = 0;
	}
	g->whole_runs.items[index] += g->whole_last_run.items[index] != g->runs;
	g->whole_last_run.items[index] = g->runs;
	return index;
}

static void add_row(struct run_group *g, const struct summary_row *row)
{
	AUTO_FREE char *name = xasprintf("%s\n%s\n%s", row->stream, row->unit, row->device);
	size_t index = number_of_pair(&g->row_keys, row->sort, row->phase, name);

	if (index == g->rows.count) {
		rows_add(&g->rows, *row);
		*ARRAY_ADD(g->sums) =
			(struct row_sums){ .scope = names_add(&g->scopes, row->phase) };
	}

	struct summary_row *kept = &g->rows.items[index];
	struct row_sums *s = &g->sums.items[index];
	if (!strstr(kept->note, row->note) && strlen(kept->note) < MAX_NOTE_SIZE)
		rows_note(&g->rows, kept, "%s", row->note);
	s->runs++;
	if (whole_of(row))
		s->whole = count_whole(g, row);
	for (int i = 0; i < ROW_FIGURES; i++) {
		if (isnan(row->figures[i]))
			continue;
		s->sums[i] += row->figures[i];
		s->counts[i]++;
	}
}

void run_groups_add(struct run_groups *groups, const struct log_run *run, const struct rows *rows)
{
	struct run_group *g = group_of(groups, run);

	g->runs++;
	for (size_t i = 0; i < rows->count; i++)
		add_row(g, &rows->items[i]);
}

static int compare_groups(const void *left, const void *right)
{
	const struct run_identity *a = &((const struct run_group *)left)->first,
				  *b = &((const struct run_group *)right)->first;

	return COMPARE(a->workload_order.index, b->workload_order.index) ?: COMPARE(a->variant_order.index, b->variant_order.index) ?: COMPARE(a->condition, b->condition);
}

void run_groups_sort(struct run_groups *groups)
{
	for (struct run_group *g = groups->items; g && g < groups->items + groups->count; g++)
		if (g->first.workload_tag || (g->first.rank && groups->set.ranks.count > 1))
			g->workload = run_set_workload_name(&groups->set, &g->first);
	ARRAY_SORT(*groups, compare_groups);
}

static void add_mean(const struct run_group *g, size_t index, struct rows *means)
{
	const struct row_sums *s = &g->sums.items[index];
	struct summary_row *row = rows_add(means, g->rows.items[index]);
	size_t runs = row->sort == ROW_OF_STATE ? g->whole_runs.items[s->whole]
		      : s->counts[ROW_MEAN]	? s->counts[ROW_MEAN]
						: s->runs;

	for (int i = 0; i < ROW_FIGURES; i++) {
		size_t count =
			counts_as_zero(row, i) ? g->whole_runs.items[s->whole] : s->counts[i];

		row->figures[i] = s->counts[i] ? s->sums[i] / (double)count : NAN;
	}
	if (runs < g->runs)
		rows_note(means, row, "in %zu of %zu runs", runs, g->runs);
}

static int compare_by_scope(const void *left, const void *right, void *sums)
{
	const struct row_sums *s = sums;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;

	return COMPARE(s[a].scope, s[b].scope) ?: COMPARE(a, b);
}

void run_group_means(const struct run_group *group, struct rows *means)
{
	size_t count = group->rows.count, *order = xcalloc(count, sizeof(*order));

	for (size_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), compare_by_scope, group->sums.items);
	for (size_t i = 0; i < count; i++)
		add_mean(group, order[i], means);
	free(order);
}

void run_groups_free(struct run_groups *groups)
{
	for (size_t i = 0; i < groups->count; i++) {
		struct run_group *g = &groups->items[i];

		rows_clear(&g->rows);
		names_clear(&g->row_keys);
		names_clear(&g->scopes);
		names_clear(&g->wholes);
		free(g->sums.items);
		free(g->whole_runs.items);
		free(g->whole_last_run.items);
	}
	free(groups->items);
	run_set_free(&groups->set);
}
