#include "analyze/compare/gate.h"

#include <math.h>

#include "common/stats/holm.h"

#define CANNOT_TRIP "--fail-above cannot trip: "

/* A primary row that has an interval. */
struct gated_row {
	const struct comparison_row *row;
	const char *test; /* that gave its p-value */
};

struct gate {
	const struct dataset *d;
	double limit_pct;
	ARRAY(struct gated_row) rows;
	double *p_values; /* one for each row, corrected for their number */
};

static const char *variant_name(const struct dataset *d, size_t variant)
{
	return d->set.variants.items[variant].text;
}

static bool trips_alone(const struct comparison_row *row, double limit_pct)
{
	return row->effect.pct.p_value <= SIGNIFICANCE && row_is_worse(row) &&
	       fabs(row->effect.pct.estimate) > limit_pct;
}

/*
 * Among many rows a p-value must be tiny. The bootstrap's is not to be trusted that far out, and
 * the rank test's cannot get there with few runs, so a t test has a say too. Each errs toward the
 * worse half as often as its level, so the two together keep to that level. With skewed noise the t
 * test is safe only on pairs, so independent runs get it only where they need it.
 */
static double p_among(struct gated_row *gated, double family)
{
	AUTO_FREE double *storage = NULL;
	struct two_samples samples = row_samples(gated->row, &storage);
	struct effect ranks = effect_of(&samples, METHOD_HL, 0);
	bool asks_t = family * (samples.paired ? ranks.pct.p_value : ranks.least_p) > SIGNIFICANCE;
	double t_p = asks_t ? effect_t_test(&samples, !gated->row->metric->higher_is_better) : 1;

	gated->test = t_p < ranks.pct.p_value ? "t test" : "rank test";
	return fmin(t_p, ranks.pct.p_value);
}

static void test_rows(struct gate *g, const struct judgement *j, enum method method)
{
	for (size_t i = 0; i < j->pairs.count; i++) {
		for (size_t k = 0; k < j->pairs.items[i].rows.count; k++) {
			const struct comparison_row *row = &j->pairs.items[i].rows.items[k];

			if (row->is_primary && row_has_interval(row))
				*ARRAY_ADD(g->rows) = (struct gated_row){
					row, method == METHOD_HL ? "rank test" : "bootstrap"
				};
		}
	}
	g->p_values = xcalloc(g->rows.count, sizeof(*g->p_values));
	for (size_t i = 0; i < g->rows.count; i++) {
		struct gated_row *gated = &g->rows.items[i];

		/* A row that got better must not lower the bar for the others. */
		g->p_values[i] = !trips_alone(gated->row, g->limit_pct) ? 1
				 : g->rows.count == 1 ? gated->row->effect.pct.p_value
						      : p_among(gated, (double)g->rows.count);
	}
	holm_adjust(g->p_values, g->rows.count);
}

static int report_trip(const struct gate *g, size_t index, size_t count, struct error *err)
{
	const struct comparison_row *worst = g->rows.items[index].row;
	AUTO_FREE char *label = dataset_series_label(g->d, worst->baseline);
	AUTO_FREE char *text = isinf(worst->effect.pct.estimate)
				       ? xstrdup("up from zero")
				       : xasprintf("%+.4g%%", worst->effect.pct.estimate);

	if (count > 1)
		xappendf(&text, ", the worst of %zu", count);
	xappendf(&text, " (%s, p = %.2g", g->rows.items[index].test, g->p_values[index]);
	if (g->rows.count > 1)
		xappendf(&text, " with Holm's correction for %zu gated rows", g->rows.count);
	return error_set(err, STATUS_GATE,
			 "%.100s is worse than %.100s by more than %g%%: %.140s is %s)",
			 variant_name(g->d, worst->candidate->variant),
			 variant_name(g->d, worst->baseline->variant), g->limit_pct, label, text);
}

static int check_rows(const struct gate *g, struct remarks *notes, struct error *err)
{
	size_t worst = 0, count = 0;

	for (size_t i = 0; i < g->rows.count; i++) {
		const struct comparison_row *row = g->rows.items[i].row;

		if (g->p_values[i] <= SIGNIFICANCE) {
			if (!count++ || fabs(row->effect.pct.estimate) >
						fabs(g->rows.items[worst].row->effect.pct.estimate))
				worst = i;
		} else if (trips_alone(row, g->limit_pct)) {
			AUTO_FREE char *label = dataset_series_label(g->d, row->baseline);

			remarks_add(
				notes, label,
				"these are over the limit, but among %zu gated rows that may be "
				"chance, so they do not trip the gate; more rounds would tell",
				g->rows.count);
		}
	}
	return count ? report_trip(g, worst, count, err) : 0;
}

static int check_can_trip(const struct dataset *d, const struct pair *pair, struct error *err)
{
	bool has_primary = false;

	if (pair->unjudged)
		return error_set(err, STATUS_FAILED, CANNOT_TRIP "%s", pair->unjudged);
	for (size_t i = 0; i < pair->rows.count; i++) {
		const struct comparison_row *row = &pair->rows.items[i];

		has_primary |= row->is_primary;
		if (row->is_primary && !row_has_interval(row)) {
			AUTO_FREE char *label = dataset_series_label(d, row->baseline);

			return error_set(err, STATUS_FAILED, CANNOT_TRIP "%s has too few runs",
					 label);
		}
		/* Lost readings only thin a figure out, but these take from it. */
		if (row->is_primary &&
		    row_losses(row) & (LOSS_OF_COUNTS | LOSS_OF_LAUNCHES | LOSS_OF_RESULTS)) {
			AUTO_FREE char *label = dataset_series_label(d, row->baseline);
			char text[LOSS_TEXT_SIZE];

			return error_set(err, STATUS_FAILED,
					 CANNOT_TRIP "%.400s is in doubt, as %s", label,
					 loss_describe(text, row_losses(row)));
		}
	}
	if (has_primary)
		return 0;
	return error_set(err, STATUS_FAILED, CANNOT_TRIP "%.200s and %.200s have %s",
			 variant_name(d, pair->baseline), variant_name(d, pair->candidate),
			 pair->rows.count ? "no primary metric; name one with --metric"
					  : "no workload in common");
}

static bool looks_like_throughput(const struct metric *m)
{
	return pattern_matches("*/s", m->unit) || strcasestr(m->name, "per_sec") ||
	       pattern_matches("*_per_s", m->name) || strcasestr(m->name, "throughput") ||
	       strcasestr(m->name, "fps") || strcasestr(m->name, "flops");
}

static void note_direction(const struct gate *g, struct remarks *notes)
{
	for (size_t i = 0; i < g->rows.count; i++) {
		const struct metric *m = g->rows.items[i].row->metric;

		if (!m->higher_is_better && looks_like_throughput(m))
			remarks_add(
				notes, m->name,
				"without --higher-is-better, the gate takes a rise for the worse");
	}
}

int gate_check(const struct dataset *d, const struct judgement *j,
	       const struct judge_options *options, double limit_pct, struct remarks *notes,
	       struct error *err)
{
	struct gate g = { .d = d, .limit_pct = limit_pct };

	if (!j->pairs.count)
		return error_set(err, STATUS_FAILED, CANNOT_TRIP "there is only one variant");
	test_rows(&g, j, options->method);
	note_direction(&g, notes);

	int rc = check_rows(&g, notes, err);

	for (size_t i = 0; !rc && i < j->pairs.count; i++)
		rc = check_can_trip(d, &j->pairs.items[i], err);
	free(g.rows.items);
	free(g.p_values);
	return rc;
}
