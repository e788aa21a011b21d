/* --average: each row's mean over the runs of a variant and workload. */
#pragma once

#include "analyze/summary/rows.h"
#include "common/run/replicates.h"

struct row_sums {
	double sums[ROW_FIGURES];
	size_t counts[ROW_FIGURES];
	size_t runs, scope, whole;
};

struct run_group {
	struct run_identity first;
	const char *workload; /* set by run_groups_sort(); NULL if there is none */
	size_t runs;
	struct rows rows;
	struct names row_keys, scopes, wholes;
	ARRAY(struct row_sums) sums;		  /* beside the rows */
	ARRAY(size_t) whole_runs, whole_last_run; /* beside wholes */
};

/* All zeros is empty. Groups are in the order of their first runs. */
struct run_groups {
	struct run_group *items;
	size_t count, capacity;
	struct run_set set;
};

void run_groups_add(struct run_groups *groups, const struct log_run *run, const struct rows *rows);
/*
 * After the last run: gpubench shuffles its variants, and this puts them back as they were given.
 */
void run_groups_sort(struct run_groups *groups);
/* Adds the group's means to `means`. */
void run_group_means(const struct run_group *group, struct rows *means);
void run_groups_free(struct run_groups *groups);
