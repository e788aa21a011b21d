/* pytest-benchmark's JSON: a run for each round, whose workload is the test's full name. */
#include "record/import/json.h"

#define ONLY_MEDIANS                                                                                \
	"pytest-benchmark saved no single rounds, so each test counts as one run, its median; for " \
	"a verdict, use --benchmark-json or --benchmark-save-data"

static int put_run(struct import *im, const json_t *root, const char *name, const json_t *seconds,
		   bool is_median, struct error *err)
{
	const char *host = import_json_text(json_object_get(root, "machine_info"), "node");
	struct number wall;

	if (!import_json_number(seconds, &wall))
		return import_fail(im, 0, err, "'%s' has no time in seconds", name);
	import_begin_run(im, 0, 0);
	import_set_tag(im, TAG_WORKLOAD, name);
	if (host)
		log_set_info(im->log, INFO_HOST, "%s", host);
	if (is_median)
		log_set_info(im->log, INFO_IMPORT_SUMMARY, ONLY_MEDIANS);
	import_json_mark_if_cut(im, root);
	log_set_result(im->log, RESULT_WALL, "s", wall);
	return import_end_run(im, 0, err);
}

/* A round may call the function many times, but its time is already that of one call. */
static int take_test(struct import *im, const json_t *root, const json_t *test, struct names *names,
		     struct error *err)
{
	const char *name = import_json_text(test, "fullname") ?: import_json_text(test, "name");
	const json_t *stats = json_object_get(test, "stats"),
		     *rounds = json_object_get(stats, "data");

	if (!name)
		return import_fail(im, 0, err, "one of its benchmarks has no name");
	name = import_add_unique(names, name);
	if (!json_array_size(rounds))
		return put_run(im, root, name, json_object_get(stats, "median"), true, err);
	for (size_t i = 0; i < json_array_size(rounds); i++)
		if (put_run(im, root, name, json_array_get(rounds, i), false, err) < 0)
			return -1;
	return 0;
}

static int take_file(struct import *im, json_t *root, struct error *err)
{
	const json_t *tests = json_object_get(root, "benchmarks");
	struct names names = { 0 };
	int rc = 0;

	for (size_t i = 0; i < json_array_size(tests) && !rc; i++)
		rc = take_test(im, root, json_array_get(tests, i), &names, err);
	names_clear(&names);
	return rc;
}

static int read_pytest_benchmark(struct import *im, struct error *err)
{
	return import_json_each(im, take_file, err);
}

/* The CPU's flags, a line each, may fill the head before the first benchmark. */
static bool detect(const struct head *head)
{
	return (head_has_json_key(head, "machine_info") &&
		head_has_json_key(head, "python_implementation")) ||
	       (head_has_json_key(head, "benchmarks") && head_has_json_key(head, "fullname"));
}

const struct import_format pytest_benchmark_format = {
	.name = "pytest-benchmark",
	.about = "pytest-benchmark's JSON",
	.detect = detect,
	.read = read_pytest_benchmark,
};
