/* Checks that the variants did the same work: --same-output, --same-check and --report. */
#pragma once

#include "record/bench/bench.h"

/* Reads the report of the run that has just ended, and compares its output with the reference. */
int same_output_check_run(struct bench *b, const struct matrix_cell *cell, struct error *err);
/* Fails if the two differ, showing where. */
int same_output_check_outputs(const char *option, const struct matrix_cell *first_cell,
			      const struct capture *first, const struct matrix_cell *cell,
			      const struct capture *output, struct error *err);
void same_output_forget(struct reference *reference);
