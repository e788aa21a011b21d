/* --run and --where: which runs are wanted. */
#pragma once

#include "common/base/intern.h"
#include "common/run/tag_test.h"

struct run_span {
	int64_t first, last;
};

/* All zeros wants every run. */
struct run_filter {
	ARRAY(struct run_span) runs;
	struct tag_tests tests;
	int runs_seen;
	bool tags_matched;
	struct names tags_seen; /* as KEY=VALUE */
};

int run_filter_add_runs(struct run_filter *c, const char *list, struct error *err);

void run_filter_free(struct run_filter *c);

/* These also note what they see, for run_filter_check(). */
bool run_filter_takes_number(struct run_filter *c, int number);
bool run_filter_takes_tags(struct run_filter *c, const struct log_run *run);
/* After the last run: fails, saying what there is, if what was asked for is not there. */
int run_filter_check(const struct run_filter *c, struct error *err);
