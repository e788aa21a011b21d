#include "symdiff/kernels/kernel_profile.h"

#include <inttypes.h>

#include "common/cli/cli.h"
#include "common/cli/selection.h"
#include "common/kernel/name.h"
#include "symdiff/kernels/kernel_key.h"
#include "symdiff/runs/choose_sides.h"

/* The kernels that have one stem. */
struct kernel_family {
	const struct replicate *last_run;
	const char *last_parameters;
	bool has_overloads; /* one run launched it with two lists of parameters */
};

struct named_kernel {
	const char *name, *parameters; /* NULL until it has been met */
	const char *merged_name;       /* for a row of several generated kernels; else NULL */
	size_t family;
	bool is_on[SIDE_COUNT];
};

struct kernel_matcher {
	struct kernel_profile *profile;
	struct weight_table *table;
	struct named_kernel *kernels; /* by frame */
	struct names stems, function_keys;
	ARRAY(struct kernel_family) families;
	ARRAY(uint32_t) stack;
};

static void name_kernel(struct kernel_matcher *m, struct named_kernel *kernel, const char *raw)
{
	struct names *texts = &m->profile->texts;
	AUTO_FREE char *name = kernel_demangle(raw);
	struct kernel_key key = kernel_key_of(name);
	AUTO_FREE char *merged_name = key.is_generated ? xasprintf("%s_#", key.stem) : NULL;

	kernel->name = names_intern(texts, name);
	kernel->merged_name = names_intern(texts, merged_name);
	kernel->parameters = names_intern(texts, key.is_generated ? "" : key.parameters);
	kernel->family =
		names_add(&m->stems, m->profile->list.settings->exact_names ? name : key.stem);
	if (kernel->family == m->families.count)
		*ARRAY_ADD(m->families) = (struct kernel_family){ 0 };
	free(key.stem);
	free(key.parameters);
}

static void meet_kernel(struct kernel_matcher *m, const struct replicate *run, uint32_t frame)
{
	struct kernel_profile *k = m->profile;
	struct named_kernel *kernel = &m->kernels[frame];

	if (!kernel->name)
		name_kernel(m, kernel, k->texts.items[kernel_frame_at(k, frame).text].text);
	kernel->is_on[run->side] = true;

	struct kernel_family *family = &m->families.items[kernel->family];
	family->has_overloads |=
		family->last_run == run && family->last_parameters != kernel->parameters;
	family->last_run = run;
	family->last_parameters = kernel->parameters;
}

static uint32_t add_function(struct kernel_matcher *m, size_t family, const char *distinction,
			     const char *name)
{
	uintptr_t key[] = { family, (uintptr_t)distinction };
	size_t index = names_add_bytes(&m->function_keys, key, sizeof(key));

	if (index == m->table->functions.count)
		*ARRAY_ADD(m->table->functions) =
			(struct function){ .name = name, .file = "", .module = "" };
	return (uint32_t)index;
}

/* A row has the head's name for its kernel, if the head has it. */
static void add_kernels_of(struct kernel_matcher *m, enum side side)
{
	size_t known = m->table->functions.count;

	for (size_t i = 0; i < m->profile->frames.count; i++) {
		const struct named_kernel *kernel = &m->kernels[i];

		if (!kernel->is_on[side])
			continue;

		bool is_overload = m->families.items[kernel->family].has_overloads;
		uint32_t index = add_function(
			m, kernel->family, is_overload ? kernel->parameters : NULL, kernel->name);
		struct function *function = &m->table->functions.items[index];

		if (index >= known && function->name != kernel->name && kernel->merged_name)
			function->name = kernel->merged_name;
		function->is_kernel = true;
		m->profile->function_of[i] = index;
	}
}

static void match_kernels(struct kernel_matcher *m)
{
	struct kernel_profile *k = m->profile;
	size_t depth;

	FOR_EACH_RUN(run, &k->list)
	for (size_t i = 0; i < run->cells.count; i++)
		meet_kernel(m, run, *stack_items(&k->stacks, run->cells.items[i].stack, &depth));
	add_function(m, SIZE_MAX, NULL, "(total)");
	add_kernels_of(m, SIDE_HEAD);
	add_kernels_of(m, SIDE_BASE);
	for (size_t i = 0; i < k->frames.count; i++) {
		struct kernel_frame frame = kernel_frame_at(k, i);
		const char *text = k->texts.items[frame.text].text;

		if (!frame.is_launch)
			k->function_of[i] = add_function(m, SIZE_MAX, text, text);
	}
}

static uint32_t name_stack(void *matcher, enum side side, uint32_t stack)
{
	struct kernel_matcher *m = matcher;
	size_t count;
	const uint32_t *frames = stack_items(&m->profile->stacks, stack, &count);

	(void)side;
	m->stack.count = 0;
	for (size_t i = 0; i < count; i++)
		*ARRAY_ADD(m->stack) = m->profile->function_of[frames[i]];
	return (uint32_t)names_add_bytes(&m->table->stacks, m->stack.items,
					 count * sizeof(uint32_t));
}

static int check_launches(const struct kernel_profile *k, struct error *err)
{
	const char *per = k->list.settings->per;
	uint64_t visits = 0;

	if (run_list_weight(&k->list) <= 0)
		return error_set(err, STATUS_FAILED, "%s",
				 k->was_recorded
					 ? "the input has no kernels: none was launched "
					   "while it was traced"
					 : "the input holds no kernels; record them with -K, "
					   "as in gpubench -K -o ab.gpr OLD NEW");
	FOR_EACH_RUN(run, &k->list)
	visits += run->visits;
	if (!per || visits)
		return 0;
	if (!k->range_names.count)
		return error_set(err, STATUS_FAILED, "--per: the input has no ranges or phases");
	return error_no_match(err, "range", per, &k->range_names);
}

static int choose_sides(struct kernel_profile *k, bool is_quiet, struct error *err)
{
	const char *per = k->list.settings->per;
	int rc = run_list_choose_sides(&k->list, is_quiet, err);

	for (int i = 0; i < SIDE_COUNT; i++) {
		const struct side_totals *side = &k->list.totals[i];

		if (per && side->runs && !side->visits)
			return error_set(err, STATUS_FAILED, "%s has no range that matches '%s'",
					 side->name, per);
		if (per && side->weight <= 0 && side->unfiltered_weight > 0)
			return error_set(err, STATUS_FAILED, "%s has no launches in '%s'%s",
					 side->name, per,
					 k->list.settings->where.count ? " that pass --where" : "");
		if (side->lost)
			cli_warn("%s lacks %" PRIu64 " launches that were lost or left out",
				 side->name, side->lost);
	}
	return rc;
}

int kernel_profile_fill_table(struct kernel_profile *k, struct weight_table *table, bool is_quiet,
			      struct error *err)
{
	if (check_launches(k, err) < 0 || choose_sides(k, is_quiet, err) < 0)
		return -1;

	struct kernel_matcher m = { .profile = k,
				    .table = table,
				    .kernels = xcalloc(k->frames.count, sizeof(*m.kernels)) };

	k->function_of = xcalloc(k->frames.count, sizeof(*k->function_of));
	match_kernels(&m);
	run_list_fill_table(&k->list, table, name_stack, &m);
	names_clear(&m.stems);
	names_clear(&m.function_keys);
	free(m.kernels);
	free(m.families.items);
	free(m.stack.items);
	return 0;
}

void kernel_profile_free(struct kernel_profile *k)
{
	run_list_free(&k->list);
	names_clear(&k->texts);
	names_clear(&k->frames);
	names_clear(&k->stacks);
	names_clear(&k->range_names);
	free(k->function_of);
}
