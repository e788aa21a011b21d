#include "symdiff/runs/choose_sides.h"

#include "common/base/strings.h"
#include "common/cli/cli.h"
#include "common/cli/selection.h"

static const char *variant_of(const struct replicate *run)
{
	return run->id.variant_tag ? run->id.variant_tag : "";
}

/* Every run has been added to the set, and runs are numbered from 1. */
static size_t shown_place(const struct run_list *l, const struct replicate *run)
{
	return l->set.runs.items[run->number - 1].variant;
}

static const char *name_of_only_side(const struct run_list *l)
{
	const struct sides *operands = &l->settings->operands;
	const char *path = operands->paths.count ? operands->paths.items[0] : "-";

	return l->runs.items->id.variant_tag ?: strcmp(path, "-") != 0 ? path : "standard input";
}

static int sides_by_variant(struct run_list *l, struct error *err)
{
	const struct replicate *firsts[SIDE_COUNT] = { 0 };
	struct names variants = { 0 };

	FOR_EACH_RUN(run, l)
	{
		size_t index = names_add(&variants, variant_of(run));

		if (index < SIDE_COUNT && !firsts[index])
			firsts[index] = run;
	}

	run_set_arrange(&l->set, &(struct sides){ 0 });

	size_t count = variants.count;
	names_clear(&variants);
	l->has_one_side = !firsts[1];
	if (l->has_one_side) {
		l->totals[SIDE_BASE].name = name_of_only_side(l);
		return 0;
	}
	if (count > SIDE_COUNT)
		return error_set(
			err, STATUS_FAILED,
			"the log has %zu variants, and two can be compared; leave the others "
			"out, as in --where 'variant!=%s'",
			count, variant_of(firsts[1]));

	/* The rounds are shuffled, so the baseline need not have run first. */
	bool is_reversed = shown_place(l, firsts[1]) < shown_place(l, firsts[0]);
	l->totals[SIDE_BASE].name = variant_of(firsts[is_reversed]);
	l->totals[SIDE_HEAD].name = variant_of(firsts[!is_reversed]);
	FOR_EACH_RUN(run, l)
	run->side = strcmp(variant_of(run), l->totals[SIDE_BASE].name) != 0 ? SIDE_HEAD : SIDE_BASE;
	return 0;
}

static int sides_by_operand(struct run_list *l, const struct sides *operands, struct error *err)
{
	FOR_EACH_RUN(run, l)
	{
		run->side = (enum side)sides_of(operands, run->id.operand);
		if (run > l->runs.items && run[-1].id.operand == run->id.operand &&
		    strcmp(variant_of(run - 1), variant_of(run)) != 0)
			return error_set(
				err, STATUS_FAILED,
				"%s has several variants, which are no replicates of each other; "
				"give it alone, or choose one, as in --where 'variant=%s'",
				operands->paths.items[run->id.operand], variant_of(run));
	}
	for (int side = 0; side < SIDE_COUNT; side++)
		l->totals[side].name = operands->names.items[side];
	return 0;
}

/* What a run lost would look like work that it did not do. */
static void leave_out_flawed(struct run_list *l)
{
	bool has_whole_run[SIDE_COUNT] = { false }, has_weight[SIDE_COUNT] = { false };

	FOR_EACH_RUN(run, l)
	{
		has_whole_run[run->side] |= !run->flaw;
		has_weight[run->side] |= run->weight > 0;
	}
	FOR_EACH_RUN(run, l)
	{
		/* A side with no weight at all gets an error of its own. */
		if (!run->flaw || !has_weight[run->side])
			continue;
		run->is_left_out = has_whole_run[run->side];
		cli_warn_partial("run %d %s, %s", run->number, run->flaw,
				 run->is_left_out ? "and is left out"
						  : "so its weights are too low");
	}
	run_list_drop_left_out(l);
}

/* Do two runs that would count as replicates differ in their workload tag, or else their rank? */
static bool mixes(struct run_list *l, bool ranks)
{
	struct names groups = { 0 }, kinds = { 0 };

	FOR_EACH_RUN(run, l)
	{
		uintptr_t key[] = { run->side, run->group,
				    (uintptr_t)(ranks ? run_set_workload_name(&l->set, &run->id)
						      : unless_empty(run->id.workload_tag)) };

		names_add_bytes(&groups, key, 2 * sizeof(*key));
		names_add_bytes(&kinds, key, sizeof(key));
	}

	bool is_mixed = kinds.count > groups.count;
	names_clear(&groups);
	names_clear(&kinds);
	return is_mixed;
}

static int separate_workloads(struct run_list *l, bool is_quiet, struct error *err)
{
	bool mixes_tags = mixes(l, false);
	const char *example = l->runs.items->id.workload_tag;

	if (l->settings->by && mixes_tags)
		return error_set(err, STATUS_FAILED,
				 "the runs have several workloads, which are no replicates of each "
				 "other; choose one, as in --where 'workload=%s'",
				 example ? example : "");
	l->separates_workloads = mixes(l, true);
	if (l->separates_workloads && !is_quiet)
		cli_say("the runs have several %s, so each is compared alone",
			mixes_tags ? "workloads" : "ranks");
	FOR_EACH_RUN(run, l)
	run->workload = l->separates_workloads ? run_set_workload_name(&l->set, &run->id)
					       : names_intern(&l->set.texts, "");
	return 0;
}

static void add_repeat(struct replicate *first, const struct replicate *repeat)
{
	for (size_t i = 0; i < repeat->cells.count; i++)
		*ARRAY_ADD(first->cells) = repeat->cells.items[i];
	for (size_t i = 0; i < repeat->modules.count; i++)
		*ARRAY_ADD(first->modules) = repeat->modules.items[i];
	first->weight += repeat->weight;
	first->count += repeat->count;
	first->unfiltered_weight += repeat->unfiltered_weight;
	first->uncalled_weight += repeat->uncalled_weight;
	first->lost += repeat->lost;
	first->visits += repeat->visits;
	first->idle_visits += repeat->idle_visits;
	first->repeats++;
	if (repeat->id.failed)
		first->id = repeat->id;
}

/* Runs of one round are not independent, so they count once, as their mean. */
static void average_repeats(struct run_list *l, bool is_quiet)
{
	AUTO_FREE size_t *firsts = xcalloc(l->runs.count, sizeof(*firsts));
	struct names trials = { 0 };

	for (size_t i = 0; i < l->runs.count; i++) {
		struct replicate *run = &l->runs.items[i];
		uintptr_t key[] = { run->id.trial, run->side, run->group,
				    (uintptr_t)run->workload };
		size_t known = trials.count, trial = names_add_bytes(&trials, key, sizeof(key));

		run->is_left_out = trial < known;
		if (run->is_left_out)
			add_repeat(&l->runs.items[firsts[trial]], run);
		else
			firsts[trial] = i;
	}
	if (trials.count < l->runs.count && !is_quiet)
		cli_say("runs that share a round count once, as their mean");
	run_list_drop_left_out(l);
	FOR_EACH_RUN(run, l)
	replicate_divide(run, 1 + run->repeats);
	names_clear(&trials);
}

/* Where --by names a tag of runs, one that lacks it is no replicate of those that have it. */
static void group_untagged_runs(struct run_list *l)
{
	bool by_runs = false;

	FOR_EACH_RUN(run, l)
	by_runs |= run->group != NO_GROUP;
	FOR_EACH_RUN(run, l)
	if (by_runs && run->group == NO_GROUP)
		run->group = (uint32_t)names_add(&l->groups, "");
}

static int sum_side(struct run_list *l, enum side which, bool is_quiet, struct error *err)
{
	struct side_totals *side = &l->totals[which];
	const struct replicate *failed = NULL;
	const char *what = weighed_names[l->weighed].many;

	FOR_EACH_RUN(run, l)
	{
		if (run->side != which)
			continue;
		side->runs++;
		side->weight += run->weight;
		side->unfiltered_weight += run->unfiltered_weight;
		side->uncalled_weight += run->uncalled_weight;
		side->lost += run->lost;
		side->visits += run->visits;
		side->idle_visits += run->idle_visits;
		if (run->id.failed)
			failed = run;
	}
	if (side->weight <= 0 && (side->unfiltered_weight > 0 || !side->runs))
		return error_set(err, STATUS_FAILED, "%s has no %s that pass --where", side->name,
				 what);
	if (side->weight <= 0)
		return error_set(err, STATUS_FAILED, "%s has no %s", side->name, what);
	if (failed && !is_quiet)
		cli_warn("run %d, of %s, ended with status %s", failed->number, side->name,
			 failed->id.exit_status);
	return 0;
}

int run_list_choose_sides(struct run_list *l, bool is_quiet, struct error *err)
{
	const struct diff_settings *s = l->settings;
	const char *unknown_tag = run_list_unknown_tag(l);

	if (unknown_tag)
		return error_no_match(err, "tag", unknown_tag, &l->tag_keys);
	FOR_EACH_RUN(run, l)
	run->is_left_out |= (run->unmet_tests & l->tests_on_runs) != 0;
	run_list_drop_left_out(l);
	if (!l->runs.count)
		return error_set(err, STATUS_FAILED, "there are no %s that pass --where",
				 weighed_names[l->weighed].many);
	if ((s->operands.names.count ? sides_by_operand(l, &s->operands, err)
				     : sides_by_variant(l, err)) < 0)
		return -1;
	leave_out_flawed(l);
	group_untagged_runs(l);
	if (separate_workloads(l, is_quiet, err) < 0)
		return -1;
	average_repeats(l, is_quiet);
	if (sum_side(l, SIDE_BASE, is_quiet, err) < 0)
		return -1;
	return l->has_one_side ? 0 : sum_side(l, SIDE_HEAD, is_quiet, err);
}
