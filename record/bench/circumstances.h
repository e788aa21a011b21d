/* What a reader needs to judge or repeat a benchmark: its arguments, its files and the machine. */
#pragma once

#include "record/bench/options.h"

struct circumstances;

struct circumstances *circumstances_open(const struct bench_options *o);
/* Accepts NULL. */
void circumstances_close(struct circumstances *c);
/* Where execvp() would find a program, or NULL. The caller frees it. */
char *circumstances_find_program(const char *name);
/* Hashes the files that are new or have changed. Call it before a run; program_path may be NULL. */
int circumstances_hash(struct circumstances *c, const char *program_path, struct error *err);
/* At that run's end. */
void circumstances_put(struct circumstances *c, const char *program_path, struct log_writer *log);
