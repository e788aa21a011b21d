#include "analyze/compare/judge.h"

#include <math.h>

#include "common/output/table.h"
#include "common/stats/holm.h"
#include "common/stats/outliers.h"

/* Outliers get a note if one side's lie this many times as far out, in all, as the other's. */
#define LOPSIDED_OUTLIERS 3

struct judge {
	const struct dataset *d;
	const struct judge_options *options;
	struct remarks *notes;
	struct pair *pair;
};

/* The series of one workload. */
struct series_span {
	const struct variant_series *first, *end;
};

static const char *variant_name(const struct judge *j, size_t variant)
{
	return j->d->set.variants.items[variant].text;
}

static const char *workload_name(const struct judge *j, const struct variant_series *s)
{
	return j->d->set.workloads.items[s->workload].text;
}

static const struct variant_series *find_variant(struct series_span slice, size_t variant)
{
	for (const struct variant_series *s = slice.first; s < slice.end; s++)
		if (s->variant == variant)
			return s;
	return NULL;
}

/* The variant's primary series, or else its first. */
static const struct variant_series *primary_of(struct series_span workload, size_t variant)
{
	for (const struct variant_series *s = workload.first; s < workload.end; s++)
		if (s->variant == variant && s->role == ROLE_PRIMARY)
			return s;
	return find_variant(workload, variant);
}

/* Copies the values of the trials that both have, and gives their count. */
static size_t match_trials(const struct variant_series *a, const struct variant_series *b,
			   double *x, double *y)
{
	size_t count = 0;

	for (size_t i = 0, k = 0; i < a->count && k < b->count;) {
		size_t first = a->runs[i]->trial, second = b->runs[k]->trial;

		if (first == second) {
			x[count] = a->values[i];
			y[count++] = b->values[k];
		}
		i += first <= second;
		k += second <= first;
	}
	return count;
}

struct two_samples row_samples(const struct comparison_row *row, double **storage)
{
	const struct variant_series *a = row->baseline, *b = row->candidate;
	size_t fewer = a->count < b->count ? a->count : b->count;
	double *x = *storage = xcalloc(2 * fewer, sizeof(*x)), *y = x + fewer;
	size_t shared = match_trials(a, b, x, y);

	/* Pairing drops the runs that have no partner, so pair only if most runs have one. */
	if (2 * shared > fewer)
		return (struct two_samples){ x, y, shared, shared, true };
	return (struct two_samples){ a->values, b->values, a->count, b->count, false };
}

static void estimate(const struct judge *j, struct comparison_row *row)
{
	AUTO_FREE double *storage = NULL;
	struct two_samples samples = row_samples(row, &storage);

	row->is_paired = samples.paired;
	row->baseline_n = samples.x_count;
	row->candidate_n = samples.y_count;
	row->effect = effect_of(&samples, j->options->method, j->options->seed);
}

/* Where some runs on each side did their work, the estimate still tells something. */
static void withhold_if_ended_unlike(const struct judge *j, struct comparison_row *row)
{
	size_t workload = row->baseline->workload;
	const struct run_endings *a = dataset_endings(j->d, workload, j->pair->baseline);
	const struct run_endings *b = dataset_endings(j->d, workload, j->pair->candidate);
	bool has_good_runs = a->failures < a->runs && b->failures < b->runs;
	struct effect *e = &row->effect;

	row->ended_unlike = !run_endings_alike(a, b);
	if (!row->ended_unlike)
		return;
	e->pct = (struct change){ has_good_runs ? e->pct.estimate : NAN, NAN, NAN, NAN };
	e->absolute = (struct change){ has_good_runs ? e->absolute.estimate : NAN, NAN, NAN, NAN };
}

static void set_unjudged(struct pair *pair, const char *fmt, ...) PRINTF_LIKE(2);

static void set_unjudged(struct pair *pair, const char *fmt, ...)
{
	if (!pair->unjudged)
		pair->unjudged = FORMAT_ARGUMENTS(fmt);
}

static bool is_from_cut_file(const struct dataset *d, size_t variant)
{
	for (size_t i = 0; i < d->set.runs.count; i++)
		if (d->set.runs.items[i].variant == variant &&
		    d->set.runs.items[i].is_from_cut_file)
			return true;
	return false;
}

/* This goes by the runs and not by their figures, since a run that failed may have none. */
static void check_endings(struct judge *j)
{
	const char *from = variant_name(j, j->pair->baseline),
		   *to = variant_name(j, j->pair->candidate);
	bool is_cut = is_from_cut_file(j->d, j->pair->candidate);

	for (size_t i = 0; i < j->d->set.workloads.count; i++) {
		const struct run_endings *a = dataset_endings(j->d, i, j->pair->baseline);
		const struct run_endings *b = dataset_endings(j->d, i, j->pair->candidate);
		const char *workload = j->d->set.workloads.items[i].text;

		if (a && !b && is_cut)
			set_unjudged(j->pair, "%.150s is cut short, and lacks %.150s", to,
				     workload);
		if (!a || !b || run_endings_alike(a, b))
			continue;
		remarks_add(j->notes, workload,
			    "there is no verdict, as the runs of %s and %s did not end alike", from,
			    to);
		set_unjudged(
			j->pair,
			"%s%.120s%s%.120s failed in %zu of %zu runs, and %.120s in %zu of %zu%s",
			*workload ? "on " : "", workload, *workload ? ", " : "", to, b->failures,
			b->runs, from, a->failures, a->runs,
			a->status && b->status && a->status != b->status ? ", with another status"
									 : "");
	}
}

static double share_lacking(const struct judge *j, const struct variant_series *s)
{
	return 1 -
	       (double)s->run_count / (double)dataset_endings(j->d, s->workload, s->variant)->runs;
}

/* The candidate's figures must stand for its runs, or the gate could pass on the wrong ones. */
static void check_figures(struct judge *j, const struct variant_series *a,
			  const struct variant_series *b)
{
	const char *doubt =
		2 * b->unlike_trials > b->count
			? "runs that share a round differ over twofold, so they may need a workload each"
		: share_lacking(j, b) - share_lacking(j, a) > MAX_FAILURE_SHARE_GAP
			? "many runs have no figure, as if they failed"
			: NULL;

	if (!doubt)
		return;

	AUTO_FREE char *label = dataset_series_label(j->d, b);
	remarks_add(j->notes, label, "in %s, %s", variant_name(j, b->variant), doubt);
	set_unjudged(j->pair, "in %.150s, %s: %.200s", variant_name(j, b->variant), doubt, label);
}

static void add_row(struct judge *j, const struct variant_series *a, const struct variant_series *b)
{
	enum role role = a->role > b->role ? a->role : b->role;
	struct comparison_row row = { .baseline = a,
				      .candidate = b,
				      .metric = &j->d->metrics.items[a->metric],
				      .role = role,
				      .is_primary = role == ROLE_PRIMARY && a->phase == WHOLE_RUN };

	estimate(j, &row);
	withhold_if_ended_unlike(j, &row);
	if (row.is_primary && !row.ended_unlike)
		check_figures(j, a, b);
	*ARRAY_ADD(j->pair->rows) = row;
}

static void note_unmatched(struct judge *j, const struct variant_series *s, bool phase_is_shared)
{
	const struct metric *m = &j->d->metrics.items[s->metric];
	AUTO_FREE char *label = dataset_series_label(j->d, s);
	AUTO_FREE char *place = *m->unit ? xasprintf("%s [%s]", label, m->unit) : xstrdup(label);

	if (phase_is_shared)
		remarks_add(j->notes, place, "only %s has these metrics",
			    variant_name(j, s->variant));
	else
		remarks_add(j->notes, j->d->phases.items[s->phase].text, "only %s has these phases",
			    variant_name(j, s->variant));
	if (s->role == ROLE_PRIMARY && s->phase == WHOLE_RUN)
		set_unjudged(j->pair, "%.400s is on one side only", label);
}

static void add_rows_of_phase(struct judge *j, struct series_span phase)
{
	bool is_shared =
		phase.first->phase == WHOLE_RUN ||
		(find_variant(phase, j->pair->baseline) && find_variant(phase, j->pair->candidate));

	for (struct series_span group = { phase.first, NULL }; group.first < phase.end;
	     group.first = group.end) {
		group.end = dataset_group_end(j->d, group.first);

		const struct variant_series *a = find_variant(group, j->pair->baseline);
		const struct variant_series *b = find_variant(group, j->pair->candidate);

		if (a && b)
			add_row(j, a, b);
		else if (a || b)
			note_unmatched(j, a ? a : b, is_shared);
	}
}

static int as_shown(const void *a, const void *b)
{
	const struct comparison_row *x = a, *y = b;
	int order;

	if (x->baseline->phase != y->baseline->phase)
		return x->baseline->phase < y->baseline->phase ? -1 : 1;
	if ((x->role == ROLE_PRIMARY) != (y->role == ROLE_PRIMARY))
		return x->role == ROLE_PRIMARY ? -1 : 1;
	if (x->metric->request != y->metric->request)
		return x->metric->request < y->metric->request ? -1 : 1;
	if (x->metric->source != y->metric->source)
		return x->metric->source < y->metric->source ? -1 : 1;
	if (x->metric->source == SOURCE_STREAM &&
	    (order = strverscmp(x->metric->name, y->metric->name)))
		return order;
	return COMPARE(x->metric, y->metric);
}

static void note_family_too_large(struct judge *j, double family, bool is_paired)
{
	bool runs_help =
		j->options->method == METHOD_HL || family * BOOTSTRAP_MIN_P <= SIGNIFICANCE;
	AUTO_FREE char *cure = !runs_help  ? xstrdup("")
			       : is_paired ? xasprintf("run %.0f rounds, or ",
						       ceil(log2(2 * family / SIGNIFICANCE)))
					   : xstrdup("add runs, or ");

	remarks_add(
		j->notes, NULL,
		"among so many rows only a primary metric can be significant; %schoose with --metric",
		cure);
}

static void give_verdicts(struct judge *j, struct comparison_row *rows, size_t count)
{
	double *p_values = xcalloc(count, sizeof(*p_values)), least_p = 1, family = 0;

	for (size_t i = 0; i < count; i++) {
		p_values[i] = rows[i].is_primary ? NAN : rows[i].effect.pct.p_value;
		family += !isnan(p_values[i]);
		least_p = isnan(p_values[i]) ? least_p : fmin(least_p, rows[i].effect.least_p);
	}
	holm_adjust(p_values, count);
	for (size_t i = 0; i < count; i++) {
		struct change *c = &rows[i].effect.pct;

		c->p_value = isnan(p_values[i]) ? c->p_value : p_values[i];
		rows[i].verdict = verdict_of(c, j->options->tolerance_pct);
	}
	if (family && family * least_p > SIGNIFICANCE)
		note_family_too_large(j, family, rows->is_paired);
	free(p_values);
}

/* A median does not move for a few slow runs, though a user may mind them most. */
static void note_outliers(struct judge *j, const struct comparison_row *row, const char *label)
{
	const struct variant_series *sides[] = { row->baseline, row->candidate };
	struct outliers found[2];

	outliers_find(sides[0]->values, sides[0]->count, sides[1]->values, sides[1]->count, found);
	for (size_t i = 0; i < 2; i++) {
		if (found[i].distance <= LOPSIDED_OUTLIERS * found[!i].distance)
			continue;

		char text[QUANTITY_TEXT_SIZE];
		AUTO_FREE char *place = xasprintf(
			"%s (%zu of %zu, as far as %s)", label, found[i].count, sides[i]->count,
			quantity_format(text, found[i].farthest, row->metric->unit, 3));

		remarks_add(
			j->notes, place,
			"%s has outliers, runs far from the rest, which a verdict does not weigh",
			variant_name(j, sides[i]->variant));
	}
}

static void note_row(struct judge *j, const struct comparison_row *row, bool whole_run_has_interval)
{
	const struct variant_series *a = row->baseline, *b = row->candidate;
	AUTO_FREE char *label = dataset_series_label(j->d, a);
	const char *place =
		row_has_interval(row) || whole_run_has_interval ? label : workload_name(j, a);

	if (row->ended_unlike)
		return;
	if (row_has_single_runs(row) && !whole_run_has_interval) {
		if (!j->d->has_summaries)
			remarks_add(
				j->notes, workload_name(j, a),
				"one run a side cannot give a verdict: too few runs to know the "
				"noise (gpubench repeats them)");
		return;
	}
	if (row->is_primary)
		note_outliers(j, row, label);
	if (!row_has_interval(row))
		remarks_add(j->notes, place, "too few runs for a 95%% interval, which takes %s",
			    row->is_paired		      ? "6 rounds"
			    : j->options->method == METHOD_HL ? "4 a side"
							      : "5 a side");
	if (!row->is_paired && a->phase == WHOLE_RUN)
		remarks_add(j->notes, NULL,
			    "the runs are not paired by rounds, so drift is not controlled");
	if (row->is_primary && (row->baseline_n < a->count || row->candidate_n < b->count))
		remarks_add(j->notes, workload_name(j, a),
			    "rounds that only one variant has are left out");
	if (row->is_primary && isinf(row->effect.pct.estimate))
		remarks_add(j->notes, label, "a change from zero has no percentage");
}

static void judge_workload(struct judge *j, struct series_span workload)
{
	const struct variant_series *a = find_variant(workload, j->pair->baseline);
	const struct variant_series *b = find_variant(workload, j->pair->candidate);
	size_t first_row = j->pair->rows.count;

	if (!a != !b && dataset_endings(j->d, workload.first->workload,
					a ? j->pair->candidate : j->pair->baseline))
		note_unmatched(j, primary_of(workload, (a ? a : b)->variant), true);
	else if (!a != !b)
		remarks_add(j->notes,
			    *workload_name(j, workload.first) ? workload_name(j, workload.first)
							      : "(unnamed)",
			    "only %s has these workloads, so they are not compared",
			    variant_name(j, (a ? a : b)->variant));
	for (struct series_span phase = { workload.first, workload.first };
	     a && b && phase.first < workload.end; phase.first = phase.end) {
		while (phase.end < workload.end && phase.end->phase == phase.first->phase)
			phase.end++;
		add_rows_of_phase(j, phase);
	}
	if (j->pair->rows.count == first_row)
		return;

	struct comparison_row *rows = j->pair->rows.items + first_row;
	size_t count = j->pair->rows.count - first_row;

	qsort(rows, count, sizeof(*rows), as_shown);
	for (size_t i = 0; i < count; i++)
		note_row(j, &rows[i], row_has_interval(rows));
	give_verdicts(j, rows, count);
}

static void add_geometric_means(struct judge *j)
{
	struct {
		double logs;
		size_t count;
		unsigned losses;
	} *sums = xcalloc(j->d->metrics.count, sizeof(*sums));
	bool has_primary = false;

	for (size_t i = 0; i < j->pair->rows.count; i++)
		has_primary |= j->pair->rows.items[i].is_primary;
	for (size_t i = 0; i < j->pair->rows.count; i++) {
		const struct comparison_row *row = &j->pair->rows.items[i];
		double log_ratio = log1p(row->effect.pct.estimate / 100);
		bool counts = has_primary ? row->is_primary : row->baseline->phase == WHOLE_RUN;

		if (counts && !row->ended_unlike && row->effect.x_median > 0 &&
		    isfinite(log_ratio)) {
			sums[row->baseline->metric].logs += log_ratio;
			sums[row->baseline->metric].count++;
			sums[row->baseline->metric].losses |= row_losses(row);
		}
	}
	for (size_t i = 0; i < j->d->metrics.count; i++)
		if (sums[i].count > 1)
			*ARRAY_ADD(j->pair->means) = (struct geometric_mean){
				&j->d->metrics.items[i], sums[i].count,
				100 * expm1(sums[i].logs / (double)sums[i].count), sums[i].losses
			};
	free(sums);
}

int judge_dataset(const struct dataset *d, const struct judge_options *options, struct judgement *j,
		  struct remarks *notes, struct error *err)
{
	size_t rows = 0;

	for (size_t i = 0; i < j->pairs.count; i++) {
		struct judge judge = { d, options, notes, &j->pairs.items[i] };
		const struct variant_series *end = d->series.items + d->series.count;

		check_endings(&judge);
		for (struct series_span w = { d->series.items, d->series.items }; w.first < end;
		     w.first = w.end) {
			while (w.end < end && w.end->workload == w.first->workload)
				w.end++;
			judge_workload(&judge, w);
		}
		add_geometric_means(&judge);
		rows += judge.pair->rows.count;
	}
	if (!j->pairs.count)
		remarks_add(notes, NULL, "there is only one variant, so nothing is compared");
	else if (!rows)
		return error_set(
			err, STATUS_FAILED,
			"nothing to compare: the variants have no workload in common, or no metric");
	return 0;
}

void judgement_free(struct judgement *j)
{
	for (size_t i = 0; i < j->pairs.count; i++) {
		free(j->pairs.items[i].rows.items);
		free(j->pairs.items[i].means.items);
		free(j->pairs.items[i].unjudged);
	}
	free(j->pairs.items);
}
