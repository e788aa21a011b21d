/* --run and --where: which runs are wanted. */
#pragma once

#include "common/base/names.h"
#include "common/run/tag_test.h"

struct run_span {
	int64_t first, last;
};

/* All zeros wants every run. */
struct choice {
	ARRAY(struct run_span) runs;
	struct tag_tests tests;
	int runs_seen;
	bool tags_matched;
	struct names tags_seen; /* as KEY=VALUE */
};

int choice_add_runs(struct choice *c, const char *list, struct error *err);

void choice_free(struct choice *c);

/* These also note what they see, for choice_check(). */
bool choice_takes_number(struct choice *c, int number);
bool choice_takes_tags(struct choice *c, const struct log_run *run);
/* After the last run: fails, saying what there is, if what was asked for is not there. */
int choice_check(const struct choice *c, struct error *err);
