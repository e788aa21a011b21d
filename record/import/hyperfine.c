/* hyperfine's --export-json: a run for each time that it took, whose variant is the command. */
#include <math.h>

#include "record/import/hyperfine_matrix.h"

#define MIB 1048576.0

/* A figure of version 2 is an object that has a unit, unless it is a count. */
static bool read_figure(const json_t *run, const char *key, const char *unit, double *value)
{
	const json_t *figure = json_object_get(run, key);
	const char *its_unit = json_string_value(json_object_get(figure, "unit"));
	struct number number;

	if (!import_json_number(json_object_get(figure, "value"), &number))
		return false;
	*value = number_to_double(number);
	return !strcmp(its_unit ? its_unit : "", unit);
}

static bool put_measurement(struct log_writer *log, json_t *run)
{
	double wall, user, system, value;
	const char *key;
	json_t *figure;

	if (!read_figure(run, "time_wall_clock", "second", &wall))
		return false;
	log_set_result(log, RESULT_WALL, "s", number_from_double(wall));
	if (read_figure(run, "time_user", "second", &user) &&
	    read_figure(run, "time_system", "second", &system) && isfinite(user + system))
		log_set_result(log, RESULT_CPU, "s", number_from_double(user + system));
	if (read_figure(run, "memory_peak_resident", "byte", &value))
		log_set_result(log, RESULT_MAX_RSS, "MiB", number_from_double(value / MIB));
	json_object_foreach(run, key, figure) if (*key && read_figure(run, key, "", &value))
		log_set_result(log, key, "", number_from_double(value));
	return true;
}

/* Version 1 has CPU times only as means, and its memory_usage_byte is the peak of all commands so
 * far, so neither is a result of the run. */
static bool put_results(struct log_writer *log, const struct hyperfine_entry *e, json_t *run,
			size_t index)
{
	const json_t *status =
		json_is_object(run) ? json_object_get(run, "exit_code")
				    : json_array_get(json_object_get(e->json, "exit_codes"), index);
	struct number wall, code;

	if (import_json_number(status, &code))
		log_set_info(log, INFO_EXIT_STATUS, "%.0f", number_to_double(code));
	else if (json_is_null(status))
		log_set_info(log, INFO_EXIT_STATUS, "signal");
	if (!import_json_number(run, &wall))
		return put_measurement(log, run);
	log_set_result(log, RESULT_WALL, "s", wall);
	return true;
}

static int put_runs(const struct hyperfine_matrix *m, const json_t *root,
		    const struct hyperfine_entry *e, struct error *err)
{
	json_t *runs =
		json_object_get(e->json, "times") ?: json_object_get(e->json, "measurements");
	struct import *im = m->im;

	if (!json_array_size(runs))
		return import_fail(im, 0, err, "'%s' has no times of single runs", e->name);
	for (size_t i = 0; i < json_array_size(runs); i++) {
		import_begin_run(im, 0, 0);
		import_set_tag(im, TAG_VARIANT, m->variants.items[e->variant].text);
		if (e->workload != NAMES_NONE)
			import_set_tag(im, TAG_WORKLOAD, m->workloads.items[e->workload].text);
		log_set_info(im->log, INFO_COMMAND, "%s",
			     import_json_text(e->json, "command") ?: e->name);
		import_json_mark_if_cut(im, root);
		if (!put_results(im->log, e, json_array_get(runs, i), i))
			return import_fail(im, 0, err, "run %zu of '%s' has no time in seconds",
					   i + 1, e->name);
		if (import_end_run(im, 0, err) < 0)
			return -1;
	}
	return 0;
}

static int take_file(struct import *im, json_t *root, struct error *err)
{
	json_t *results = json_object_get(root, "results");
	AUTO_FREE struct hyperfine_entry *entries =
		xcalloc(json_array_size(results), sizeof(*entries));
	struct hyperfine_matrix m = { .im = im,
				      .entries = entries,
				      .count = json_array_size(results) };
	int rc = 0;

	for (size_t i = 0; i < m.count; i++) {
		json_t *json = json_array_get(results, i);

		entries[i] = (struct hyperfine_entry){
			.json = json,
			.parameters = json_object_get(json, "parameters"),
			.name = import_json_text(json, "name") ?: import_json_text(json, "command"),
			.place = i,
		};
		if (!entries[i].name)
			return import_fail(im, 0, err, "result %zu has no command", i + 1);
	}
	hyperfine_matrix_arrange(&m);
	for (size_t i = 0; i < m.count && !rc; i++)
		rc = put_runs(&m, root, &entries[i], err);
	names_clear(&m.workloads);
	names_clear(&m.variants);
	return rc;
}

static int read_hyperfine(struct import *im, struct error *err)
{
	return import_json_each(im, take_file, err);
}

static bool detect(const struct head *head)
{
	return head_has_json_key(head, "results") && head_has_json_key(head, "command");
}

const struct import_format hyperfine_format = {
	.name = "hyperfine",
	.about = "hyperfine's JSON",
	.detect = detect,
	.read = read_hyperfine,
};
