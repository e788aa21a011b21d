#include "symdiff/profile/fill_table.h"

#include <inttypes.h>
#include <math.h>

#include "common/cli/cli.h"
#include "common/stats/quantile.h"
#include "symdiff/profile/match_functions.h"
#include "symdiff/profile/symbolize.h"
#include "symdiff/runs/choose_sides.h"

/* Where a folded line's weight is typically above this, it is a sum of periods and no count. */
#define MAX_TYPICAL_COUNT 1e5
#define MIN_SAMPLES_IN_FOLDED_RUN 1000

struct stack_namer {
	const struct profile *profile;
	struct weight_table *table;
	ARRAY(uint32_t) functions;
};

/* The stack of sites as one of functions, innermost first. There is at least one. */
static uint32_t name_stack(void *namer, enum side side, uint32_t stack)
{
	struct stack_namer *n = namer;
	const struct side_profile *s = &n->profile->sides[side];
	bool with_inlined = n->profile->list.settings->attribution != TO_ENCLOSING;
	const struct named_frame *frame = NULL;
	size_t count;
	const uint32_t *sites = stack_items(&n->profile->stacks, stack, &count);

	n->functions.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct frame_span span = s->spans[sites[i]];

		for (uint32_t k = 0; k < span.count; k++) {
			frame = &s->frames.items[span.first + k];
			if (!frame->is_dropped && (with_inlined || !frame->inlined))
				*ARRAY_ADD(n->functions) = frame->function;
		}
	}
	/* A stack may have been cut off inside an inlined call. */
	if (!n->functions.count && frame)
		*ARRAY_ADD(n->functions) = frame->function;
	return (uint32_t)names_add_bytes(&n->table->stacks, n->functions.items,
					 n->functions.count * sizeof(uint32_t));
}

static void fill(struct profile *p, struct weight_table *t)
{
	struct stack_namer namer = { .profile = p, .table = t };

	for (size_t i = 0; i < p->functions.count; i++)
		*ARRAY_ADD(t->functions) = p->functions.items[i];
	run_list_fill_table(&p->list, t, name_stack, &namer);
	t->event = p->event.chosen;
	t->sample_weight = p->sample_weight;
	free(namer.functions.items);
}

/* A folded line is a sum of samples, and does not say of how many. */
static double folded_sample_weight(struct profile *p)
{
	double *weights = p->folded_weights.items;
	size_t count = p->folded_weights.count;
	double run_weight = (p->list.totals[SIDE_BASE].weight + p->list.totals[SIDE_HEAD].weight) /
			    (double)p->list.runs.count;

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

	FOR_EACH_RUN(run, &p->list)
	{
		weight += run->weight;
		samples += run->is_folded ? run->weight / folded_weight : run->count;
	}
	return weight / samples;
}

static int check_samples(struct profile *p, struct error *err)
{
	double weight = run_list_weight(&p->list);

	if (event_choice_check(&p->event, err) < 0)
		return -1;

	AUTO_FREE char *warning = event_choice_warning(&p->event);
	if (warning)
		cli_warn("%s", warning);
	if (!isfinite(weight))
		return error_set(err, STATUS_FAILED,
				 "the samples' weights are too large to add up");
	if (weight <= 0)
		return error_set(
			err, STATUS_FAILED,
			"the input holds no samples and no kernels; record them with -F or "
			"-K, as in gpubench -F 999 -o ab.gpr OLD NEW");
	return 0;
}

static int choose_sides(struct profile *p, struct error *err)
{
	int rc = run_list_choose_sides(&p->list, false, err);

	for (int i = 0; i < SIDE_COUNT; i++) {
		const struct side_totals *side = &p->list.totals[i];

		if (side->runs && side->unfiltered_weight <= 0 && p->event.chosen)
			return error_set(err, STATUS_FAILED, "%s of the event %s", err->text,
					 p->event.chosen);
		if (side->lost)
			cli_warn("%s lost %" PRIu64
				 " samples while it was recorded, so its weights "
				 "are too low; record at a lower -F",
				 side->name, side->lost);
	}
	return rc;
}

int profile_fill_table(struct profile *p, struct weight_table *table, struct error *err)
{
	if (check_samples(p, err) < 0 || choose_sides(p, err) < 0)
		return -1;
	p->sample_weight = mean_sample_weight(p);
	if (profile_symbolize(p, err) < 0)
		return -1;
	profile_match_functions(p);
	fill(p, table);
	return 0;
}
