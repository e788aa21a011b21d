#include "symdiff/profile/choose_sides.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/strings.h"
#include "common/cli/cli.h"
#include "common/cli/selection.h"
#include "common/stats/quantile.h"

/* Where a folded line's weight is typically above this, it is a sum of periods and no count. */
#define MAX_TYPICAL_COUNT 1e5
#define MIN_SAMPLES_IN_FOLDED_RUN 1000

static const struct replicate *runs_end(const struct profile *p)
{
	return p->runs.count ? p->runs.items + p->runs.count : p->runs.items;
}

static void drop_left_out(struct profile *p)
{
	size_t kept = 0;

	for (struct replicate *run = p->runs.items; run < runs_end(p); run++) {
		if (run->is_left_out)
			replicate_free(run);
		else
			p->runs.items[kept++] = *run;
	}
	p->runs.count = kept;
}

static int check_tag(const struct profile *p, const char *key, struct error *err)
{
	if (!key || names_find(&p->tag_keys, key) != NAMES_NONE)
		return 0;
	return error_no_match(err, "tag", key, &p->tag_keys);
}

static int check_input(struct profile *p, const struct diff_settings *s, struct error *err)
{
	double weight = 0;

	if (event_choice_check(&p->event, err) < 0)
		return -1;

	AUTO_FREE char *warning = event_choice_warning(&p->event);
	if (warning)
		cli_warn("%s", warning);
	for (struct replicate *run = p->runs.items; run < runs_end(p); run++)
		weight += run->unfiltered_weight;
	if (!isfinite(weight))
		return error_set(err, STATUS_FAILED,
				 "the samples' weights are too large to add up");
	if (weight <= 0)
		return error_set(err, STATUS_FAILED,
				 "the input holds no samples; record them with -F, as in "
				 "gpubench -F 999 -o ab.gpr OLD NEW");
	for (size_t i = 0; i < s->where.count; i++)
		if (check_tag(p, s->where.items[i].key, err) < 0)
			return -1;
	return check_tag(p, s->by, err);
}

static const char *variant_of(const struct replicate *run)
{
	return run->id.variant_tag ? run->id.variant_tag : "";
}

/* Every run has been added to the set, and runs are numbered from 1. */
static size_t shown_place(const struct profile *p, const struct replicate *run)
{
	return p->set.runs.items[run->number - 1].variant;
}

static int sides_by_variant(struct profile *p, struct error *err)
{
	const struct replicate *firsts[SIDE_COUNT] = { 0 };
	struct names variants = { 0 };

	for (struct replicate *run = p->runs.items; run < runs_end(p); run++) {
		size_t index = names_add(&variants, variant_of(run));

		if (index < SIDE_COUNT && !firsts[index])
			firsts[index] = run;
	}

	run_set_arrange(&p->set, &(struct sides){ 0 });

	size_t count = variants.count;
	names_clear(&variants);
	if (!firsts[0] || !firsts[1])
		return error_set(
			err, STATUS_FAILED,
			"there is only one variant, and nothing to compare it with; give a log "
			"from gpubench, or files for each side: A... --vs B...");
	if (count > SIDE_COUNT)
		return error_set(
			err, STATUS_FAILED,
			"the log has %zu variants, and two can be compared; leave the others "
			"out, as in --where 'variant!=%s'",
			count, variant_of(firsts[1]));

	/* The rounds are shuffled, so the baseline need not have run first. */
	bool is_reversed = shown_place(p, firsts[1]) < shown_place(p, firsts[0]);
	p->sides[SIDE_BASE].totals.name = variant_of(firsts[is_reversed]);
	p->sides[SIDE_HEAD].totals.name = variant_of(firsts[!is_reversed]);
	for (struct replicate *run = p->runs.items; run < runs_end(p); run++)
		run->side = strcmp(variant_of(run), p->sides[SIDE_BASE].totals.name) != 0
				    ? SIDE_HEAD
				    : SIDE_BASE;
	return 0;
}

static int sides_by_operand(struct profile *p, const struct sides *operands, struct error *err)
{
	for (struct replicate *run = p->runs.items; run < runs_end(p); run++) {
		run->side = (enum side)sides_of(operands, run->id.operand);
		if (run > p->runs.items && run[-1].id.operand == run->id.operand &&
		    strcmp(variant_of(run - 1), variant_of(run)) != 0)
			return error_set(
				err, STATUS_FAILED,
				"%s has several variants, which are no replicates of each other; "
				"give it alone, or choose one, as in --where 'variant=%s'",
				operands->paths.items[run->id.operand], variant_of(run));
	}
	for (int side = 0; side < SIDE_COUNT; side++)
		p->sides[side].totals.name = operands->names.items[side];
	return 0;
}

/* A damaged run's lost samples would look like work that it did not do. */
static void leave_out_damaged(struct profile *p)
{
	bool has_whole_run[SIDE_COUNT] = { false };

	for (struct replicate *run = p->runs.items; run < runs_end(p); run++)
		has_whole_run[run->side] |= !run->is_damaged;
	for (struct replicate *run = p->runs.items; run < runs_end(p); run++) {
		if (!run->is_damaged)
			continue;
		run->is_left_out = has_whole_run[run->side];
		cli_warn_partial("run %d is damaged or cut short, %s", run->number,
				 run->is_left_out ? "and is left out"
						  : "so its weights are too low");
	}
	drop_left_out(p);
}

/* Do two runs that would count as replicates differ in their workload tag, or else their rank? */
static bool mixes(struct profile *p, bool ranks)
{
	struct names groups = { 0 }, kinds = { 0 };

	for (struct replicate *run = p->runs.items; run < runs_end(p); run++) {
		uintptr_t key[] = { run->side, run->group,
				    (uintptr_t)(ranks ? run_set_workload_name(&p->set, &run->id)
						      : unless_empty(run->id.workload_tag)) };

		names_add_bytes(&groups, key, 2 * sizeof(*key));
		names_add_bytes(&kinds, key, sizeof(key));
	}

	bool is_mixed = kinds.count > groups.count;
	names_clear(&groups);
	names_clear(&kinds);
	return is_mixed;
}

static int separate_workloads(struct profile *p, const char *by, struct error *err)
{
	bool mixes_tags = mixes(p, false);
	const char *example = p->runs.items->id.workload_tag;

	if (by && mixes_tags)
		return error_set(err, STATUS_FAILED,
				 "the runs have several workloads, which are no replicates of each "
				 "other; choose one, as in --where 'workload=%s'",
				 example ? example : "");
	p->separates_workloads = mixes(p, true);
	if (p->separates_workloads)
		cli_say("the runs have several %s, so each is compared alone",
			mixes_tags ? "workloads" : "ranks");
	for (struct replicate *run = p->runs.items; run < runs_end(p); run++)
		run->workload = p->separates_workloads ? run_set_workload_name(&p->set, &run->id)
						       : names_intern(&p->strings, "");
	return 0;
}

static void add_repeat(struct replicate *first, const struct replicate *repeat)
{
	for (size_t i = 0; i < repeat->cells.count; i++)
		*ARRAY_ADD(first->cells) = repeat->cells.items[i];
	for (size_t i = 0; i < repeat->modules.count; i++)
		*ARRAY_ADD(first->modules) = repeat->modules.items[i];
	first->weight += repeat->weight;
	first->samples += repeat->samples;
	first->unfiltered_weight += repeat->unfiltered_weight;
	first->lost_samples += repeat->lost_samples;
	first->repeats++;
}

/* Runs of one round are not independent, so they count once, as their mean. */
static void average_repeats(struct profile *p)
{
	AUTO_FREE size_t *firsts = xcalloc(p->runs.count, sizeof(*firsts));
	struct names trials = { 0 };

	for (size_t i = 0; i < p->runs.count; i++) {
		struct replicate *run = &p->runs.items[i];
		uintptr_t key[] = { run->id.trial, run->side, run->group,
				    (uintptr_t)run->workload };
		size_t known = trials.count, trial = names_add_bytes(&trials, key, sizeof(key));

		run->is_left_out = trial < known;
		if (run->is_left_out)
			add_repeat(&p->runs.items[firsts[trial]], run);
		else
			firsts[trial] = i;
	}
	if (trials.count < p->runs.count)
		cli_say("runs that share a round count once, as their mean");
	drop_left_out(p);
	for (struct replicate *run = p->runs.items; run < runs_end(p); run++) {
		for (size_t i = 0; i < run->cells.count; i++)
			run->cells.items[i].weight /= 1 + run->repeats;
		run->weight /= 1 + run->repeats;
		run->samples /= 1 + run->repeats;
		run->unfiltered_weight /= 1 + run->repeats;
	}
	names_clear(&trials);
}

/* Where --by names a tag of runs, one that lacks it is no replicate of those that have it. */
static void group_untagged_runs(struct profile *p)
{
	bool by_runs = false;

	for (struct replicate *run = p->runs.items; run < runs_end(p); run++)
		by_runs |= run->group != NO_GROUP;
	for (struct replicate *run = p->runs.items; run < runs_end(p); run++)
		if (by_runs && run->group == NO_GROUP)
			run->group = (uint32_t)names_add(&p->groups, "");
}

static int sum_side(struct profile *p, enum side which, struct error *err)
{
	struct side_profile *side = &p->sides[which];
	const struct replicate *failed = NULL;

	for (struct replicate *run = p->runs.items; run < runs_end(p); run++) {
		if (run->side != which)
			continue;
		side->totals.runs++;
		side->totals.weight += run->weight;
		side->totals.unfiltered_weight += run->unfiltered_weight;
		side->totals.lost_samples += run->lost_samples;
		if (run->id.failed)
			failed = run;
	}
	if (side->totals.weight <= 0 && (side->totals.unfiltered_weight > 0 || !side->totals.runs))
		return error_set(err, STATUS_FAILED, "%s has no samples that pass --where",
				 side->totals.name);
	if (side->totals.weight <= 0)
		return error_set(err, STATUS_FAILED, "%s has no samples%s%s", side->totals.name,
				 p->event.chosen ? " of the event " : "",
				 p->event.chosen ? p->event.chosen : "");
	if (side->totals.lost_samples)
		cli_warn("%s lost %" PRIu64
			 " samples while it was recorded, so its weights are too "
			 "low; record at a lower -F",
			 side->totals.name, side->totals.lost_samples);
	if (failed)
		cli_warn("run %d, of %s, ended with status %s", failed->number, side->totals.name,
			 failed->id.exit_status);
	return 0;
}

/* A folded line is a sum of samples, and does not say of how many. */
static double folded_sample_weight(struct profile *p)
{
	double *weights = p->folded_weights.items;
	size_t count = p->folded_weights.count;
	double run_weight =
		(p->sides[SIDE_BASE].totals.weight + p->sides[SIDE_HEAD].totals.weight) /
		(double)p->runs.count;

	doubles_sort(weights, count);

	double unit = fmin(weights[0], 1);
	if (quantile_of_sorted(weights, count, 0.5) <= unit * MAX_TYPICAL_COUNT)
		return unit;
	return fmin(weights[count / 10], run_weight / MIN_SAMPLES_IN_FOLDED_RUN);
}

static double mean_sample_weight(struct profile *p)
{
	double folded_weight = p->folded_weights.count ? folded_sample_weight(p) : 1;
	double weight = 0, samples = 0;

	for (struct replicate *run = p->runs.items; run < runs_end(p); run++) {
		weight += run->weight;
		samples += run->is_folded ? run->weight / folded_weight : run->samples;
	}
	return weight / samples;
}

int profile_choose_sides(struct profile *p, const struct diff_settings *s, struct error *err)
{
	if (check_input(p, s, err) < 0)
		return -1;
	for (struct replicate *run = p->runs.items; run < runs_end(p); run++)
		run->is_left_out |= (run->unmet_tests & p->tests_on_runs) != 0;
	drop_left_out(p);
	if (!p->runs.count)
		return error_set(err, STATUS_FAILED, "there are no samples that pass --where");
	if ((s->operands.names.count ? sides_by_operand(p, &s->operands, err)
				     : sides_by_variant(p, err)) < 0)
		return -1;
	leave_out_damaged(p);
	group_untagged_runs(p);
	if (separate_workloads(p, s->by, err) < 0)
		return -1;
	average_repeats(p);
	if (sum_side(p, SIDE_BASE, err) < 0 || sum_side(p, SIDE_HEAD, err) < 0)
		return -1;
	p->sample_weight = mean_sample_weight(p);
	return 0;
}
