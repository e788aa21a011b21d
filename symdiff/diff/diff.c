#include "symdiff/diff/diff.h"

#include <math.h>

#include "symdiff/diff/moderated.h"

/* What the run being read has given a row so far. */
struct tally_of_run {
	double weight;
	const struct weight_cell *last_cell;
};

struct builder {
	struct diff *diff;
	struct names row_keys;
	ARRAY(struct tally_of_run) tallies; /* one for each row, as are the pairs */
	ARRAY(struct count_pair) pairs;
	ARRAY(size_t) touched; /* the rows that this run has weight in */
};

static void add_to_row(struct builder *b, const struct weight_cell *cell, uint32_t function)
{
	struct diff *d = b->diff;
	uint32_t key[] = { cell->group, function };
	size_t index = names_add_bytes(&b->row_keys, key, sizeof(key));

	if (index == d->rows.count) {
		*ARRAY_ADD(d->rows) =
			(struct diff_row){ .group = &d->groups[cell->group],
					   .function = &d->table->functions.items[function] };
		*ARRAY_ADD(b->tallies) = (struct tally_of_run){ 0 };
		*ARRAY_ADD(b->pairs) = (struct count_pair){ 0 };
	}

	struct tally_of_run *tally = &b->tallies.items[index];
	/* A recursive function counts once in a sample. */
	if (tally->last_cell == cell)
		return;
	if (!tally->last_cell)
		*ARRAY_ADD(b->touched) = index;
	tally->last_cell = cell;
	tally->weight += cell->weight;
}

static struct count_series *series_of(struct count_pair *pair, enum side side)
{
	return side == SIDE_BASE ? &pair->base : &pair->head;
}

static void add_run(struct builder *b, const struct weight_run *run)
{
	struct diff *d = b->diff;
	enum attribution attribution = d->settings->attribution;

	for (size_t i = 0; i < run->cells.count; i++) {
		const struct weight_cell *cell = &run->cells.items[i];
		size_t count;
		const uint32_t *functions = stack_items(&d->table->stacks, cell->stack, &count);

		d->groups[cell->group].weights[run->side] += cell->weight;
		for (size_t k = 0; k < count && (!k || attribution == TO_INCLUSIVE); k++)
			add_to_row(b, cell, functions[k]);
	}
	for (; b->touched.count; b->touched.count--) {
		size_t index = b->touched.items[b->touched.count - 1];
		double weight = b->tallies.items[index].weight;

		d->rows.items[index].weights[run->side] += weight;
		count_series_add(series_of(&b->pairs.items[index], run->side),
				 weight / d->table->sample_weight);
		b->tallies.items[index] = (struct tally_of_run){ 0 };
	}
}

static void count_replicates(struct diff *d, const struct weight_run *run)
{
	AUTO_FREE bool *takes_part = xcalloc(d->table->groups.count, sizeof(*takes_part));

	for (size_t i = 0; i < run->cells.count; i++)
		takes_part[run->cells.items[i].group] = true;
	for (size_t i = 0; i < d->table->groups.count; i++)
		d->groups[i].runs[run->side] +=
			takes_part[i] || (run->workload == d->groups[i].workload &&
					  (!run->value || run->value == d->groups[i].value));
}

static void judge_rows(struct builder *b)
{
	struct diff *d = b->diff;
	AUTO_FREE struct change *changes = xcalloc(d->rows.count, sizeof(*changes));

	for (size_t i = 0; i < b->pairs.count; i++) {
		struct diff_row *row = &d->rows.items[i];

		for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
			struct count_series *series = series_of(&b->pairs.items[i], side);

			while (series->runs < (double)row->group->runs[side])
				count_series_add(series, 0);
			row->per_run[side] = row->weights[side] / series->runs;
			row->shares_pct[side] =
				100 * row->weights[side] / row->group->weights[side];
		}
	}
	moderated_test(b->pairs.items, b->pairs.count, changes);
	for (size_t i = 0; i < d->rows.count; i++) {
		struct diff_row *row = &d->rows.items[i];

		row->change = changes[i];
		/* Equal weights are no change at all, however their counts were rounded. */
		if (row->per_run[SIDE_BASE] == row->per_run[SIDE_HEAD])
			row->change.estimate = 0;
		row->has_verdict = row->group->runs[SIDE_BASE] >= MODERATED_MIN_RUNS &&
				   row->group->runs[SIDE_HEAD] >= MODERATED_MIN_RUNS;
		row->verdict = verdict_of(&row->change, d->settings->tolerance_pct);
	}
}

/* Numbers by size, then text. */
static int compare_values(const char *a, const char *b)
{
	struct number a_number, b_number;
	bool a_is_number = number_parse(a, &a_number), b_is_number = number_parse(b, &b_number);

	if (a_is_number != b_is_number)
		return a_is_number ? -1 : 1;

	double excess = a_is_number ? number_difference(a_number, b_number) : 0;
	return COMPARE(excess, 0) ? 1 : strverscmp(a, b);
}

static int compare_groups(const void *left, const void *right)
{
	const struct diff_group *a = *(struct diff_group *const *)left,
				*b = *(struct diff_group *const *)right;
	int order = compare_values(a->value, b->value);

	return order ? order : compare_values(a->workload, b->workload);
}

static void rank_groups(struct diff *d)
{
	size_t count = d->table->groups.count;
	AUTO_FREE struct diff_group **sorted = xcalloc(count, sizeof(struct diff_group *));

	for (size_t i = 0; i < count; i++)
		sorted[i] = &d->groups[i];
	qsort(sorted, count, sizeof(struct diff_group *), compare_groups);
	for (size_t i = 0; i < count; i++)
		sorted[i]->rank = i;
}

/* A side with no figure counts as zero. */
static double size_of_change(const double values[SIDE_COUNT])
{
	return fabs(fmax(values[SIDE_HEAD], 0) - fmax(values[SIDE_BASE], 0));
}

static int compare_rows(const void *left, const void *right, void *order)
{
	const struct diff_row *a = left, *b = right;
	bool by_share = *(enum row_order *)order == ORDER_BY_SHARE;
	double a_size = size_of_change(by_share ? a->shares_pct : a->per_run);
	double b_size = size_of_change(by_share ? b->shares_pct : b->per_run);

	if (a->group != b->group)
		return a->group->rank < b->group->rank ? -1 : 1;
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
	for (size_t i = 0; i < p->runs.count; i++) {
		count_replicates(d, &p->runs.items[i]);
		add_run(&b, &p->runs.items[i]);
	}
	judge_rows(&b);
	rank_groups(d);
	if (d->rows.count)
		qsort_r(d->rows.items, d->rows.count, sizeof(*d->rows.items), compare_rows, &order);
	names_clear(&b.row_keys);
	free(b.tallies.items);
	free(b.pairs.items);
	free(b.touched.items);
}

void diff_free(struct diff *d)
{
	free(d->groups);
	free(d->rows.items);
}

bool diff_shows_row(const struct diff *d, size_t index)
{
	const struct diff_row *row = &d->rows.items[index];
	size_t top = (size_t)d->settings->top;

	return !top || index < top || (row - top)->group != row->group || diff_row_is_change(row);
}
