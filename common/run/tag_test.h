/* Tests on the tags of runs and samples, as --where gives them: lod<=8, stage=mesh, phase!=init. */
#pragma once

#include "common/log/run.h"

enum { TEST_LESS = 1, TEST_EQUAL = 2, TEST_GREATER = 4 };

struct tag_test {
	const char *text; /* as typed */
	char *key, *value;
	unsigned accepted; /* which outcomes pass; none if the text is a bare key */
	bool is_number, is_glob;
	struct number number;
};

/* All zeros has no tests. */
struct tag_tests {
	struct tag_test *items;
	size_t count, capacity;
};

/* The text must outlive the tests. `what` names the option in the error. */
int tag_tests_add(struct tag_tests *tests, const char *what, const char *text, struct error *err);
/* Adds a test that only names a tag. */
void tag_tests_add_key(struct tag_tests *tests, const char *key);
void tag_tests_free(struct tag_tests *tests);

/* Two numbers compare as numbers, and a glob equals what it matches. A missing value (NULL) passes
 * only != . */
bool tag_test_passes(const struct tag_test *test, const char *value);
bool tag_test_passes_run(const struct tag_test *test, const struct log_run *run);
/* NULL if the sample has no such tag. */
const char *sample_tag_value(const struct sample *sample, const char *key);
