#include "symdiff/runs/run_list.h"

#define MAX_TAG_KEYS 256

void run_list_begin_run(struct run_list *l, const struct log_run *run)
{
	*ARRAY_ADD(l->runs) = (struct replicate){ .number = run->number };
}

void run_list_add(struct run_list *l, struct cell_key key, struct cell_sum sum)
{
	size_t index = names_add_bytes(&l->cell_keys, &key, sizeof(key));

	if (index == l->sums.count)
		*ARRAY_ADD(l->sums) = (struct cell_sum){ 0 };
	l->sums.items[index].weight += sum.weight;
	l->sums.items[index].count += sum.count;
}

void run_list_note_tag(struct run_list *l, const char *key)
{
	if (l->tag_keys.count < MAX_TAG_KEYS && strcmp(key, SAMPLE_TAG_COUNT) != 0)
		names_add(&l->tag_keys, key);
}

static void test_run(struct run_list *l, struct replicate *run, const struct log_run *log_run)
{
	const struct diff_settings *s = l->settings;
	const char *group = s->by ? run_tag(log_run, s->by) : NULL;

	for (size_t i = 0; i < s->where.count; i++) {
		const char *value = run_tag(log_run, s->where.items[i].key);

		if (value)
			l->tests_on_runs |= 1u << i;
		if (tag_test_passes_run(&s->where.items[i], log_run))
			continue;
		run->is_left_out |= value != NULL;
		run->unmet_tests |= 1u << i;
	}
	run->group = group ? (uint32_t)names_add(&l->groups, group) : NO_GROUP;
}

static void clear_sums(struct run_list *l)
{
	names_clear(&l->cell_keys);
	l->sums.count = 0;
}

static void keep_cells(struct run_list *l, struct replicate *run)
{
	for (size_t i = 0; i < l->sums.count && !run->is_left_out; i++) {
		struct cell_sum sum = l->sums.items[i];
		struct cell_key key;

		memcpy(&key, l->cell_keys.items[i].text, sizeof(key));
		if (key.open_tests & run->unmet_tests)
			continue;
		if (key.group == NO_GROUP)
			key.group = run->group != NO_GROUP ? run->group
							   : (uint32_t)names_add(&l->groups, "");
		*ARRAY_ADD(run->cells) = (struct weight_cell){ key.stack, key.group, sum.weight,
							       sum.count, key.is_copy };
		run->weight += key.is_copy ? 0 : sum.weight;
		run->count += key.is_copy ? 0 : sum.count;
	}
	clear_sums(l);
}

void run_list_end_run(struct run_list *l, const struct log_run *log_run, size_t operand)
{
	struct replicate *run = run_list_last(l);

	run->id = *run_set_add(&l->set, log_run, operand);
	if (log_run->damaged || log_run->is_unfinished ||
	    (l->weighed == WEIGHED_SAMPLES && run_info(log_run, INFO_SAMPLES_INCOMPLETE)))
		run->flaw = "is damaged or cut short";
	test_run(l, run, log_run);
	keep_cells(l, run);
}

void run_list_forget_weights(struct run_list *l)
{
	clear_sums(l);
	FOR_EACH_RUN(run, l)
	{
		run->cells.count = 0;
		run->weight = run->count = run->unfiltered_weight = 0;
	}
}

double run_list_weight(const struct run_list *l)
{
	double weight = 0;

	FOR_EACH_RUN(run, l)
	weight += run->unfiltered_weight;
	return weight;
}

const char *run_list_unknown_tag(const struct run_list *l)
{
	const struct diff_settings *s = l->settings;

	for (size_t i = 0; i < s->where.count; i++)
		if (names_find(&l->tag_keys, s->where.items[i].key) == NAMES_NONE)
			return s->where.items[i].key;
	return s->by && names_find(&l->tag_keys, s->by) == NAMES_NONE ? s->by : NULL;
}

void replicate_divide(struct replicate *run, double divisor)
{
	for (size_t i = 0; i < run->cells.count; i++) {
		run->cells.items[i].weight /= divisor;
		run->cells.items[i].count /= divisor;
	}
	run->weight /= divisor;
	run->count /= divisor;
	run->unfiltered_weight /= divisor;
	run->uncalled_weight /= divisor;
}

static void replicate_free(struct replicate *run)
{
	free(run->cells.items);
	free(run->modules.items);
}

void run_list_drop_left_out(struct run_list *l)
{
	size_t kept = 0;

	FOR_EACH_RUN(run, l)
	{
		if (run->is_left_out)
			replicate_free(run);
		else
			l->runs.items[kept++] = *run;
	}
	l->runs.count = kept;
}

void run_list_fill_table(struct run_list *l, struct weight_table *t,
			 uint32_t (*restack)(void *context, enum side side, uint32_t stack),
			 void *context)
{
	FOR_EACH_RUN(from, l)
	{
		struct weight_run *run = ARRAY_ADD(t->runs);

		run->side = from->side;
		run->value = from->group == NO_GROUP ? NULL : l->groups.items[from->group].text;
		run->workload = from->workload;
		run->id = from->id;
		for (size_t k = 0; k < from->cells.count; k++) {
			struct weight_cell cell = from->cells.items[k];

			cell.stack = restack(context, from->side, cell.stack);
			cell.group = weight_table_group(
				t, (struct weight_group){ l->groups.items[cell.group].text,
							  from->workload });
			*ARRAY_ADD(run->cells) = cell;
		}
		free(from->cells.items);
		memset(&from->cells, 0, sizeof(from->cells));
	}
	memcpy(t->sides, l->totals, sizeof(t->sides));
	t->weighed = l->weighed;
	t->separates_workloads = l->separates_workloads;
	t->has_one_side = l->has_one_side;
}

void run_list_free(struct run_list *l)
{
	FOR_EACH_RUN(run, l)
	replicate_free(run);
	free(l->runs.items);
	free(l->sums.items);
	names_clear(&l->cell_keys);
	names_clear(&l->groups);
	names_clear(&l->tag_keys);
	run_set_free(&l->set);
}
