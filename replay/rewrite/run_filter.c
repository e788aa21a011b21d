#include "replay/rewrite/run_filter.h"

#include <limits.h>

#include "common/cli/cli.h"
#include "common/cli/selection.h"

#define MAX_TAGS_LISTED 200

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

int run_filter_add_runs(struct run_filter *c, const char *list, struct error *err)
{
	char *copy = xstrdup(list), *rest = copy;
	int rc = 0;

	while (rest && !rc)
		rc = parse_span(strsep(&rest, ","), ARRAY_ADD(c->runs), err);
	free(copy);
	return rc;
}

void run_filter_free(struct run_filter *c)
{
	tag_tests_free(&c->tests);
	free(c->runs.items);
	names_clear(&c->tags_seen);
}

bool run_filter_takes_number(struct run_filter *c, int number)
{
	c->runs_seen = number;
	for (size_t i = 0; i < c->runs.count; i++)
		if (number >= c->runs.items[i].first && number <= c->runs.items[i].last)
			return true;
	return !c->runs.count;
}

static void note_tags(struct run_filter *c, const struct log_run *run)
{
	for (size_t i = 0; i < run->attributes.count && c->tags_seen.count < MAX_TAGS_LISTED; i++) {
		const struct attribute *a = &run->attributes.items[i];

		if (a->kind != ATTRIBUTE_TAG)
			continue;
		names_addf(&c->tags_seen, "%s=%s", a->key, a->text);
	}
}

bool run_filter_takes_tags(struct run_filter *c, const struct log_run *run)
{
	for (size_t i = 0; i < c->tests.count; i++) {
		if (!tag_test_passes_run(&c->tests.items[i], run)) {
			note_tags(c, run);
			return false;
		}
	}
	c->tags_matched = true;
	return true;
}

int run_filter_check(const struct run_filter *c, struct error *err)
{
	for (size_t i = 0; i < c->runs.count; i++)
		if (c->runs.items[i].first > c->runs_seen)
			return error_set(err, STATUS_FAILED, "there is no run %d; the input has %d",
					 (int)c->runs.items[i].first, c->runs_seen);
	if (!c->tests.count || c->tags_matched)
		return 0;

	AUTO_FREE char *wanted = NULL;
	for (size_t i = 0; i < c->tests.count; i++)
		xappendf(&wanted, "%s%s", i ? " " : "", c->tests.items[i].text);
	return error_no_match(err, "run", wanted, &c->tags_seen);
}
