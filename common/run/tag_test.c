#include "common/run/tag_test.h"

#include "common/base/strings.h"
#include "common/cli/selection.h"

#define TEST_UNEQUAL (TEST_LESS | TEST_GREATER)

/* The longer ones first. */
static const struct {
	const char *text;
	unsigned accepted;
} operators[] = {
	{ "<=", TEST_LESS | TEST_EQUAL },
	{ ">=", TEST_GREATER | TEST_EQUAL },
	{ "!=", TEST_UNEQUAL },
	{ "==", TEST_EQUAL },
	{ "=", TEST_EQUAL },
	{ "<", TEST_LESS },
	{ ">", TEST_GREATER },
};

int tag_tests_add(struct tag_tests *tests, const char *what, const char *text, struct error *err)
{
	const char *sign = text + strcspn(text, "<>!=");

	for (size_t i = 0; i < COUNT_OF(operators) && sign > text; i++) {
		size_t size = strlen(operators[i].text);

		if (strncmp(sign, operators[i].text, size) != 0)
			continue;
		/* A slip such as =< must not become a test for the text "<8". */
		if (sign[size] && strchr("<>=", sign[size]))
			break;

		struct tag_test *test = ARRAY_ADD(*tests);
		test->text = text;
		test->key = copy_trimmed(text, sign);
		test->value = copy_trimmed(sign + size, sign + strlen(sign));
		test->accepted = operators[i].accepted;
		test->is_glob = pattern_is_glob(test->value);
		test->is_number = number_parse(test->value, &test->number);
		if (test->is_number || test->accepted == TEST_EQUAL ||
		    test->accepted == TEST_UNEQUAL)
			return 0;
		return error_set(err, STATUS_USAGE, "%s '%s': %s needs a number, and '%s' is none",
				 what, text, operators[i].text, test->value);
	}
	return error_set(err, STATUS_USAGE,
			 "%s '%s' is not a test; write a tag, one of = != < <= > >=, and a value, "
			 "in quotes for the shell: 'lod<=8'",
			 what, text);
}

void tag_tests_add_key(struct tag_tests *tests, const char *key)
{
	*ARRAY_ADD(*tests) = (struct tag_test){ .text = key, .key = xstrdup(key) };
}

void tag_tests_free(struct tag_tests *tests)
{
	for (size_t i = 0; i < tests->count; i++) {
		free(tests->items[i].key);
		free(tests->items[i].value);
	}
	free(tests->items);
	*tests = (struct tag_tests){ 0 };
}

bool tag_test_passes(const struct tag_test *test, const char *value)
{
	struct number number;

	if (value &&
	    (!strcmp(value, test->value) || (test->is_glob && pattern_matches(test->value, value))))
		return test->accepted & TEST_EQUAL;
	if (!value || !test->is_number || !number_parse(value, &number))
		return test->accepted == TEST_UNEQUAL;

	double excess = number_difference(number, test->number);
	return test->accepted & (excess < 0 ? TEST_LESS : excess > 0 ? TEST_GREATER : TEST_EQUAL);
}

bool tag_test_passes_run(const struct tag_test *test, const struct log_run *run)
{
	const char *value = run_tag(run, test->key);
	struct tag_test own = *test;

	/* Runs are often tagged with versions, and version 1.10 is not version 1.1. */
	if ((test->accepted == TEST_EQUAL || test->accepted == TEST_UNEQUAL) && value &&
	    strchr(value, '.') && strchr(test->value, '.'))
		own.is_number = false;
	return tag_test_passes(&own, value);
}

const char *sample_tag_value(const struct sample *sample, const char *key)
{
	for (size_t i = 0; i < sample->tag_count; i++)
		if (*sample->tags[i].key == *key && !strcmp(sample->tags[i].key, key))
			return sample->tags[i].value;
	return NULL;
}
