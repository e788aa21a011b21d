/* The result: a row for each function, under each value of --by. */
#pragma once

#include "common/output/out.h"
#include "common/stats/verdict.h"
#include "symdiff/diff/weights.h"

struct diff_group {
	const char *value, *workload; /* as in struct weight_group */
	double weights[SIDE_COUNT];
	size_t runs[SIDE_COUNT];
	struct run_endings endings[SIDE_COUNT];
	size_t *partners; /* see struct census */
	size_t rank;	  /* in the order in which they are shown */
};

struct diff_row {
	const struct diff_group *group;
	const struct function *function;
	double weights[SIDE_COUNT], shares_pct[SIDE_COUNT], per_run[SIDE_COUNT];
	double counts[SIDE_COUNT]; /* of launches, in all runs */
	bool is_total;
	struct change change; /* of the weight per run, in percent */
	bool has_verdict;     /* too few runs give none, and so do runs that failed on one side */
	enum verdict verdict;
};

struct diff {
	const struct weight_table *table;
	const struct diff_settings *settings;
	struct diff_group *groups;   /* numbered as the table's; some may have no weight */
	ARRAY(struct diff_row) rows; /* by group, and then in the order asked for */
};

void diff_compute(struct diff *d, const struct weight_table *p, const struct diff_settings *s);
void diff_free(struct diff *d);

static inline bool diff_is_of_kernels(const struct diff *d)
{
	return d->table->weighed == WEIGHED_LAUNCHES;
}

static inline bool diff_group_ended_alike(const struct diff_group *group)
{
	return run_endings_alike(&group->endings[SIDE_BASE], &group->endings[SIDE_HEAD]);
}

/* The mean number in a run; NAN for a side with no runs. */
static inline double diff_row_launches(const struct diff_row *row, enum side side)
{
	return row->counts[side] / (double)row->group->runs[side];
}

/* The mean time of a launch; NAN for a side with none. */
static inline double diff_row_each(const struct diff_row *row, enum side side)
{
	return row->weights[side] / row->counts[side];
}

static inline bool diff_row_is_change(const struct diff_row *row)
{
	return row->verdict == VERDICT_HIGHER || row->verdict == VERDICT_LOWER;
}

/* Whether --top lets the row through. Totals and real changes always pass. */
bool diff_shows_row(const struct diff *d, size_t index);

/* What tells the groups apart: the tag of --by, else "workload", or NULL for one group. */
static inline const char *diff_group_key(const struct diff *d)
{
	return d->settings->by		       ? d->settings->by
	       : d->table->separates_workloads ? TAG_WORKLOAD
					       : NULL;
}

static inline const char *diff_group_name(const struct diff *d, const struct diff_group *group)
{
	return d->settings->by ? group->value : group->workload;
}
