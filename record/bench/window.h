/* --lead-in, --ready, --driver and -d: a run that measures a window in a program's life. */
#pragma once

#include "record/bench/bench.h"

/* Releases the program, records its window, and ends it. Sets only wall_ns in the outcome. */
int window_record(struct bench *b, struct trial *t, const char *command, struct error *err);
void window_put_results(struct bench *b, const struct trial *t);
void window_warn_of_keys(const struct bench *b);
