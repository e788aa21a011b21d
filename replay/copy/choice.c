#include "replay/copy/choice.h"

#include <limits.h>

#include "common/cli/cli.h"
#include "common/cli/selection.h"

#define MOST_TAGS_LISTED 200

static int parse_span(char *text, struct run_span *span, struct error *err)
{
	char *dash = *text ? strchr(text + 1, '-') : NULL;

	if (dash)
		*dash = 0;
	if (cli_parse_int("--run", text, 1, INT_MAX, &span->first, err) < 0)
		return -1;
	span->last = dash ? INT_MAX : span->first;
	return dash && dash[1]
		       ? cli_parse_int("--run", dash + 1, span->first, INT_MAX, &span->last, err)
		       : 0;
}

int choice_add_runs(struct choice *c, const char *list, struct error *err)
{
	char *copy = xstrdup(list), *rest = copy;
	int rc = 0;

	while (rest && !rc)
		rc = parse_span(strsep(&rest, ","), ARRAY_ADD(c->runs), err);
	free(copy);
	return rc;
}

int choice_add_test(struct choice *c, const char *text, struct error *err)
{
	struct tag_test test;

	if (cli_parse_pair("--where", text, &test.key, &test.pattern, err) < 0)
		return -1;
	*ARRAY_ADD(c->tests) = test;
	return 0;
}

void choice_free(struct choice *c)
{
	for (size_t i = 0; i < c->tests.count; i++)
		free(c->tests.items[i].key);
	free(c->tests.items);
	free(c->runs.items);
	names_clear(&c->tags_seen);
}

bool choice_takes_number(struct choice *c, int number)
{
	c->runs_seen = number;
	for (size_t i = 0; i < c->runs.count; i++)
		if (number >= c->runs.items[i].first && number <= c->runs.items[i].last)
			return true;
	return !c->runs.count;
}

static void note_tags(struct choice *c, const struct log_run *run)
{
	for (size_t i = 0; i < run->attributes.count && c->tags_seen.count < MOST_TAGS_LISTED;
	     i++) {
		const struct attribute *a = &run->attributes.items[i];

		if (a->kind != ATTRIBUTE_TAG)
			continue;
		char *pair = xasprintf("%s=%s", a->key, a->text);
		names_add(&c->tags_seen, pair);
		free(pair);
	}
}

bool choice_takes_tags(struct choice *c, const struct log_run *run)
{
	for (size_t i = 0; i < c->tests.count; i++) {
		const struct tag_test *test = &c->tests.items[i];
		const char *value = run_tag(run, test->key);

		if (!value || (*value ? !pattern_matches(test->pattern, value) : *test->pattern)) {
			note_tags(c, run);
			return false;
		}
	}
	c->tags_matched = true;
	return true;
}

int choice_check(const struct choice *c, struct error *err)
{
	for (size_t i = 0; i < c->runs.count; i++)
		if (c->runs.items[i].first > c->runs_seen)
			return error_set(err, STATUS_FAILED, "there is no run %d; the input has %d",
					 (int)c->runs.items[i].first, c->runs_seen);
	if (!c->tests.count || c->tags_matched)
		return 0;

	char *wanted = NULL;
	for (size_t i = 0; i < c->tests.count; i++) {
		char *before = wanted;

		wanted = xasprintf("%s%s%s=%s", i ? before : "", i ? " " : "",
				   c->tests.items[i].key, c->tests.items[i].pattern);
		free(before);
	}
	error_no_match(err, "run", wanted, &c->tags_seen);
	free(wanted);
	return -1;
}
