/* A benchmark's course: for each workload its setup, calibration, checks, warm-ups and rounds. */
#pragma once

#include "record/bench/bench.h"

/* Set the first three members, and zero the rest. */
int bench_open(struct bench *b, struct error *err);
int bench_run(struct bench *b, struct error *err);
/* As out_close(). The outcome stays readable, and the caller frees `evidence` and the destination's
 * path. */
int bench_close(struct bench *b, int rc, struct error *err);
