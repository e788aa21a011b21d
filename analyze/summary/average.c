#include "analyze/summary/average.h"

#include <math.h>

#define MOST_NOTE_SIZE 200

static size_t number_of_pair(struct names *set, int sort, const char *first, const char *second)
{
	char *key = xasprintf("%d %zu %s%s", sort, strlen(first), first, second);
	size_t number = names_add(set, key);

	free(key);
	return number;
}

static long rank_in(const struct log_run *run, const char *key)
{
	const char *text = run_info(run, key);

	return text ? strtol(text, NULL, 10) : 0;
}

static struct run_group *group_of(struct run_groups *groups, const struct log_run *run)
{
	const char *variant = run_tag(run, "variant"), *workload = run_tag(run, "workload");
	size_t index =
		number_of_pair(&groups->keys, 0, variant ? variant : "", workload ? workload : "");

	if (index == groups->count)
		*ARRAY_ADD(*groups) =
			(struct run_group){ .variant = variant ? xstrdup(variant) : NULL,
					    .workload = workload ? xstrdup(workload) : NULL,
					    .workload_rank = rank_in(run, "workload_index"),
					    .variant_rank = rank_in(run, "variant_index"),
					    .arrival = index };
	return &groups->items[index];
}

/* A state that a run never entered counts as 0 there, so its rows share their stream's count of
 * runs. */
static size_t count_state_stream(struct run_group *g, const struct row *row)
{
	size_t index = number_of_pair(&g->state_streams, 0, row->phase, row->state_of);

	if (index == g->state_runs.count) {
		*ARRAY_ADD(g->state_runs) = 0;
		*ARRAY_ADD(g->state_last_run) = 0;
	}
	g->state_runs.items[index] += g->state_last_run.items[index] != g->runs;
	g->state_last_run.items[index] = g->runs;
	return index;
}

static void add_row(struct run_group *g, const struct row *row)
{
	char *name = xasprintf("%s\n%s", row->stream, row->unit);
	size_t index = number_of_pair(&g->row_keys, row->sort, row->phase, name);

	free(name);
	if (index == g->rows.count) {
		rows_add(&g->rows, *row);
		*ARRAY_ADD(g->sums) =
			(struct row_sums){ .scope = names_add(&g->scopes, row->phase) };
	}

	struct row *kept = &g->rows.items[index];
	struct row_sums *s = &g->sums.items[index];
	if (!strstr(kept->note, row->note) && strlen(kept->note) < MOST_NOTE_SIZE)
		rows_note(&g->rows, kept, "%s", row->note);
	s->runs++;
	if (row->sort == ROW_OF_STATE)
		s->state_stream = count_state_stream(g, row);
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
	const struct run_group *a = left, *b = right;

	if (a->workload_rank != b->workload_rank)
		return a->workload_rank < b->workload_rank ? -1 : 1;
	if (a->variant_rank != b->variant_rank)
		return a->variant_rank < b->variant_rank ? -1 : 1;
	return a->arrival < b->arrival ? -1 : a->arrival > b->arrival;
}

void run_groups_sort(struct run_groups *groups)
{
	if (groups->count)
		qsort(groups->items, groups->count, sizeof(*groups->items), compare_groups);
}

static void add_mean(const struct run_group *g, size_t index, struct rows *means)
{
	const struct row_sums *s = &g->sums.items[index];
	struct row *row = rows_add(means, g->rows.items[index]);
	bool is_state = row->sort == ROW_OF_STATE;
	size_t runs = is_state		    ? g->state_runs.items[s->state_stream]
		      : s->counts[ROW_MEAN] ? s->counts[ROW_MEAN]
					    : s->runs;

	for (int i = 0; i < ROW_FIGURES; i++) {
		size_t count = is_state && i >= ROW_MEAN ? runs : s->counts[i];

		row->figures[i] = s->counts[i] ? s->sums[i] / (double)count : NAN;
	}
	if (runs < g->runs)
		rows_note(means, row, "in %zu of %zu runs", runs, g->runs);
}

static int compare_by_scope(const void *left, const void *right, void *sums)
{
	const struct row_sums *s = sums;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;

	if (s[a].scope != s[b].scope)
		return s[a].scope < s[b].scope ? -1 : 1;
	return a < b ? -1 : a > b;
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

		free(g->variant);
		free(g->workload);
		rows_clear(&g->rows);
		names_clear(&g->row_keys);
		names_clear(&g->scopes);
		names_clear(&g->state_streams);
		free(g->sums.items);
		free(g->state_runs.items);
		free(g->state_last_run.items);
	}
	free(groups->items);
	names_clear(&groups->keys);
}
