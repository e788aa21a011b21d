#include "analyze/compare/gate.h"

#include <math.h>

#define CANNOT_TRIP "--fail-above cannot trip: "

static const char *variant_name(const struct dataset *d, size_t variant)
{
	return d->set.variants.items[variant].text;
}

static bool trips(const struct comparison_row *row, double limit_pct)
{
	return row->is_primary && row->effect.pct.p_value <= SIGNIFICANCE && row_is_worse(row) &&
	       fabs(row->effect.pct.estimate) > limit_pct;
}

static int report_trip(const struct dataset *d, const struct comparison_row *worst, size_t count,
		       double limit_pct, struct error *err)
{
	AUTO_FREE char *label = dataset_series_label(d, worst->baseline);
	AUTO_FREE char *size = isinf(worst->effect.pct.estimate)
				       ? xstrdup("up from zero")
				       : xasprintf("%+.4g%%", worst->effect.pct.estimate);

	error_set(err, STATUS_GATE, "%.200s is worse than %.200s by more than %g%%: %.200s is %s",
		  variant_name(d, worst->candidate->variant),
		  variant_name(d, worst->baseline->variant), limit_pct, label, size);
	if (count > 1)
		error_set(err, STATUS_GATE, "%s, the worst of %zu", err->text, count);
	return -1;
}

static int cannot_trip(const struct dataset *d, const struct variant_series *s, const char *cause,
		       struct error *err)
{
	AUTO_FREE char *label = dataset_series_label(d, s);

	error_set(err, STATUS_FAILED, CANNOT_TRIP "%s %s", label, cause);
	return -1;
}

static int check_can_trip(const struct dataset *d, const struct pair *pair, struct error *err)
{
	bool has_primary = false;

	for (size_t i = 0; i < pair->rows.count; i++) {
		const struct comparison_row *row = &pair->rows.items[i];

		has_primary |= row->is_primary;
		if (row->is_primary && !row_has_interval(row))
			return cannot_trip(d, row->baseline, "has too few runs", err);
	}
	if (pair->unmatched_primary)
		return cannot_trip(d, pair->unmatched_primary, "is on one side only", err);
	if (has_primary)
		return 0;
	return error_set(err, STATUS_FAILED, CANNOT_TRIP "%.200s and %.200s have %s",
			 variant_name(d, pair->baseline), variant_name(d, pair->candidate),
			 pair->rows.count ? "no primary metric; name one with --metric"
					  : "no workload in common");
}

int gate_check(const struct dataset *d, const struct judgement *j, double limit_pct,
	       struct error *err)
{
	const struct comparison_row *worst = NULL;
	size_t count = 0;

	if (!j->pairs.count)
		return error_set(err, STATUS_FAILED, CANNOT_TRIP "there is only one variant");
	for (size_t i = 0; i < j->pairs.count; i++) {
		for (size_t k = 0; k < j->pairs.items[i].rows.count; k++) {
			const struct comparison_row *row = &j->pairs.items[i].rows.items[k];

			if (!trips(row, limit_pct))
				continue;
			count++;
			if (!worst ||
			    fabs(row->effect.pct.estimate) > fabs(worst->effect.pct.estimate))
				worst = row;
		}
	}
	if (worst)
		return report_trip(d, worst, count, limit_pct, err);
	for (size_t i = 0; i < j->pairs.count; i++)
		if (check_can_trip(d, &j->pairs.items[i], err) < 0)
			return -1;
	return 0;
}

static bool looks_like_throughput(const struct metric *m)
{
	return pattern_matches("*/s", m->unit) || strcasestr(m->name, "per_sec") ||
	       pattern_matches("*_per_s", m->name) || strcasestr(m->name, "throughput") ||
	       strcasestr(m->name, "fps") || strcasestr(m->name, "flops");
}

void gate_note_direction(const struct judgement *j, struct remarks *notes)
{
	for (size_t i = 0; i < j->pairs.count; i++) {
		for (size_t k = 0; k < j->pairs.items[i].rows.count; k++) {
			const struct comparison_row *row = &j->pairs.items[i].rows.items[k];

			if (row->is_primary && !row->metric->higher_is_better &&
			    looks_like_throughput(row->metric))
				remarks_add(
					notes, row->metric->name,
					"without --higher-is-better, the gate takes a rise for the worse");
		}
	}
}
