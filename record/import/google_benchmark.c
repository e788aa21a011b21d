/* Google Benchmark's JSON: a run for each repetition, whose workload is the benchmark's name. */

#include "common/base/intern.h"
#include "common/base/strings.h"
#include "record/import/json.h"

struct benchmark_file {
	struct import *im;
	json_t *context;
	struct names names;
	size_t aggregates, failures;
	const char *first_failure;
};

static const char *text_member(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static bool has_name(const struct benchmark_file *f, const char *stem, const char *ending)
{
	AUTO_FREE char *name = xasprintf("%s%s", stem, ending);

	return names_find(&f->names, name) != NAMES_NONE;
}

/* Old files have no run_type, so only the nearby rows tell BM_copy_mean from BM_running_mean. */
static bool is_aggregate(const struct benchmark_file *f, const json_t *row, const char *name)
{
	static const char *const endings[] = { "_mean", "_median", "_stddev", "_cv",
					       "_min",	"_max",	   NULL };
	const char *type = text_member(row, "run_type"), *ending = strrchr(name, '_');

	if (type)
		return !strcmp(type, "aggregate");
	if (json_object_get(row, "aggregate_name") || !ending)
		return json_object_get(row, "aggregate_name");
	if (!strcmp(ending, "_BigO") || !strcmp(ending, "_RMS"))
		return true;
	if (!is_one_of(ending, endings) || has_name(f, name, "_mean"))
		return false;

	AUTO_FREE char *stem = xstrndup(name, (size_t)(ending - name));

	return has_name(f, stem, "_mean") &&
	       (has_name(f, stem, "") || has_name(f, stem, "_stddev"));
}

static int put_time(struct benchmark_file *f, const json_t *row, const char *key,
		    const char *result, struct error *err)
{
	static const char *const units[] = { "s", "ms", "us", "ns" };
	const char *unit = text_member(row, "time_unit");
	struct number value;

	if (!import_json_number(json_object_get(row, key), &value))
		return 0;
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (!strcmp(unit ? unit : "ns", units[i])) {
			value.exp = (int16_t)(value.exp - 3 * (int)i);
			log_set_result(f->im->log, result, "s", value);
			return 0;
		}
	}
	return import_fail(f->im, 0, err, "%s: the time_unit '%s' is none of s, ms, us and ns",
			   text_member(row, "name"), unit);
}

static void put_counters(struct benchmark_file *f, json_t *row)
{
	static const char *const settings[] = {
		"family_index", "per_family_instance_index",
		"repetitions",	"repetition_index",
		"threads",	"iterations",
		"real_time",	"cpu_time",
		NULL,
	};
	struct number value;
	const char *key;
	json_t *member;

	json_object_foreach(row, key, member)
	{
		if (!*key || is_one_of(key, settings) || !import_json_number(member, &value))
			continue;

		bool is_taken = !strcmp(key, RESULT_WALL) || !strcmp(key, RESULT_CPU);
		AUTO_FREE char *name = xasprintf("%s%s", is_taken ? "counter." : "", key);

		log_set_result(f->im->log, name,
			       !strcmp(key, "bytes_per_second")	  ? "B/s"
			       : !strcmp(key, "items_per_second") ? "/s"
								  : "",
			       value);
	}
}

static void put_info(struct benchmark_file *f, const json_t *object, const char *member,
		     const char *key)
{
	const char *text = text_member(object, member);

	if (text)
		log_set_info(f->im->log, key, "%s", text);
}

static int put_run(struct benchmark_file *f, json_t *row, const char *name, struct error *err)
{
	import_begin_run(f->im, 0, 0);
	import_set_tag(f->im, TAG_WORKLOAD, name);
	put_info(f, f->context, "executable", INFO_COMMAND);
	put_info(f, f->context, "host_name", INFO_HOST);
	put_info(f, f->context, "date", "date");
	put_info(f, row, "label", "label");
	if (put_time(f, row, "real_time", RESULT_WALL, err) < 0 ||
	    put_time(f, row, "cpu_time", RESULT_CPU, err) < 0)
		return -1;
	put_counters(f, row);
	return import_end_run(f->im, 0, err);
}

static int take_row(struct benchmark_file *f, json_t *row, struct error *err)
{
	const char *name = text_member(row, "name");

	if (!name)
		return import_fail(f->im, 0, err, "one of its benchmarks has no name");
	if (is_aggregate(f, row, name)) {
		f->aggregates++;
		return 0;
	}
	/* Such a row has times of 0, which would pass for a great gain. */
	if (json_is_true(json_object_get(row, "error_occurred")) ||
	    json_is_true(json_object_get(row, "skipped")) ||
	    !(json_is_number(json_object_get(row, "real_time")) ||
	      json_is_number(json_object_get(row, "cpu_time")))) {
		f->first_failure = f->failures++ ? f->first_failure : name;
		return 0;
	}
	return put_run(f, row, name, err);
}

static int take_file(struct import *im, json_t *root, struct error *err)
{
	struct benchmark_file f = { .im = im, .context = json_object_get(root, "context") };
	json_t *rows = json_object_get(root, "benchmarks");
	unsigned runs_before = im->runs;
	int rc = 0;

	for (size_t i = 0; i < json_array_size(rows); i++) {
		const char *name = text_member(json_array_get(rows, i), "name");

		names_add(&f.names, name ? name : "");
	}
	for (size_t i = 0; i < json_array_size(rows) && !rc; i++)
		rc = take_row(&f, json_array_get(rows, i), err);
	names_clear(&f.names);
	if (f.failures)
		import_warn(
			im, 0,
			"left out %zu of its runs, which failed or were skipped; the first is of %s",
			f.failures, f.first_failure);
	if (!rc && f.aggregates && im->runs == runs_before)
		return import_fail(im, 0, err,
				   "it holds only aggregates, and no single runs; benchmark again "
				   "without --benchmark_report_aggregates_only");
	return rc;
}

static int read_google_benchmark(struct import *im, struct error *err)
{
	return import_json_each(im, take_file, err);
}

static bool detect(const struct head *head)
{
	return head_has_json_key(head, "benchmarks") &&
	       (head_has_json_key(head, "real_time") || head_has_json_key(head, "cpu_time") ||
		head_has_json_key(head, "num_cpus"));
}

const struct import_format google_benchmark_format = {
	.name = "google-benchmark",
	.about = "Google Benchmark's JSON",
	.detect = detect,
	.read = read_google_benchmark,
};
