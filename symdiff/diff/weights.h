/*
 * The table that gpusymdiff judges: each run's weights, by name. symdiff/profile/
 * fills it from samples, and symdiff/kernels/ from launches, where a "function" is a kernel.
 */
#pragma once

#include "common/base/intern.h"
#include "common/run/replicates.h"
#include "symdiff/diff/settings.h"

enum weighed { WEIGHED_SAMPLES, WEIGHED_LAUNCHES, WEIGHED_KINDS };

static const struct {
	const char *many, *row;
} weighed_names[] = { { "samples", "function" }, { "launches", "kernel" } };

/* The same on both sides. `file` and `module` may be "". */
struct function {
	const char *name, *file, *module;
	bool is_kernel; /* and not the total, or a range or operator that leads to one */
};

#define FUNCTION_TOTAL 0 /* in a table of launches, the number of the row (total) */

/* Weights are compared within a group. Its texts are "" where they do not apply. */
struct weight_group {
	const char *value; /* of the tag that --by names */
	const char *workload;
};

struct weight_cell {
	uint32_t stack, group;
	double weight, count; /* of samples or launches */
	bool is_copy;	      /* the weight is in another group too, and counts in the run there */
};

/* One replicate. It counts, as zero if need be, in every group of its workload and value. */
struct weight_run {
	enum side side;
	const char *value; /* NULL unless --by names a tag of runs */
	const char *workload;
	struct run_identity id;
	ARRAY(struct weight_cell) cells;
};

struct side_totals {
	const char *name;
	size_t runs;
	double weight, unfiltered_weight, unresolved_weight;
	double uncalled_weight; /* with --per: of launches that lack a call, where others have one
				 */
	uint64_t lost;		/* samples or launches */
	uint64_t visits, idle_visits; /* to the range of --per; the idle ones launched nothing */
};

/* All zeros is empty. The filler keeps its strings in place for as long as the table is used. */
struct weight_table {
	enum weighed weighed;
	ARRAY(struct function) functions;
	struct names stacks; /* arrays of uint32_t that index `functions`, innermost first */
	struct names group_keys;
	ARRAY(struct weight_group) groups;
	ARRAY(struct weight_run) runs;
	struct side_totals sides[SIDE_COUNT];
	bool has_one_side;	  /* there is only the base, which is ranked */
	bool separates_workloads; /* a side has several, so each is compared alone */
	const char *event;	  /* what was counted; may be NULL */
	double sample_weight;	  /* the mean */
};

/* Gives the group's number. Equal texts must have one address. */
uint32_t weight_table_group(struct weight_table *t, struct weight_group group);
void weight_table_free(struct weight_table *t);

static inline const uint32_t *stack_items(const struct names *stacks, uint32_t stack, size_t *count)
{
	*count = stacks->items[stack].size / sizeof(uint32_t);
	return (const uint32_t *)stacks->items[stack].text;
}
