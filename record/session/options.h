/* The options that gpurec and gpubench share. */
#pragma once

#include "common/cli/cli.h"
#include "record/source/core/source_set.h"

#define MIN_INTERVAL_NS (100 * NS_PER_US)

/* The keys of those with no letter. The letters are e, I, d, F, g, K and o. */
enum { KEY_SCAN = CLI_LONG_ONLY, KEY_TAG, KEY_ROOT, KEY_NVTX, KEY_FIRST_FREE };

/* All zeros records nothing, with no target. */
struct record_options {
	ARRAY(char *) requests;
	ARRAY(struct user_tag) tags;
	int64_t interval_ns; /* 0 for the default */
	int64_t duration_ns; /* 0 for no limit */
	int64_t sample_hz;
	bool call_graphs, scan, all_cpus, kernels, nvtx;
	const char *root, *output;
	enum target target;
	pid_t pid;	  /* of TARGET_PID */
	int64_t ready_fd; /* 0, or where that process is told how to send labels */
};

int record_options_take(struct record_options *o, int key, const char *argument, struct error *err);
/* Checks the options that depend on one another. */
int record_options_check(const struct record_options *o, struct error *err);
void record_options_free(struct record_options *o);
