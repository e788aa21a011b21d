/* Both sides' stacks as one tree of calls, for the flame graph. */
#pragma once

#include "symdiff/diff/diff.h"

struct call {
	uint32_t parent, depth; /* the root is call 0, and its own parent */
	const char *name;
	const struct function *function;	   /* NULL for the root, and for a value of --by */
	const struct diff_row *row;		   /* may be NULL */
	size_t rank;				   /* of its group */
	double own[SIDE_COUNT], total[SIDE_COUNT]; /* weights per run */
	/*
	 * Each call's own part is as wide as on its heavier side, so that what vanished shows too.
	 */
	double start, width;
};

/* Parents come before their children. free(items) releases it. */
struct call_tree {
	struct call *items;
	size_t count, capacity;
};

/* Children lie side by side on their parent, in the order of their names. */
struct call_tree call_tree_build(const struct diff *d);
