#include "symdiff/diff/diff.h"

#include <math.h>

#include "symdiff/diff/judge.h"

/* How many rows of a group people are shown. */
#define DEFAULT_TOP 15
#define DEFAULT_TOP_IN_KERNEL_GROUPS 6

/* What the run being read has given a row so far. */
struct tally_of_run {
	double weight;
	const struct weight_cell *last_cell;
};

struct builder {
	struct diff *diff;
	struct names row_keys;
	ARRAY(struct tally_of_run) tallies; /* one for each row, as are the series */
	ARRAY(struct census) series;
	ARRAY(size_t) touched; /* the rows that this run has weight in */
};

static void add_to_row(struct builder *b, enum side side, const struct weight_cell *cell,
		       uint32_t function)
{
	struct diff *d = b->diff;
	uint32_t key[] = { cell->group, function };
	size_t index = names_add_bytes(&b->row_keys, key, sizeof(key));

	if (index == d->rows.count) {
		*ARRAY_ADD(d->rows) =
			(struct diff_row){ .group = &d->groups[cell->group],
					   .function = &d->table->functions.items[function],
					   .is_total = diff_is_of_kernels(d) &&
						       function == FUNCTION_TOTAL };
		*ARRAY_ADD(b->tallies) = (struct tally_of_run){ 0 };
		*ARRAY_ADD(b->series) = (struct census){ 0 };
	}

	struct tally_of_run *tally = &b->tallies.items[index];
	/* A recursive function counts once in a sample. */
	if (tally->last_cell == cell)
		return;
	if (!tally->last_cell)
		*ARRAY_ADD(b->touched) = index;
	tally->last_cell = cell;
	tally->weight += cell->weight;
	d->rows.items[index].counts[side] += cell->count;
}

static void add_run(struct builder *b, const struct weight_run *run)
{
	struct diff *d = b->diff;
	bool with_callers = d->settings->attribution == TO_INCLUSIVE && !diff_is_of_kernels(d);

	for (size_t i = 0; i < run->cells.count; i++) {
		const struct weight_cell *cell = &run->cells.items[i];
		size_t count;
		const uint32_t *functions = stack_items(&d->table->stacks, cell->stack, &count);

		d->groups[cell->group].weights[run->side] += cell->weight;
		for (size_t k = 0; k < count && (!k || with_callers); k++)
			add_to_row(b, run->side, cell, functions[k]);
		if (diff_is_of_kernels(d))
			add_to_row(b, run->side, cell, FUNCTION_TOTAL);
	}
	for (; b->touched.count; b->touched.count--) {
		size_t index = b->touched.items[b->touched.count - 1];
		double weight = b->tallies.items[index].weight;

		d->rows.items[index].weights[run->side] += weight;
		if (weight > 0)
			*ARRAY_ADD(b->series.items[index].totals[run->side]) = weight;
		b->tallies.items[index] = (struct tally_of_run){ 0 };
	}
}

/* A group's replicates on each side, by their rounds. */
struct group_rounds {
	ARRAY(size_t) trials[SIDE_COUNT];
};

static void add_replicate(struct diff *d, const struct weight_run *run, struct group_rounds *rounds)
{
	AUTO_FREE bool *takes_part = xcalloc(d->table->groups.count, sizeof(*takes_part));

	for (size_t i = 0; i < run->cells.count; i++)
		takes_part[run->cells.items[i].group] = true;
	for (size_t i = 0; i < d->table->groups.count; i++) {
		struct diff_group *group = &d->groups[i];

		if (!takes_part[i] && (run->workload != group->workload ||
				       (run->value && run->value != group->value)))
			continue;
		group->runs[run->side]++;
		run_endings_add(&group->endings[run->side], &run->id);
		if (diff_is_of_kernels(d))
			*ARRAY_ADD(rounds[i].trials[run->side]) = run->id.trial;
	}
}

/* For each of the base's runs, the head's of the same round. NULL unless all have one. */
static size_t *find_partners(const struct group_rounds *r)
{
	size_t count = r->trials[SIDE_BASE].count;
	size_t *partners = xcalloc(count, sizeof(*partners));
	struct names heads = { 0 };

	for (size_t i = 0; i < r->trials[SIDE_HEAD].count; i++)
		names_add_bytes(&heads, &r->trials[SIDE_HEAD].items[i], sizeof(size_t));

	bool is_paired = heads.count == count && r->trials[SIDE_HEAD].count == count;
	for (size_t i = 0; i < count && is_paired; i++) {
		partners[i] =
			names_find_bytes(&heads, &r->trials[SIDE_BASE].items[i], sizeof(size_t));
		is_paired = partners[i] != NAMES_NONE;
	}
	names_clear(&heads);
	if (is_paired)
		return partners;
	free(partners);
	return NULL;
}

static void find_replicates(struct diff *d)
{
	AUTO_FREE struct group_rounds *rounds = xcalloc(d->table->groups.count, sizeof(*rounds));

	for (size_t i = 0; i < d->table->runs.count; i++)
		add_replicate(d, &d->table->runs.items[i], rounds);
	for (size_t i = 0; i < d->table->groups.count; i++) {
		d->groups[i].partners = find_partners(&rounds[i]);
		free(rounds[i].trials[SIDE_BASE].items);
		free(rounds[i].trials[SIDE_HEAD].items);
	}
}

static void finish_row(struct diff_row *row, struct census *series)
{
	for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
		series->runs[side] = row->group->runs[side];
		row->per_run[side] = row->weights[side] / (double)row->group->runs[side];
		row->shares_pct[side] = 100 * row->weights[side] / row->group->weights[side];
	}
	series->partners = row->group->partners;
}

/* Numbers by size, then text. */
static int compare_values(const char *a, const char *b)
{
	struct number a_number, b_number;
	bool a_is_number = number_parse(a, &a_number), b_is_number = number_parse(b, &b_number);

	if (a_is_number != b_is_number)
		return a_is_number ? -1 : 1;

	double excess = a_is_number ? number_difference(a_number, b_number) : 0;
	return COMPARE(excess, 0) ?: strverscmp(a, b);
}

/* A side with no figure counts as zero. */
static double size_of_change(const double values[SIDE_COUNT])
{
	return fabs(fmax(values[SIDE_HEAD], 0) - fmax(values[SIDE_BASE], 0));
}

static double size_of_group_change(const struct diff_group *group)
{
	return size_of_change(
		(double[]){ group->weights[SIDE_BASE] / (double)group->runs[SIDE_BASE],
			    group->weights[SIDE_HEAD] / (double)group->runs[SIDE_HEAD] });
}

/* Operators and ranges are many, and have no order of their own, so those that moved most lead. */
static int compare_groups(const void *left, const void *right, void *diff)
{
	const struct diff_group *a = *(struct diff_group *const *)left,
				*b = *(struct diff_group *const *)right;
	const char *by = diff_is_of_kernels(diff) ? ((struct diff *)diff)->settings->by : NULL;
	int order = 0;

	if (by && (!strcmp(by, "op") || !strcmp(by, "range")))
		order = compare_values(a->workload, b->workload)
				?: COMPARE(size_of_group_change(b), size_of_group_change(a));
	return order ?: compare_values(a->value, b->value) ?: compare_values(a->workload, b->workload);
}

static void rank_groups(struct diff *d)
{
	size_t count = d->table->groups.count;
	AUTO_FREE struct diff_group **sorted = xcalloc(count, sizeof(struct diff_group *));

	for (size_t i = 0; i < count; i++)
		sorted[i] = &d->groups[i];
	qsort_r(sorted, count, sizeof(struct diff_group *), compare_groups, d);
	for (size_t i = 0; i < count; i++)
		sorted[i]->rank = i;
}

static int compare_rows(const void *left, const void *right, void *order)
{
	const struct diff_row *a = left, *b = right;
	bool by_share = *(enum row_order *)order == ORDER_BY_SHARE;
	double a_size = size_of_change(by_share ? a->shares_pct : a->per_run);
	double b_size = size_of_change(by_share ? b->shares_pct : b->per_run);

	if (a->group != b->group)
		return a->group->rank < b->group->rank ? -1 : 1;
	if (a->is_total != b->is_total)
		return a->is_total ? -1 : 1;
	if (!by_share && diff_row_is_change(a) != diff_row_is_change(b))
		return diff_row_is_change(a) ? -1 : 1;
	if (a_size != b_size)
		return a_size > b_size ? -1 : 1;
	if (a->weights[SIDE_HEAD] != b->weights[SIDE_HEAD])
		return a->weights[SIDE_HEAD] > b->weights[SIDE_HEAD] ? -1 : 1;

	int by_text = strcmp(a->function->name, b->function->name);
	if (!by_text)
		by_text = strcmp(a->function->file, b->function->file);
	return by_text ? by_text : strcmp(a->function->module, b->function->module);
}

void diff_compute(struct diff *d, const struct weight_table *p, const struct diff_settings *s)
{
	struct builder b = { .diff = d };
	enum row_order order = s->order;

	*d = (struct diff){ .table = p,
			    .settings = s,
			    .groups = xcalloc(p->groups.count, sizeof(*d->groups)) };
	for (size_t i = 0; i < p->groups.count; i++)
		d->groups[i] = (struct diff_group){ .value = p->groups.items[i].value,
						    .workload = p->groups.items[i].workload };
	find_replicates(d);
	for (size_t i = 0; i < p->runs.count; i++)
		add_run(&b, &p->runs.items[i]);
	for (size_t i = 0; i < b.series.count; i++)
		finish_row(&d->rows.items[i], &b.series.items[i]);
	diff_judge(d, b.series.items);
	rank_groups(d);
	if (d->rows.count)
		qsort_r(d->rows.items, d->rows.count, sizeof(*d->rows.items), compare_rows, &order);
	names_clear(&b.row_keys);
	free(b.tallies.items);
	for (size_t i = 0; i < b.series.count; i++)
		for (int side = 0; side < SIDE_COUNT; side++)
			free(b.series.items[i].totals[side].items);
	free(b.series.items);
	free(b.touched.items);
}

void diff_free(struct diff *d)
{
	for (size_t i = 0; i < d->table->groups.count; i++)
		free(d->groups[i].partners);
	free(d->groups);
	free(d->rows.items);
}

static size_t top_of(const struct diff *d)
{
	if (d->settings->top >= 0)
		return (size_t)d->settings->top;
	if (!format_is_for_people(d->settings->format))
		return 0;
	return diff_is_of_kernels(d) && diff_group_key(d) ? DEFAULT_TOP_IN_KERNEL_GROUPS
							  : DEFAULT_TOP;
}

bool diff_shows_row(const struct diff *d, size_t index)
{
	const struct diff_row *row = &d->rows.items[index];
	size_t top = top_of(d), with_total = top + diff_is_of_kernels(d);

	return !top || index < with_total || (row - with_total)->group != row->group ||
	       diff_row_is_change(row);
}
