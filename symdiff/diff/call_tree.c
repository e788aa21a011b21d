#include "symdiff/diff/call_tree.h"

#include <math.h>

struct tree_builder {
	const struct diff *diff;
	struct call_tree tree;
	struct names call_keys, row_keys;
};

/* With no function, the group's total. NULL if there is no such row. */
static const struct diff_row *row_of(const struct tree_builder *b, const struct diff_group *group,
				     const struct function *function)
{
	if (!function && diff_is_of_kernels(b->diff))
		function = &b->diff->table->functions.items[FUNCTION_TOTAL];

	uintptr_t key[] = { (uintptr_t)group, (uintptr_t)function };
	size_t row = names_find_bytes(&b->row_keys, key, sizeof(key));
	return row == NAMES_NONE ? NULL : &b->diff->rows.items[row];
}

static uint32_t child_of(struct tree_builder *b, uint32_t parent, const struct diff_group *group,
			 const struct function *function)
{
	uintptr_t key[] = { (uintptr_t)group, (uintptr_t)function, parent };
	size_t index = 1 + names_add_bytes(&b->call_keys, key, sizeof(key));

	if (index < b->tree.count)
		return (uint32_t)index;

	struct call call = { .parent = parent,
			     .depth = b->tree.items[parent].depth + 1,
			     .name = function ? function->name : diff_group_name(b->diff, group),
			     .function = function,
			     .row = row_of(b, group, function),
			     .rank = group->rank };
	*ARRAY_ADD(b->tree) = call;
	return (uint32_t)index;
}

static void add_cell(struct tree_builder *b, enum side side, const struct weight_cell *cell)
{
	const struct weight_table *p = b->diff->table;
	const struct diff_group *group = &b->diff->groups[cell->group];
	uint32_t call = diff_group_key(b->diff) ? child_of(b, 0, group, NULL) : 0;
	size_t count;
	const uint32_t *functions = stack_items(&p->stacks, cell->stack, &count);

	for (size_t i = count; i--;) {
		const struct function *function = &p->functions.items[functions[i]];

		/* Consecutive frames of one pseudo-function, such as [kernel], are drawn as one. */
		if (*function->name != '[' || function != b->tree.items[call].function)
			call = child_of(b, call, group, function);
	}
	b->tree.items[call].own[side] += cell->weight / (double)group->runs[side];
	/* A launch is drawn in each of its ranges, and must count once in the whole. */
	if (cell->is_copy)
		b->tree.items->total[side] -= cell->weight / (double)group->runs[side];
}

static void add_up(struct call_tree *tree)
{
	for (size_t i = tree->count; i--;) {
		struct call *call = &tree->items[i], *parent = &tree->items[call->parent];

		call->width += fmax(call->own[SIDE_BASE], call->own[SIDE_HEAD]);
		for (int side = 0; side < SIDE_COUNT; side++) {
			call->total[side] += call->own[side];
			parent->total[side] += i ? call->total[side] : 0;
		}
		parent->width += i ? call->width : 0;
	}
}

static int compare_calls(const void *left, const void *right)
{
	const struct call *a = *(struct call *const *)left, *b = *(struct call *const *)right;

	if (a->parent != b->parent)
		return a->parent < b->parent ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;

	int by_name = strcmp(a->name, b->name);
	return by_name ? by_name : COMPARE(a, b);
}

static void lay_out(struct call_tree *tree)
{
	size_t count = tree->count - 1;
	AUTO_FREE struct call **sorted = xcalloc(count, sizeof(struct call *));

	for (size_t i = 0; i < count; i++)
		sorted[i] = &tree->items[i + 1];
	qsort(sorted, count, sizeof(struct call *), compare_calls);
	for (size_t i = 0; i < count; i++) {
		const struct call *before =
			i && sorted[i - 1]->parent == sorted[i]->parent ? sorted[i - 1] : NULL;

		sorted[i]->start = before ? before->start + before->width
					  : tree->items[sorted[i]->parent].start;
	}
}

struct call_tree call_tree_build(const struct diff *d)
{
	struct tree_builder b = { .diff = d };

	for (size_t i = 0; i < d->rows.count; i++) {
		uintptr_t key[] = { (uintptr_t)d->rows.items[i].group,
				    (uintptr_t)d->rows.items[i].function };

		names_add_bytes(&b.row_keys, key, sizeof(key));
	}
	*ARRAY_ADD(b.tree) =
		(struct call){ .name = "all",
			       .row = diff_group_key(d) ? NULL : row_of(&b, d->groups, NULL) };
	for (size_t i = 0; i < d->table->runs.count; i++) {
		const struct weight_run *run = &d->table->runs.items[i];

		for (size_t k = 0; k < run->cells.count; k++)
			add_cell(&b, run->side, &run->cells.items[k]);
	}
	add_up(&b.tree);
	lay_out(&b.tree);
	names_clear(&b.call_keys);
	names_clear(&b.row_keys);
	return b.tree;
}
