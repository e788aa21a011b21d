/*
 * Each kernel's launches and times, over a run and over its phases and ranges. Give it every event;
 * at LOG_RUN_END take the rows.
 */
#pragma once

#include "analyze/summary/rows.h"
#include "common/run/calls.h"

/* A run's kernels, counted once for each device and for each phase or range that has them. */
#define KERNEL_FIGURES_MAX 1000000

/* Set the first three members and zero the rest. */
struct kernel_figures {
	struct selection *phases; /* with no patterns, only the whole run has figures */
	bool fold_numbers;
	bool joins_devices; /* a kernel has one row for all devices */

	const struct log_run *run;
	struct visits visits;
	struct calls calls;
	struct names phase_names, scope_keys, tally_keys;
	ARRAY(struct kernel_scope)
	scopes; /* PHASE_ALL, PHASE_START, then the others as they start */
	ARRAY(struct kernel_tally) tallies;
	ARRAY(uint32_t)
	last_by_name; /* 1 + the tally of the whole run that a name had last, or 0 */
	uint64_t launches;
	struct launch_losses losses;
	bool labels_were_lost, is_over_limit;
};

void kernel_figures_take(struct kernel_figures *k, const struct log_event *event);
/* Adds ROW_OF_KERNEL rows for the scopes that `phases` selects. */
void kernel_figures_rows(struct kernel_figures *k, struct rows *rows);
void kernel_figures_free(struct kernel_figures *k);

/* Puts each scope's kernels in order, largest total first. */
void sort_kernel_rows(struct rows *rows);
