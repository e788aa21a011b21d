#include "record/bench/matrix.h"

#include "common/base/intern.h"

#define ITERATIONS "iterations"

const char *matrix_value(const struct matrix *m, const struct matrix_cell *cell, size_t parameter)
{
	const struct parameter *lists = m->options->parameters.items;
	size_t rest = cell->workload_index;

	if (m->first_list_gives_variants && parameter == 0)
		return lists[0].values.items[cell->variant_index];
	/* The last list changes fastest. */
	for (size_t i = m->options->parameters.count - 1; i > parameter; i--)
		rest /= lists[i].values.count;
	return lists[parameter].values.items[rest % lists[parameter].values.count];
}

static const char *for_variant(const struct texts *texts, size_t variant_index)
{
	return texts->list.items[texts->list.count > 1 ? variant_index : 0];
}

/* The -L lists come first, so that a list named `program` wins. The caller frees the result. */
static struct template_binding *bind_names(const struct matrix *m, const struct matrix_cell *cell,
					   const char *iterations, const char *program)
{
	size_t count = m->options->parameters.count;
	struct template_binding *bindings = xcalloc(count + 4, sizeof(*bindings));

	for (size_t i = 0; i < count; i++)
		bindings[i] = (struct template_binding){ m->options->parameters.items[i].name,
							 matrix_value(m, cell, i) };
	bindings[count++] = (struct template_binding){ ITERATIONS, iterations };
	bindings[count++] = (struct template_binding){ "variant", cell->variant };
	bindings[count] = (struct template_binding){ "program", program };
	return bindings;
}

static char *fill(const struct matrix *m, const struct matrix_cell *cell, const char *text,
		  const char *program)
{
	char iterations[NUMBER_TEXT_SIZE];

	number_format(iterations, number_from_int(cell->workload->iterations));

	AUTO_FREE struct template_binding *bindings = bind_names(m, cell, iterations, program);

	return template_fill_command(text, bindings);
}

char *matrix_command(const struct matrix *m, const struct matrix_cell *cell)
{
	return fill(m, cell, for_variant(&m->options->commands, cell->variant_index), NULL);
}

char *matrix_hook(const struct matrix *m, const struct matrix_cell *cell, const struct texts *hooks)
{
	if (!hooks->list.count)
		return NULL;

	AUTO_FREE char *command = matrix_command(m, cell);
	struct command_words words = command_split(command);
	char *hook =
		fill(m, cell, for_variant(hooks, cell->variant_index), command_program(&words));
	command_words_free(&words);
	return hook;
}

char *cell_title(const struct matrix_cell *cell)
{
	return xasprintf("variant '%.200s'%s%.200s", cell->variant,
			 *cell->workload->name ? " on workload " : "", cell->workload->name);
}

static bool any_uses(const struct texts *texts, const char *name)
{
	for (size_t i = 0; i < texts->list.count; i++)
		if (template_uses(texts->list.items[i], name))
			return true;
	return false;
}

static int check_count(const struct matrix *m, const char *option, const struct texts *texts,
		       struct error *err)
{
	if (texts->list.count <= 1 || texts->list.count == m->variant_count)
		return 0;
	return error_set(err, STATUS_USAGE,
			 "%s is given %zu times for %zu variants; give it once, or once for each",
			 option, texts->list.count, m->variant_count);
}

static int measure_matrix(struct matrix *m, struct error *err)
{
	const struct bench_options *o = m->options;

	m->first_list_gives_variants = o->commands.list.count == 1 && o->parameters.count;
	m->variant_count = m->first_list_gives_variants ? o->parameters.items[0].values.count
							: o->commands.list.count;
	m->calibrates = any_uses(&o->commands, ITERATIONS);

	size_t workloads = 1;
	for (size_t i = 0; i < o->parameters.count; i++) {
		m->calibrates &= strcmp(o->parameters.items[i].name, ITERATIONS) != 0;
		if (i || !m->first_list_gives_variants)
			workloads *= o->parameters.items[i].values.count;
		if (workloads * m->variant_count > MAX_CELLS)
			return error_set(err, STATUS_USAGE,
					 "variants times workloads are over the limit of %d",
					 MAX_CELLS);
	}
	if (o->names.list.count > m->variant_count)
		return error_set(err, STATUS_USAGE, "-n is given %zu times for %zu variants",
				 o->names.list.count, m->variant_count);
	for (int i = 0; i < HOOK_COUNT; i++)
		if (check_count(m, hook_option(i), &o->hooks[i], err) < 0)
			return -1;
	if (m->calibrates && any_uses(&o->hooks[HOOK_SETUP], ITERATIONS))
		return error_set(err, STATUS_USAGE,
				 "--setup runs before {" ITERATIONS "} is known; use --prepare");
	if (m->calibrates && o->has_window)
		return error_set(
			err, STATUS_USAGE,
			"{" ITERATIONS
			"} is set by how long a command takes, and with --driver or -d it must not end");
	m->workload_count = workloads;
	return 0;
}

static char *name_variant(const struct matrix *m, size_t index, bool *is_users)
{
	const struct bench_options *o = m->options;
	const struct texts *names = &o->names;

	*is_users = index < names->list.count;
	if (!m->first_list_gives_variants)
		return xstrdup((*is_users ? names : &o->commands)->list.items[index]);

	const struct parameter *list = &o->parameters.items[0];
	const struct template_binding only[] = { { list->name, list->values.items[index] }, { 0 } };
	if (*is_users || (names->list.count == 1 && any_uses(names, list->name)))
		return template_fill_text(for_variant(names, index), only);
	return xasprintf("%s=%s", only->name, only->value);
}

/* One command on both sides, as in an A/A trial, makes two variants. */
static int name_variants(struct matrix *m, struct error *err)
{
	struct names taken = { 0 };
	int rc = 0;

	for (size_t i = 0; i < m->variant_count && rc == 0; i++) {
		bool is_users;
		AUTO_FREE char *name = name_variant(m, i, &is_users);

		m->variants[i] = xstrdup(name);
		if (is_users && (!*name || names_find(&taken, name) != NAMES_NONE))
			rc = error_set(err, STATUS_USAGE,
				       "-n '%s': each variant needs a name of its own", name);
		for (int copy = 2; names_add(&taken, m->variants[i]) < i; copy++) {
			free(m->variants[i]);
			m->variants[i] = xasprintf("%s #%d", name, copy);
		}
	}
	names_clear(&taken);
	return rc;
}

static char *name_workload(const struct matrix *m, const struct matrix_cell *cell)
{
	char *name = xstrdup("");

	for (size_t i = m->first_list_gives_variants; i < m->options->parameters.count; i++) {
		char *longer =
			xasprintf("%s%s%s=%s", name, *name ? "," : "",
				  m->options->parameters.items[i].name, matrix_value(m, cell, i));

		free(name);
		name = longer;
	}
	return name;
}

static int lay_out_cells(struct matrix *m, struct error *err)
{
	struct names taken = { 0 };
	int rc = 0;

	for (size_t w = 0; w < m->workload_count && rc == 0; w++) {
		struct workload *workload = &m->workloads[w];
		struct matrix_cell *cells = matrix_cells(m, w);

		for (size_t v = 0; v < m->variant_count; v++)
			cells[v] = (struct matrix_cell){ .variant_index = v,
							 .workload_index = w,
							 .variant = m->variants[v],
							 .workload = workload };
		*workload = (struct workload){ .name = name_workload(m, cells),
					       .iterations = m->calibrates,
					       .reports = NOT_GIVEN };
		if (names_add(&taken, workload->name) < w)
			rc = error_set(err, STATUS_USAGE, "-L gives the workload %s twice",
				       workload->name);
	}
	names_clear(&taken);
	return rc;
}

static int read_commands(struct matrix *m, struct error *err)
{
	int rc = 0;

	for (size_t i = 0; i < m->variant_count * m->workload_count && rc == 0; i++) {
		AUTO_FREE char *command = matrix_command(m, &m->cells[i]);
		struct command_words c = command_split(command);
		bool for_shell = c.needs_shell && !m->options->no_shell;

		m->uses_shell |= for_shell;
		if (!c.words.count)
			rc = error_set(err, STATUS_USAGE, "a command is empty");
		else if (c.has_open_quote && !for_shell)
			rc = error_set(err, STATUS_USAGE, "a quote is not closed in: %s", command);
		command_words_free(&c);
	}
	return rc;
}

static void say(void (*warn)(const char *text), char *text)
{
	warn(text);
	free(text);
}

static bool differs_between_variants(const struct matrix *m, const struct texts *texts)
{
	AUTO_FREE char *first = matrix_hook(m, m->cells, texts);
	bool differs = false;

	for (size_t i = 1; first && i < m->variant_count; i++) {
		AUTO_FREE char *other = matrix_hook(m, &m->cells[i], texts);

		differs |= strcmp(first, other) != 0;
	}
	return differs;
}

/* Warns of arguments that are allowed, but are probably a mistake that would give a plausible wrong
 * answer. */
static void warn_of_slips(const struct matrix *m, void (*warn)(const char *text))
{
	const struct bench_options *o = m->options;
	AUTO_FREE struct template_binding *bindings = bind_names(m, m->cells, "", NULL);

	for (size_t i = 0; i < o->commands.list.count; i++) {
		AUTO_FREE char *name = template_unbound(o->commands.list.items[i], bindings);

		if (name)
			say(warn, xasprintf("no -L gives {%s}, so it stays as it is", name));
	}
	for (size_t i = 0; i < o->parameters.count; i++) {
		const char *name = o->parameters.items[i].name;
		bool is_used = any_uses(&o->commands, name);

		for (int hook = 0; hook < HOOK_COUNT; hook++)
			is_used |= any_uses(&o->hooks[hook], name);
		if (!is_used)
			say(warn, xasprintf("no command has {%s} in it", name));
	}
	if (differs_between_variants(m, &o->hooks[HOOK_SETUP]) &&
	    !differs_between_variants(m, &o->commands) &&
	    !differs_between_variants(m, &o->hooks[HOOK_PREPARE]))
		warn("only --setup tells the variants apart, but they take turns after all the setups "
		     "have run; give each files of its own, or use --prepare");
}

int matrix_build(struct matrix *m, const struct bench_options *o, void (*warn)(const char *text),
		 struct error *err)
{
	m->options = o;
	if (measure_matrix(m, err) < 0)
		return -1;
	m->variants = xcalloc(m->variant_count, sizeof(*m->variants));
	m->workloads = xcalloc(m->workload_count, sizeof(*m->workloads));
	m->cells = xcalloc(m->variant_count * m->workload_count, sizeof(*m->cells));
	if (name_variants(m, err) < 0 || lay_out_cells(m, err) < 0 || read_commands(m, err) < 0)
		return -1;
	warn_of_slips(m, warn);
	return 0;
}

void matrix_free(struct matrix *m)
{
	if (!m->cells)
		return;
	for (size_t i = 0; i < m->variant_count; i++)
		free(m->variants[i]);
	for (size_t i = 0; i < m->workload_count; i++)
		free(m->workloads[i].name);
	for (size_t i = 0; i < m->variant_count * m->workload_count; i++) {
		free(m->cells[i].check_output);
		free(m->cells[i].program_path);
	}
	free(m->variants);
	free(m->workloads);
	free(m->cells);
}
