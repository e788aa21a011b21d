#include "common/run/replicates.h"

#include <math.h>

#include "common/base/strings.h"
#include "common/cli/selection.h"

bool run_has_primary(const struct log_run *run, const char *name, const char *alias)
{
	const char *list = run_info(run, INFO_PRIMARY_METRIC);
	struct selection primary = { 0 };
	struct error ignored;
	bool has = list && selection_add(&primary, list, &ignored) == 0 &&
		   selection_offer(&primary, name, alias) >= 0;

	selection_free(&primary);
	return has;
}

bool run_measures_load(const struct log_run *run)
{
	for (size_t i = 0; run_info(run, INFO_PRIMARY_METRIC) && i < run->streams.count; i++)
		if (run_has_primary(run, run->streams.items[i]->name, run->streams.items[i]->alias))
			return true;
	return false;
}

/* A command that the recorder itself ended, after -d or a driver, has not failed. */
static bool has_failed(const struct log_run *run)
{
	const char *status = run_info(run, INFO_EXIT_STATUS);

	return status && strcmp(status, "0") != 0 && !run_measures_load(run) &&
	       (run_attribute(run, ATTRIBUTE_RESULT, RESULT_WALL) ||
		run_info(run, INFO_IMPORT_FORMAT));
}

void run_endings_add(struct run_endings *e, const struct run_identity *run)
{
	e->runs++;
	e->failures += run->failed;
	if (run->failed && (!e->status || strverscmp(run->exit_status, e->status) > 0))
		e->status = run->exit_status;
}

bool run_endings_alike(const struct run_endings *a, const struct run_endings *b)
{
	if (!a->failures || !b->failures)
		return a->failures == b->failures;
	return !strcmp(a->status, b->status) &&
	       fabs((double)a->failures / (double)a->runs -
		    (double)b->failures / (double)b->runs) <= MAX_FAILURE_SHARE_GAP;
}

/* Runs that name no benchmark are of the same one only if they came in the same file. */
static size_t benchmark_of(struct run_set *set, const struct log_run *run, size_t operand)
{
	const char *id = run_info(run, INFO_BENCHMARK), *file = run_info(run, INFO_IMPORT_FILE);
	uintptr_t key[] = { id ? SIZE_MAX : operand,
			    (uintptr_t)names_intern(&set->texts, id ? id : file) };
	size_t benchmark = names_add_bytes(&set->benchmarks, key, sizeof(key));

	if (benchmark == set->first_runs.count)
		*ARRAY_ADD(set->first_runs) = set->runs.count;
	return benchmark;
}

static struct display_order order_of(const struct run_set *set, const char *index, size_t benchmark)
{
	struct display_order order = { .run = set->first_runs.items[benchmark] };
	struct number n;

	if (index && number_parse(index, &n) && number_in_units(n, 0, &order.index))
		return order;
	return (struct display_order){ .run = set->runs.count };
}

const struct run_identity *run_set_add(struct run_set *set, const struct log_run *run,
				       size_t operand)
{
	const char *file = run_info(run, INFO_IMPORT_FILE);
	size_t benchmark = benchmark_of(set, run, operand);
	struct run_identity id = {
		.operand = operand,
		.variant_tag = names_intern(&set->texts, run_tag(run, TAG_VARIANT)),
		.workload_tag = names_intern(&set->texts, run_tag(run, TAG_WORKLOAD)),
		.rank = names_intern(&set->ranks, run_tag(run, TAG_RANK)),
		.round = names_intern(&set->texts, run_tag(run, TAG_ROUND)),
		.host = names_intern(&set->texts, run_info(run, INFO_HOST)),
		.exit_status = names_intern(&set->texts, run_info(run, INFO_EXIT_STATUS)),
		.origin = names_intern(&set->texts, file ? file : run_info(run, INFO_COMMAND)),
		.command = names_intern(&set->texts, run_info(run, INFO_COMMAND)),
		.variant_order = order_of(set, run_info(run, INFO_VARIANT_INDEX), benchmark),
		.workload_order = order_of(set, run_info(run, INFO_WORKLOAD_INDEX), benchmark),
		.failed = has_failed(run),
		.is_from_cut_file = run_info(run, INFO_IMPORT_CUT_SHORT),
	};
	const char *condition[] = { unless_empty(id.variant_tag), unless_empty(id.workload_tag),
				    id.rank };
	uintptr_t trial[] = { id.round ? benchmark : set->runs.count, (uintptr_t)id.round };

	id.condition = names_add_bytes(&set->conditions, condition, sizeof(condition));
	id.trial = names_add_bytes(&set->trials, trial, sizeof(trial));
	*ARRAY_ADD(set->runs) = id;
	return &set->runs.items[set->runs.count - 1];
}

struct naming {
	struct run_set *set;
	const struct sides *sides;
	const char **side_tags; /* the variant that each side's runs name, if any */
	bool tags_name_sides;	/* each side has one, and no two the same */
};

struct named_run {
	struct display_order order;
	size_t run;
	const char *name;
};

/*
 * An imported file names its untagged runs, but runs of different commands are no replicates. So if
 * any file holds several commands, the commands are the variants.
 */
static void tag_by_command(struct run_set *set)
{
	struct names files = { 0 }, commands = { 0 };

	for (size_t i = 0; i < set->runs.count; i++) {
		const struct run_identity *run = &set->runs.items[i];
		const char *key[] = { run->origin, run->command };

		if (!run->variant_tag && run->command) {
			names_add(&files, run->origin);
			names_add_bytes(&commands, key, sizeof(key));
		}
	}
	for (size_t i = 0; commands.count > files.count && i < set->runs.count; i++)
		if (!set->runs.items[i].variant_tag)
			set->runs.items[i].variant_tag = set->runs.items[i].command;
	names_clear(&files);
	names_clear(&commands);
}

static void survey_sides(struct naming *n)
{
	struct names distinct = { 0 };

	for (size_t i = 0; n->sides->names.count && i < n->set->runs.count; i++) {
		const struct run_identity *run = &n->set->runs.items[i];
		const char **tag = &n->side_tags[sides_of(n->sides, run->operand)];

		n->set->sides_hold_variants |= *tag && run->variant_tag && *tag != run->variant_tag;
		*tag = *tag ? *tag : run->variant_tag;
	}
	for (size_t i = 0; i < n->sides->names.count; i++)
		if (n->side_tags[i])
			names_add(&distinct, n->side_tags[i]);
	n->tags_name_sides =
		!n->set->sides_hold_variants && distinct.count == n->sides->names.count;
	names_clear(&distinct);
}

static const char *side_name(const struct naming *n, size_t side)
{
	return n->tags_name_sides ? n->side_tags[side] : n->sides->names.items[side];
}

static const char *variant_name(const struct naming *n, const struct run_identity *run)
{
	if (n->sides->names.count)
		return side_name(n, sides_of(n->sides, run->operand));
	return run->variant_tag ? run->variant_tag : run->origin ? run->origin : "(unnamed)";
}

const char *run_set_workload_name(struct run_set *set, const struct run_identity *run)
{
	const char *workload = run->workload_tag ? run->workload_tag : "";
	const char *variant = set->sides_hold_variants && run->variant_tag ? run->variant_tag : "";
	const char *rank = set->ranks.count > 1 && run->rank ? run->rank : "";
	AUTO_FREE char *text = xasprintf("%s%s%s%s%s%s", variant, *variant && *workload ? "," : "",
					 workload, *rank && (*variant || *workload) ? "," : "",
					 *rank ? TAG_RANK "=" : "", rank);

	return names_intern(&set->texts, text);
}

static int by_display_order(const void *a, const void *b)
{
	const struct named_run *x = a, *y = b;

	return COMPARE(x->order.run, y->order.run) ?: COMPARE(x->order.index, y->order.index) ?: COMPARE(x->run, y->run);
}

static void number_runs(struct naming *n, bool by_variant)
{
	struct run_set *set = n->set;
	AUTO_FREE struct named_run *named = xcalloc(set->runs.count, sizeof(*named));

	for (size_t i = 0; i < set->runs.count; i++) {
		const struct run_identity *run = &set->runs.items[i];
		bool is_placed_as_variant =
			by_variant || (n->set->sides_hold_variants && !run->workload_tag);

		named[i] = (struct named_run){
			is_placed_as_variant ? run->variant_order : run->workload_order, i,
			by_variant ? variant_name(n, run) : run_set_workload_name(set, run)
		};
	}
	qsort(named, set->runs.count, sizeof(*named), by_display_order);
	for (size_t i = 0; i < set->runs.count; i++) {
		struct run_identity *run = &set->runs.items[named[i].run];

		if (by_variant)
			run->variant = names_add(&set->variants, named[i].name);
		else
			run->workload = names_add(&set->workloads, named[i].name);
	}
}

void run_set_arrange(struct run_set *set, const struct sides *sides)
{
	struct naming n = { .set = set,
			    .sides = sides,
			    .side_tags = xcalloc(sides->names.count, sizeof(*n.side_tags)) };

	tag_by_command(set);
	survey_sides(&n);
	for (size_t i = 0; i < sides->names.count; i++)
		names_add(&set->variants, side_name(&n, i));
	number_runs(&n, true);
	number_runs(&n, false);
	free(n.side_tags);
}

void run_set_free(struct run_set *set)
{
	struct names *all[] = { &set->texts, &set->conditions, &set->trials,   &set->benchmarks,
				&set->ranks, &set->variants,   &set->workloads };

	for (size_t i = 0; i < COUNT_OF(all); i++)
		names_clear(all[i]);
	free(set->runs.items);
	free(set->first_runs.items);
}
