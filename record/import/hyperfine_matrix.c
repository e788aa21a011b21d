#include "record/import/hyperfine_matrix.h"

#include "common/base/bytes.h"
#include "common/base/strings.h"

#define UNPLACED NAMES_NONE
/* More commands than this are matched by their order alone. */
#define MAX_MATCHED_COMMANDS 64

/* An entry's name, as far as it is still to be matched with a template. */
struct name_rest {
	json_t *parameters;
	const char *rest;
};

static const char *parameter_text(const json_t *parameters, const char *key)
{
	const json_t *value = json_object_get(parameters, key);

	return json_string_value(json_is_object(value) ? json_object_get(value, "value") : value)
		       ?: "";
}

/* Steps over a parameter that every name has next, with values that are not all the same. */
static const char *step_over_parameter(struct name_rest *names, size_t count)
{
	const char *key;
	json_t *unused;

	json_object_foreach(names->parameters, key, unused)
	{
		const char *first = parameter_text(names->parameters, key);
		bool varies = false, is_next = true;

		for (size_t i = 0; i < count && is_next; i++) {
			const char *value = parameter_text(names[i].parameters, key);

			is_next = !strncmp(names[i].rest, value, strlen(value));
			varies |= strcmp(value, first) != 0;
		}
		if (!is_next || !varies)
			continue;
		for (size_t i = 0; i < count; i++)
			names[i].rest += strlen(parameter_text(names[i].parameters, key));
		return key;
	}
	return NULL;
}

/* The command as it was typed, with {NAME} for its parameters, or NULL. The caller frees it. */
static char *find_template(const struct hyperfine_entry *entries, size_t count)
{
	AUTO_FREE struct name_rest *names = xcalloc(count, sizeof(*names));
	struct bytes text = { 0 };

	for (size_t i = 0; i < count; i++)
		names[i] = (struct name_rest){ entries[i].parameters, entries[i].name };
	for (bool ended = false; !ended;) {
		const char *key = step_over_parameter(names, count);
		char next = *names->rest;

		if (key) {
			bytes_add(&text, "{", 1);
			bytes_add(&text, key, strlen(key));
			bytes_add(&text, "}", 1);
			continue;
		}
		for (size_t i = 0; i < count; i++) {
			if (*names[i].rest++ != next) {
				free(text.data);
				return NULL;
			}
		}
		bytes_add(&text, &next, 1);
		ended = !next;
	}
	return (char *)text.data;
}

static int by_variant_and_workload(const void *left, const void *right)
{
	const struct hyperfine_entry *a = left, *b = right;

	return COMPARE(a->variant, b->variant) ?: COMPARE(a->workload, b->workload) ?: COMPARE(a->place, b->place);
}

static void sort_entries(struct hyperfine_matrix *m)
{
	qsort(m->entries, m->count, sizeof(*m->entries), by_variant_and_workload);
}

/* A workload is a set of parameters, but for `left_out`. A --reference has none. */
static void number_workloads(struct hyperfine_matrix *m, const char *left_out)
{
	names_clear(&m->workloads);
	for (struct hyperfine_entry *e = m->entries; e < m->entries + m->count; e++) {
		AUTO_FREE char *text = NULL;
		const char *key;
		json_t *unused;

		json_object_foreach(e->parameters, key, unused)
		{
			if (!left_out || strcmp(key, left_out) != 0)
				xappendf(&text, "%s%s=%s", text ? "," : "", key,
					 parameter_text(e->parameters, key));
		}
		e->workload = text ? names_add(&m->workloads, text) : NAMES_NONE;
		e->variant = UNPLACED;
	}
}

/* The end of the entries from `first` on that have its workload. */
static struct hyperfine_entry *workload_end(const struct hyperfine_matrix *m,
					    struct hyperfine_entry *first)
{
	struct hyperfine_entry *end = first;

	while (end < m->entries + m->count && end->workload == first->workload)
		end++;
	return end;
}

/* Gives each of one workload's entries the model with the same template, or else the next free one.
 */
static void match_commands(struct hyperfine_entry *entries, size_t count,
			   const struct hyperfine_entry *models, size_t commands)
{
	AUTO_FREE bool *is_taken = xcalloc(commands, sizeof(*is_taken));

	for (size_t i = 0; commands <= MAX_MATCHED_COMMANDS && i < count; i++) {
		for (size_t k = 0; k < commands && entries[i].variant == UNPLACED; k++) {
			AUTO_FREE char *template = find_template(
				(struct hyperfine_entry[]){ models[k], entries[i] }, 2);

			if (template && !is_taken[k]) {
				entries[i].variant = k;
				is_taken[k] = true;
			}
		}
	}
	for (size_t i = 0, k = 0; i < count; i++) {
		while (entries[i].variant == UNPLACED && is_taken[k])
			k++;
		if (entries[i].variant == UNPLACED)
			entries[i].variant = k++;
	}
}

/* If there are several commands, they are the variants. The last workload may lack some of them. */
static bool place_by_command(struct hyperfine_matrix *m)
{
	struct hyperfine_entry *models = m->entries, *e, *end = m->entries + m->count;
	size_t commands = 0, placed = 0;
	bool names_differ = false;

	sort_entries(m);
	for (e = m->entries; e < end && e->workload != NAMES_NONE; e = workload_end(m, e)) {
		size_t count = (size_t)(workload_end(m, e) - e);

		models = count > commands ? e : models;
		commands = count > commands ? count : commands;
		placed += count;
	}
	for (size_t i = 1; i < commands; i++)
		names_differ |= strcmp(models[i].name, models->name) != 0;
	/* One name twice for only some workloads is a value that was listed twice. */
	if (commands < 2 || (!names_differ && commands * m->workloads.count != placed))
		return false;
	for (e = m->entries; e < end && e->workload != NAMES_NONE; e = workload_end(m, e))
		match_commands(e, (size_t)(workload_end(m, e) - e), models, commands);
	return true;
}

/* Numbers the parameter's values as variants. Says how well they suit that: 0 if they do not vary.
 */
static int place_by_value(struct hyperfine_matrix *m, const char *key)
{
	struct names values = { 0 };
	bool is_words = false, is_program = true;

	for (struct hyperfine_entry *e = m->entries; e < m->entries + m->count; e++) {
		const char *value = parameter_text(e->parameters, key),
			   *at = strstr(e->name, value);

		if (!json_object_size(e->parameters))
			continue;
		e->variant = names_add(&values, value);
		is_words |= *value < '0' || *value > '9';
		is_program &= at && at < strchrnul(e->name, ' ');
	}

	int merit = values.count < 2 ? 0 : 1 + is_words + 2 * is_program;

	names_clear(&values);
	return merit;
}

/*
 * With one command and several parameters, one of them must be the variant: one in the program's
 * name, else one of words, else the first -L, which is the first to change.
 */
static bool place_by_parameter(struct hyperfine_matrix *m)
{
	const char *key, *best = NULL;
	size_t varying = 0, best_change = 0;
	int best_merit = 0;
	json_t *unused;

	json_object_foreach(m->entries->parameters, key, unused)
	{
		int merit = place_by_value(m, key);
		size_t change = 0;

		while (merit && m->entries[change].variant == 0)
			change++;
		varying += merit > 0;
		if (merit > best_merit || (merit == best_merit && change < best_change)) {
			best = key;
			best_merit = merit;
			best_change = change;
		}
	}
	if (varying < 2)
		return false;
	import_warn(m->im, 0,
		    "its parameter %s is taken as the variant, and the others as the workload",
		    best);
	number_workloads(m, best);
	place_by_value(m, best);
	return true;
}

/* A command that is given twice, as in an A/A test, is two variants. */
static size_t add_variant(struct hyperfine_matrix *m, const char *command)
{
	AUTO_FREE char *name = copy_trimmed(command, command + strlen(command));
	size_t known = m->variants.count;

	if (names_add(&m->variants, name) < known)
		names_addf(&m->variants, "%s#%zu", name, known + 1);
	return m->variants.count - 1;
}

void hyperfine_matrix_arrange(struct hyperfine_matrix *m)
{
	number_workloads(m, NULL);

	bool is_matrix = m->workloads.count > 1 && (place_by_command(m) || place_by_parameter(m));

	for (size_t i = 0; !is_matrix && i < m->count; i++)
		m->entries[i].variant = m->entries[i].workload = UNPLACED;
	sort_entries(m);
	for (size_t first = 0, end; first < m->count; first = end) {
		struct hyperfine_entry *entries = m->entries + first;

		for (end = first + 1; entries->variant != UNPLACED && end < m->count &&
				      m->entries[end].variant == entries->variant;)
			end++;

		AUTO_FREE char *template = find_template(entries, end - first);
		size_t variant = add_variant(m, template ? template : entries->name);

		for (size_t i = first; i < end; i++)
			m->entries[i].variant = variant;
	}
}
