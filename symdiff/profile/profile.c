#include "symdiff/profile/profile.h"

void replicate_free(struct replicate *run)
{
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
	run_set_free(&p->set);
}
