/* What a reader needs to judge or repeat a benchmark: its arguments, its files and the machine. */
#pragma once

#include "record/bench/options.h"

struct bench_provenance;

struct bench_provenance *bench_provenance_open(const struct bench_options *o);
/* Accepts NULL. */
void bench_provenance_close(struct bench_provenance *c);
/* Where execvp() would find a program, or NULL. The caller frees it. */
char *bench_provenance_find_program(const char *name);
/* Hashes the files that are new or have changed. Call it before a run; program_path may be NULL. */
int bench_provenance_hash(struct bench_provenance *c, const char *program_path, struct error *err);
/* Call it at that run's end. */
void bench_provenance_put(struct bench_provenance *c, const char *program_path,
			  struct log_writer *log);
