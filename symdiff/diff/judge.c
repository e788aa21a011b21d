#include "symdiff/diff/judge.h"

#include <math.h>

#include "symdiff/diff/moderated.h"

size_t diff_least_runs(const struct diff *d)
{
	return diff_is_of_kernels(d) ? CENSUS_MIN_RUNS : MODERATED_MIN_RUNS;
}

static struct count_series counts_of(const struct census *c, enum side side, double sample_weight)
{
	struct count_series counts = { 0 };

	for (size_t i = 0; i < c->runs[side]; i++)
		count_series_add(&counts, i < c->totals[side].count
						  ? c->totals[side].items[i] / sample_weight
						  : 0);
	return counts;
}

static void test_samples(const struct diff *d, const struct census *series, struct change *changes)
{
	AUTO_FREE struct count_pair *pairs = xcalloc(d->rows.count, sizeof(*pairs));
	double sample_weight = d->table->sample_weight;

	for (size_t i = 0; i < d->rows.count; i++)
		pairs[i] = (struct count_pair){ counts_of(&series[i], SIDE_BASE, sample_weight),
						counts_of(&series[i], SIDE_HEAD, sample_weight) };
	moderated_test(pairs, d->rows.count, changes);
}

static enum verdict verdict_of_kernel(const struct change *change, const struct census *series,
				      double tolerance_pct)
{
	enum verdict verdict = verdict_of(change, tolerance_pct);

	if (census_came_or_went(series))
		return change->estimate > 0 ? VERDICT_HIGHER : VERDICT_LOWER;
	/* Runs agree so closely that the test finds the slight pull of a kernel's neighbours. */
	if (verdict != VERDICT_SAME && fabs(change->estimate) <= tolerance_pct)
		return VERDICT_INCONCLUSIVE;
	return verdict;
}

void diff_judge(struct diff *d, const struct census *series)
{
	AUTO_FREE struct change *changes = xcalloc(d->rows.count, sizeof(*changes));
	double tolerance_pct = d->settings->tolerance_pct;

	if (diff_is_of_kernels(d))
		census_test(series, d->rows.count, changes);
	else
		test_samples(d, series, changes);
	for (size_t i = 0; i < d->rows.count; i++) {
		struct diff_row *row = &d->rows.items[i];
		const struct diff_group *group = row->group;

		row->change = changes[i];
		/* Equal weights are no change at all, however their counts were rounded. */
		if (row->per_run[SIDE_BASE] == row->per_run[SIDE_HEAD])
			row->change.estimate = 0;
		row->has_verdict = group->runs[SIDE_BASE] >= diff_least_runs(d) &&
				   group->runs[SIDE_HEAD] >= diff_least_runs(d) &&
				   diff_group_ended_alike(group);
		if (!row->has_verdict)
			row->change = (struct change){ row->change.estimate, NAN, NAN, NAN };
		else if (diff_is_of_kernels(d))
			row->verdict = verdict_of_kernel(&row->change, &series[i], tolerance_pct);
		else
			row->verdict = verdict_of(&row->change, tolerance_pct);
	}
}
