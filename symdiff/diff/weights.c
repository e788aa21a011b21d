#include "symdiff/diff/weights.h"

#include <stdlib.h>

uint32_t weight_table_group(struct weight_table *t, struct weight_group group)
{
	size_t index = names_add_bytes(&t->group_keys, &group, sizeof(group));

	if (index == t->groups.count)
		*ARRAY_ADD(t->groups) = group;
	return (uint32_t)index;
}

void weight_table_free(struct weight_table *t)
{
	for (size_t i = 0; i < t->runs.count; i++)
		free(t->runs.items[i].cells.items);
	free(t->runs.items);
	free(t->groups.items);
	free(t->functions.items);
	names_clear(&t->group_keys);
	names_clear(&t->stacks);
}
