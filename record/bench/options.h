/* What gpubench was asked to do. */
#pragma once

#include <sched.h>

#include "record/session/options.h"

#define NOT_GIVEN (-1)

struct texts {
	ARRAY(const char *) list;
};

/* -L */
struct parameter {
	const char *name;
	ARRAY(char *) values;
};

enum hook {
	HOOK_SETUP,
	HOOK_CHECK,
	HOOK_PREPARE,
	HOOK_CONCLUDE,
	HOOK_CLEANUP,
	HOOK_READY,
	HOOK_DRIVER,
	HOOK_COUNT
};

struct bench_options {
	struct record_options record;
	char **argv;
	struct texts commands, names, hashed_files;
	struct texts hooks[HOOK_COUNT]; /* none, one for all, or one for each variant */
	ARRAY(struct parameter) parameters;
	int64_t rounds, warmups, seed;
	int64_t target_ns, timeout_ns; /* the second is 0 for no limit */
	int64_t lead_in_ns;
	bool has_window; /* --driver or -d: the programs run on, and only a window is measured */
	const char *input, *cpu_list;
	cpu_set_t cpus;
	bool no_shell, ignore_failure, fail_on_stderr, show_output, save_output;
	bool same_output, same_check, report;
};

/* Takes zeroed options. */
int bench_options_parse(struct bench_options *o, int argc, char **argv, struct error *err);
void bench_options_free(struct bench_options *o);
/* Its option, as in "--setup". */
const char *hook_option(enum hook hook);
