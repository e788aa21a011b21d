/* The shell commands that run around the measured ones. */
#pragma once

#include "record/bench/bench.h"

/* These do nothing for a hook that was not given. */
int hook_run(struct bench *b, const struct matrix_cell *cell, enum hook hook, struct error *err);
/* Once for each different command among a workload's variants. */
int hook_run_for_workload(struct bench *b, size_t workload_index, enum hook hook,
			  struct error *err);
int hook_run_checks(struct bench *b, size_t workload_index, struct error *err);
