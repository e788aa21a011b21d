/* hyperfine's --export-json: a run for each time that it took, whose variant is the command. */
#include <math.h>

#include "common/base/bytes.h"
#include "common/base/intern.h"
#include "record/import/json.h"

#define MIB 1048576.0

/* One of the file's results. */
struct hyperfine_entry {
	json_t *json, *parameters;
	const char *name;
	size_t workload;  /* entries with the same parameters share one */
	const char *rest; /* of the name, while a template is being found */
};

struct hyperfine_file {
	struct import *im;
	struct hyperfine_entry *entries;
	size_t count;
	struct names workloads, variants;
};

static const char *parameter_text(const json_t *value)
{
	return json_string_value(json_is_object(value) ? json_object_get(value, "value") : value);
}

static size_t add_workload(struct hyperfine_file *f, json_t *parameters)
{
	struct bytes text = { 0 };
	const char *key;
	json_t *value;

	json_object_foreach(parameters, key, value)
	{
		AUTO_FREE char *pair =
			xasprintf("%s%s=%s", text.size ? "," : "", key,
				  parameter_text(value) ? parameter_text(value) : "");

		bytes_add(&text, pair, strlen(pair));
	}
	bytes_add(&text, "", 1);

	size_t workload = names_add(&f->workloads, (const char *)text.data);

	free(text.data);
	return workload;
}

/* Several commands with -L or -P make a matrix. This puts its entries in the order command by
 * command, and gives how many commands there are; or 0 if it is no matrix. */
static size_t arrange_matrix(struct hyperfine_file *f)
{
	size_t workloads = f->workloads.count, commands = workloads ? f->count / workloads : 0;

	if (workloads < 2 || commands < 2 || commands * workloads != f->count)
		return 0;

	AUTO_FREE struct hyperfine_entry *arranged = xcalloc(f->count, sizeof(*arranged));
	size_t *filled = xcalloc(workloads, sizeof(*filled)), i = 0;

	for (; i < f->count && filled[f->entries[i].workload] < commands; i++) {
		size_t workload = f->entries[i].workload;

		arranged[filled[workload]++ * workloads + workload] = f->entries[i];
	}
	if (i == f->count)
		memcpy(f->entries, arranged, f->count * sizeof(*arranged));
	free(filled);
	return i == f->count ? commands : 0;
}

/* The size of the entry's value of a parameter, if the rest of its name starts with that; or -1. */
static ssize_t value_ahead(const struct hyperfine_entry *e, const char *key)
{
	const char *value = parameter_text(json_object_get(e->parameters, key));

	return value && !strncmp(e->rest, value, strlen(value)) ? (ssize_t)strlen(value) : -1;
}

/* Steps over a parameter that every entry has next, with values that are not all the same. */
static const char *step_over_parameter(struct hyperfine_entry *entries, size_t count)
{
	const char *key;
	json_t *value;

	json_object_foreach(entries->parameters, key, value)
	{
		bool varies = false, has_text = false;
		size_t i = 0;

		for (; i < count && value_ahead(&entries[i], key) >= 0; i++) {
			varies |= !json_equal(value, json_object_get(entries[i].parameters, key));
			has_text |= value_ahead(&entries[i], key) > 0;
		}
		if (i < count || !varies || !has_text)
			continue;
		for (i = 0; i < count; i++)
			entries[i].rest += value_ahead(&entries[i], key);
		return key;
	}
	return NULL;
}

/* The command as it was typed, with {NAME} for its parameters, or NULL. The caller frees it. */
static char *find_template(struct hyperfine_entry *entries, size_t count)
{
	struct bytes text = { 0 };

	for (size_t i = 0; i < count; i++)
		entries[i].rest = entries[i].name;
	for (bool ended = false; !ended;) {
		const char *key = step_over_parameter(entries, count);
		char next = *entries->rest;

		if (key) {
			bytes_add(&text, "{", 1);
			bytes_add(&text, key, strlen(key));
			bytes_add(&text, "}", 1);
			continue;
		}
		for (size_t i = 0; i < count; i++) {
			if (*entries[i].rest++ != next) {
				free(text.data);
				return NULL;
			}
		}
		bytes_add(&text, &next, 1);
		ended = !next;
	}
	return (char *)text.data;
}

/* A command that is given twice, as in an A/A test, is two variants. */
static const char *add_variant(struct hyperfine_file *f, const char *name)
{
	size_t known = f->variants.count;

	if (names_add(&f->variants, name) < known) {
		names_addf(&f->variants, "%s#%zu", name, known + 1);
	}
	return f->variants.items[f->variants.count - 1].text;
}

/* A figure of version 2 is an object that has a unit, unless it is a count. */
static bool read_figure(const json_t *run, const char *key, const char *unit, double *value)
{
	const json_t *figure = json_object_get(run, key);
	const char *its_unit = json_string_value(json_object_get(figure, "unit"));

	*value = json_number_value(json_object_get(figure, "value"));
	return json_is_number(json_object_get(figure, "value")) &&
	       !strcmp(its_unit ? its_unit : "", unit);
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
	struct number wall;

	if (json_is_number(status))
		log_set_info(log, INFO_EXIT_STATUS, "%.0f", json_number_value(status));
	if (!import_json_number(run, &wall))
		return put_measurement(log, run);
	log_set_result(log, RESULT_WALL, "s", wall);
	return true;
}

static int put_runs(struct hyperfine_file *f, const struct hyperfine_entry *e, const char *variant,
		    const char *workload, struct error *err)
{
	json_t *runs = json_object_get(e->json, "times");
	const char *command = json_string_value(json_object_get(e->json, "command"));

	runs = runs ? runs : json_object_get(e->json, "measurements");
	if (!json_array_size(runs))
		return import_fail(f->im, 0, err, "'%s' has no times of single runs", e->name);
	for (size_t i = 0; i < json_array_size(runs); i++) {
		import_begin_run(f->im, 0, 0);
		import_set_tag(f->im, TAG_VARIANT, variant);
		if (workload)
			import_set_tag(f->im, TAG_WORKLOAD, workload);
		log_set_info(f->im->log, INFO_COMMAND, "%s", command ? command : e->name);
		if (!put_results(f->im->log, e, json_array_get(runs, i), i))
			return import_fail(f->im, 0, err, "run %zu of '%s' has no time in seconds",
					   i + 1, e->name);
		if (import_end_run(f->im, 0, err) < 0)
			return -1;
	}
	return 0;
}

static int put_entries(struct hyperfine_file *f, struct error *err)
{
	size_t per_command = arrange_matrix(f) ? f->workloads.count : 1;
	int rc = 0;

	for (size_t first = 0; first < f->count && !rc; first += per_command) {
		struct hyperfine_entry *entries = f->entries + first;
		AUTO_FREE char *template = find_template(entries, per_command);
		const char *variant = add_variant(f, template ? template : entries->name);

		for (size_t i = 0; i < per_command && !rc; i++)
			rc = put_runs(f, &entries[i], variant,
				      per_command > 1 ? f->workloads.items[i].text : NULL, err);
	}
	return rc;
}

static int take_file(struct import *im, json_t *root, struct error *err)
{
	json_t *results = json_object_get(root, "results");
	struct hyperfine_file f = { .im = im, .count = json_array_size(results) };
	int rc = 0;

	f.entries = xcalloc(f.count, sizeof(*f.entries));
	for (size_t i = 0; i < f.count && !rc; i++) {
		struct hyperfine_entry *e = &f.entries[i];

		e->json = json_array_get(results, i);
		e->parameters = json_object_get(e->json, "parameters");
		e->workload = add_workload(&f, e->parameters);
		e->name = json_string_value(json_object_get(e->json, "name"));
		if (!e->name)
			e->name = json_string_value(json_object_get(e->json, "command"));
		if (!e->name)
			rc = import_fail(im, 0, err, "result %zu has no command", i + 1);
	}
	if (!rc)
		rc = put_entries(&f, err);
	names_clear(&f.workloads);
	names_clear(&f.variants);
	free(f.entries);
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
