#include "symdiff/diff/profile.h"

const char *const attribution_names[] = { "innermost", "enclosing", "inclusive", NULL };

const char *profile_string(struct profile *p, const char *text)
{
	size_t index = names_add(&p->strings, text);

	return p->strings.items[index].text;
}

void profile_stack_functions(const struct profile *p, enum side side, uint32_t stack,
			     bool with_inlined, struct function_list *functions)
{
	const struct side_profile *s = &p->sides[side];
	const struct named_frame *frame = NULL;
	size_t count;
	const uint32_t *sites = profile_stack_sites(p, stack, &count);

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

void replicate_free(struct replicate *run)
{
	free(run->variant);
	free(run->workload);
	free(run->exit_status);
	free(run->cells.items);
	free(run->modules.items);
}

void profile_free(struct profile *p)
{
	for (size_t i = 0; i < p->runs.count; i++)
		replicate_free(&p->runs.items[i]);
	for (int side = 0; side < SIDE_COUNT; side++) {
		free(p->sides[side].site_weights);
		free(p->sides[side].spans);
		free(p->sides[side].module_paths);
		free(p->sides[side].frames.items);
	}
	free(p->runs.items);
	free(p->modules.items);
	free(p->sites.items);
	free(p->folded_weights.items);
	free(p->functions.items);
	names_clear(&p->module_keys);
	names_clear(&p->site_keys);
	names_clear(&p->stacks);
	names_clear(&p->groups);
	names_clear(&p->tag_keys);
	names_clear(&p->strings);
	event_choice_free(&p->event);
}
