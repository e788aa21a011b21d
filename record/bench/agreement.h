/* Checks that the variants did the same work: --same-output, --same-check and --report. */
#pragma once

#include "record/bench/bench.h"

/* Reads the report of the run that has just ended, and holds its output against the reference. */
int agreement_check_run(struct bench *b, const struct cell *cell, struct error *err);
/* Fails if the two differ, showing where. */
int agreement_check_outputs(const char *option, const struct cell *first_cell,
			    const struct capture *first, const struct cell *cell,
			    const struct capture *output, struct error *err);
void agreement_forget(struct reference *reference);
