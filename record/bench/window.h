/* --lead-in, --ready, --driver and -d: a run that measures a window in a program's life. */
#pragma once

#include "record/bench/bench.h"

/*
 * Lets the held program go, records its window, and ends it. Of the outcome it sets only wall_ns.
 */
int window_record(struct bench *b, struct trial *t, const char *command, struct error *err);
void window_put_results(struct bench *b, const struct trial *t);
void window_warn_of_keys(const struct bench *b);
