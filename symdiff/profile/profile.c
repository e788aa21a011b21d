#include "symdiff/profile/profile.h"

void profile_free(struct profile *p)
{
	for (int side = 0; side < SIDE_COUNT; side++) {
		free(p->sides[side].site_weights);
		free(p->sides[side].spans);
		free(p->sides[side].module_paths);
		free(p->sides[side].frames.items);
	}
	free(p->modules.items);
	free(p->sites.items);
	free(p->folded_weights.items);
	free(p->functions.items);
	names_clear(&p->module_keys);
	names_clear(&p->site_keys);
	names_clear(&p->stacks);
	names_clear(&p->strings);
	event_choice_free(&p->event);
	run_list_free(&p->list);
}
