/* Google Benchmark's JSON: a run for each repetition, whose workload is the benchmark's name. */

#include "common/base/intern.h"
#include "common/base/strings.h"
#include "record/import/json.h"
#include "record/import/table/heading.h"

/* Nothing stops two benchmarks from having one name. */
struct namesakes {
	ARRAY(double) serials; /* one for each of them */
};

struct benchmark_file {
	struct import *im;
	json_t *root, *context;
	struct names names;
	ARRAY(struct namesakes) namesakes; /* by name */
	size_t aggregates, failures, timed;
	const char *first_failure;
};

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
	const char *type = import_json_text(row, "run_type"), *ending = strrchr(name, '_');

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
	const char *unit = import_json_text(row, "time_unit");
	struct number value;

	if (!import_json_number(json_object_get(row, key), &value))
		return 0;
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (units_agree(unit ? unit : "ns", units[i])) {
			value.exp = (int16_t)(value.exp - 3 * (int)i);
			log_set_result(f->im->log, result, "s", value);
			return 0;
		}
	}
	return import_fail(f->im, 0, err, "%s: the time_unit '%s' is none of s, ms, us and ns",
			   import_json_text(row, "name"), unit);
}

static void put_counters(struct benchmark_file *f, json_t *row)
{
	static const char *const settings[] = {
		"family_index", "per_family_instance_index",
		"repetitions",	"repetition_index",
		"threads",	"iterations",
		"real_time",	"cpu_time",
		"name",		"run_name",
		"label",	NULL,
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
	const char *text = import_json_text(object, member);

	if (text)
		log_set_info(f->im->log, key, "%s", text);
}

/* The first benchmark of a name keeps it, and the next ones are NAME#2 and so on. */
static char *workload_of(const struct benchmark_file *f, const char *name, double serial)
{
	size_t index = names_find(&f->names, name), place = 1;
	const struct namesakes *all =
		index < f->namesakes.count ? &f->namesakes.items[index] : NULL;

	for (size_t i = 0; all && i < all->serials.count; i++)
		place += all->serials.items[i] < serial;
	return place > 1 ? xasprintf("%s#%zu", name, place) : xstrdup(name);
}

static int put_run(struct benchmark_file *f, json_t *row, const char *workload, struct error *err)
{
	import_begin_run(f->im, 0, 0);
	import_set_tag(f->im, TAG_WORKLOAD, workload);
	import_json_mark_if_cut(f->im, f->root);
	put_info(f, f->context, "executable", INFO_COMMAND);
	put_info(f, f->context, "host_name", INFO_HOST);
	put_info(f, f->context, "date", "date");
	put_info(f, row, "label", "label");
	/* Such a row has times of 0, which would pass for a great gain. */
	if (json_is_true(json_object_get(row, "error_occurred"))) {
		log_set_info(f->im->log, INFO_EXIT_STATUS, "error");
		return import_end_run(f->im, 0, err);
	}
	if (put_time(f, row, "real_time", RESULT_WALL, err) < 0 ||
	    put_time(f, row, "cpu_time", RESULT_CPU, err) < 0)
		return -1;
	put_counters(f, row);
	return import_end_run(f->im, 0, err);
}

static int take_row(struct benchmark_file *f, json_t *row, double serial, struct error *err)
{
	const char *name = import_json_text(row, "name");

	if (!name)
		return import_fail(f->im, 0, err, "one of its benchmarks has no name");
	if (is_aggregate(f, row, name)) {
		f->aggregates++;
		return 0;
	}

	AUTO_FREE char *workload = workload_of(f, name, serial);
	bool has_failed = json_is_true(json_object_get(row, "error_occurred"));
	struct number time;
	bool has_time = !json_is_true(json_object_get(row, "skipped")) &&
			(import_json_number(json_object_get(row, "real_time"), &time) ||
			 import_json_number(json_object_get(row, "cpu_time"), &time));

	if (has_failed || !has_time)
		f->first_failure = f->failures++ ? f->first_failure : name;
	else
		f->timed++;
	return has_failed || has_time ? put_run(f, row, workload, err) : 0;
}

static double number_member(const json_t *row, const char *key)
{
	return json_number_value(json_object_get(row, key));
}

/* What tells namesakes apart: their indexes, or in old files the repetitions' starting again. */
static double serial_of(const json_t *row, const struct namesakes *so_far)
{
	if (json_object_get(row, "family_index"))
		return number_member(row, "family_index") * UINT32_MAX +
		       number_member(row, "per_family_instance_index");

	bool starts = json_object_get(row, "repetition_index") &&
		      !json_object_get(row, "aggregate_name") &&
		      number_member(row, "repetition_index") == 0 &&
		      number_member(row, "repetitions") > 1;

	return (double)so_far->serials.count - (starts || !so_far->serials.count ? 0 : 1);
}

/* Gives the row's serial number. */
static double add_name(struct benchmark_file *f, const json_t *row)
{
	const char *name = import_json_text(row, "name") ?: "";
	size_t index = names_add(&f->names, name);

	if (index == f->namesakes.count)
		*ARRAY_ADD(f->namesakes) = (struct namesakes){ 0 };

	struct namesakes *all = &f->namesakes.items[index];
	double serial = serial_of(row, all);

	for (size_t i = all->serials.count; i--;)
		if (all->serials.items[i] == serial)
			return serial;
	*ARRAY_ADD(all->serials) = serial;
	if (all->serials.count == 2 && !json_object_get(row, "aggregate_name"))
		import_warn(f->im, 0, "several benchmarks are named %s, so the second is %s#2",
			    name, name);
	return serial;
}

static int take_file(struct import *im, json_t *root, struct error *err)
{
	struct benchmark_file f = { .im = im,
				    .root = root,
				    .context = json_object_get(root, "context") };
	json_t *rows = json_object_get(root, "benchmarks");
	AUTO_FREE double *serials = xcalloc(json_array_size(rows), sizeof(*serials));
	int rc = 0;

	for (size_t i = 0; i < json_array_size(rows); i++)
		serials[i] = add_name(&f, json_array_get(rows, i));
	for (size_t i = 0; i < json_array_size(rows) && !rc; i++)
		rc = take_row(&f, json_array_get(rows, i), serials[i], err);
	for (size_t i = 0; i < f.namesakes.count; i++)
		free(f.namesakes.items[i].serials.items);
	free(f.namesakes.items);
	names_clear(&f.names);
	if (f.failures)
		import_warn(
			im, 0,
			"%zu of its runs have no figures, as they failed or were skipped; the first is of %s",
			f.failures, f.first_failure);
	if (!rc && f.aggregates && !f.timed)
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
