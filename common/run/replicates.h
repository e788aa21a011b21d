/*
 * Which runs repeat one another. Runs are replicates if they have the same variant and workload.
 * Each rank of a job counts as a workload of its own, and runs of one round count once.
 */
#pragma once

#include "common/base/intern.h"
#include "common/cli/sides.h"
#include "common/log/run.h"

/* Two sides whose shares of failed runs are further apart than this did not do the same work. */
#define MAX_FAILURE_SHARE_GAP 0.25

/* Variants and workloads are shown by their benchmark's first run, then in gpubench's order. */
struct display_order {
	size_t run;
	int64_t index; /* 0 if the log gives none */
};

/*
 * Its texts belong to the set, so equal ones have one address. They are NULL if the log has none.
 */
struct run_identity {
	size_t operand;
	const char *variant_tag, *workload_tag, *rank, *round, *host, *exit_status;
	const char *origin; /* its imported file or command, which names it if no tag does */
	const char *command;
	struct display_order variant_order, workload_order;
	size_t condition; /* the same for runs whose variant, workload and rank tags are */
	size_t trial;	  /* the same only for runs of one round of one benchmark */
	bool failed;
	bool is_from_cut_file;	  /* so runs that were to follow are missing */
	size_t variant, workload; /* set by run_set_arrange() */
};

/* All zeros is empty. */
struct run_set {
	ARRAY(struct run_identity) runs;
	struct names texts, conditions, trials, benchmarks, ranks;
	ARRAY(size_t) first_runs; /* by benchmark */
	/* Set by run_set_arrange(). */
	struct names variants, workloads;
	bool sides_hold_variants; /* files are compared, so the variants in them count as workloads
				   */
};

/*
 * Call it at the run's end. `operand` is as from input_index(). The result moves at the next call.
 */
const struct run_identity *run_set_add(struct run_set *set, const struct log_run *run,
				       size_t operand);
/*
 * After the last run: its workload tag, with its rank if there are several. "" if it has neither.
 */
const char *run_set_workload_name(struct run_set *set, const struct run_identity *run);
/* Numbers the variants and workloads, in the order in which they are shown. */
void run_set_arrange(struct run_set *set, const struct sides *sides);
void run_set_free(struct run_set *set);

/* How some runs' commands ended. All zeros has none. */
struct run_endings {
	size_t runs, failures;
	const char *status; /* the highest among the failures */
};

void run_endings_add(struct run_endings *e, const struct run_identity *run);
/*
 * A run that fails stops early or takes another path, so two sides compare only if both never
 * failed, or both failed in the same way and about as often.
 */
bool run_endings_alike(const struct run_endings *a, const struct run_endings *b);

/* Does the run's own primary_metric name this result or stream? */
bool run_has_primary(const struct log_run *run, const char *name, const char *alias);
/* Is a stream its primary metric, as when gpubench records a window of a program's life? */
bool run_measures_load(const struct log_run *run);
