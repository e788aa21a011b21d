#include "symdiff/profile/fill_table.h"

#include <stdlib.h>

#include "symdiff/profile/choose_sides.h"
#include "symdiff/profile/match_functions.h"
#include "symdiff/profile/read_samples.h"
#include "symdiff/profile/symbolize.h"

struct function_list {
	uint32_t *items;
	size_t count, capacity;
};

/* A stack's functions, innermost first. There is at least one. */
static void list_functions(const struct profile *p, enum side side, uint32_t stack,
			   bool with_inlined, struct function_list *functions)
{
	const struct side_profile *s = &p->sides[side];
	const struct named_frame *frame = NULL;
	size_t count;
	const uint32_t *sites = stack_items(&p->stacks, stack, &count);

	functions->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct frame_span span = s->spans[sites[i]];

		for (uint32_t k = 0; k < span.count; k++) {
			frame = &s->frames.items[span.first + k];
			if (!frame->is_dropped && (with_inlined || !frame->inlined))
				*ARRAY_ADD(*functions) = frame->function;
		}
	}
	/* A stack may have been cut off inside an inlined call. */
	if (!functions->count && frame)
		*ARRAY_ADD(*functions) = frame->function;
}

static void fill(struct profile *p, struct weight_table *t, bool with_inlined)
{
	struct function_list list = { 0 };

	for (size_t i = 0; i < p->functions.count; i++)
		*ARRAY_ADD(t->functions) = p->functions.items[i];
	for (size_t i = 0; i < p->runs.count; i++) {
		struct replicate *from = &p->runs.items[i];
		struct weight_run *run = ARRAY_ADD(t->runs);

		run->side = from->side;
		run->value = from->group == NO_GROUP ? NULL : p->groups.items[from->group].text;
		run->workload = from->workload;
		for (size_t k = 0; k < from->cells.count; k++) {
			struct weight_cell cell = from->cells.items[k];

			list_functions(p, from->side, cell.stack, with_inlined, &list);
			cell.stack = (uint32_t)names_add_bytes(&t->stacks, list.items,
							       list.count * sizeof(*list.items));
			cell.group = weight_table_group(
				t, (struct weight_group){ p->groups.items[cell.group].text,
							  from->workload });
			*ARRAY_ADD(run->cells) = cell;
		}
		free(from->cells.items);
		memset(&from->cells, 0, sizeof(from->cells));
	}
	for (int side = 0; side < SIDE_COUNT; side++)
		t->sides[side] = p->sides[side].totals;
	t->separates_workloads = p->separates_workloads;
	t->event = p->event.chosen;
	t->sample_weight = p->sample_weight;
	free(list.items);
}

/* gpuimport adds up the samples that the options cannot tell apart, which is most of the speed. */
int profile_fill_table(struct profile *p, struct weight_table *table, const struct diff_settings *s,
		       struct error *err)
{
	char *for_import[2 * MAX_TESTS + 4] = { "--samples", "--condense",
						s->by ? (char *)s->by : "" };

	for (size_t i = 0; i < s->where.count; i++) {
		for_import[3 + 2 * i] = "--condense";
		for_import[4 + 2 * i] = (char *)s->where.items[i].text;
	}

	struct input *in =
		input_open(&(struct input_options){ s->operands.paths.items,
						    s->operands.paths.count, for_import, NULL },
			   err);
	int rc = in ? profile_read_samples(p, in, s, err) : -1;
	input_close(in);
	if (rc < 0 || profile_choose_sides(p, s, err) < 0 || profile_symbolize(p, s, err) < 0)
		return -1;
	profile_match_functions(p);
	fill(p, table, s->attribution != TO_ENCLOSING);
	return 0;
}
