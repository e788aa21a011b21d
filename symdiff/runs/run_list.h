/*
 * The runs that gpusymdiff reads, each with its weights added up by stack and by the value of --by.
 * Samples and launches are both gathered in one of these, so runs are chosen alike for both.
 */
#pragma once

#include "common/log/event.h"
#include "common/run/replicates.h"
#include "symdiff/diff/weights.h"

#define NO_GROUP UINT32_MAX

struct replicate {
	int number;
	struct run_identity id;
	const char *workload; /* "" unless workloads are compared apart */
	uint32_t group;	      /* if --by names a tag of the run itself; else NO_GROUP */
	uint32_t unmet_tests; /* a bit for each test whose tag it lacks, and that then fails */
	const char *flaw;     /* why it is no replicate of whole runs; else NULL */
	bool is_left_out, is_folded;
	enum side side;
	unsigned repeats; /* further runs of its round that were averaged into it */
	ARRAY(struct weight_cell)
	cells; /* their stacks are the gatherer's, their groups the list's */
	ARRAY(uint32_t) modules;
	double weight, count, unfiltered_weight, uncalled_weight;
	uint64_t lost, visits, idle_visits;
};

/* A run's own tags may come after its samples, so what depends on them waits for its end. */
struct cell_key {
	uint32_t stack, group;
	uint32_t open_tests; /* a bit for each test whose tag the sample or launch lacks */
	uint32_t is_copy;    /* the weight is in another group too, and counts in the run there */
};

struct cell_sum {
	double weight, count;
};

/* Set the first two members and zero the rest. */
struct run_list {
	const struct diff_settings *settings;
	enum weighed weighed;

	ARRAY(struct replicate) runs;
	struct run_set set;
	struct names groups;	/* the values of --by */
	struct names tag_keys;	/* of the runs, and of what they hold */
	uint32_t tests_on_runs; /* a bit for each test whose tag some run has */
	struct names cell_keys; /* of the run being read */
	ARRAY(struct cell_sum) sums;

	/* Set by run_list_choose_sides(). */
	struct side_totals totals[SIDE_COUNT];
	bool separates_workloads, has_one_side;
};

#define FOR_EACH_RUN(run, list) \
	for (struct replicate * (run) = (list)->runs.items; (run) != run_list_end(list); (run)++)

static inline struct replicate *run_list_end(const struct run_list *l)
{
	return l->runs.count ? l->runs.items + l->runs.count : l->runs.items;
}

/* The run being read. */
static inline struct replicate *run_list_last(const struct run_list *l)
{
	return &l->runs.items[l->runs.count - 1];
}

void run_list_begin_run(struct run_list *l, const struct log_run *run);
void run_list_add(struct run_list *l, struct cell_key key, struct cell_sum sum);
/* `operand` is as from input_index(). */
void run_list_end_run(struct run_list *l, const struct log_run *run, size_t operand);
void run_list_note_tag(struct run_list *l, const char *key);
/* Forgets the weights so far, and keeps the runs. */
void run_list_forget_weights(struct run_list *l);

/* Of all runs, before --where. */
double run_list_weight(const struct run_list *l);
/* A tag of --where or --by that nothing has, or NULL. */
const char *run_list_unknown_tag(const struct run_list *l);

void replicate_divide(struct replicate *run, double divisor);
void run_list_drop_left_out(struct run_list *l);
/* Moves the runs to the table. `restack` gives the table's number for a cell's stack. */
void run_list_fill_table(struct run_list *l, struct weight_table *t,
			 uint32_t (*restack)(void *context, enum side side, uint32_t stack),
			 void *context);
void run_list_free(struct run_list *l);
