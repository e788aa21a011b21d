#include "analyze/compare/print_tables.h"

#include <math.h>
#include <stdio.h>

#include "common/base/strings.h"
#include "common/output/escape.h"
#include "common/output/table.h"
#include "common/stats/quantile.h"

#define ROWS_IN_SHORT_TABLE 20
#define WIDEST_NAME_AS_TITLE 14
#define DIGITS_SHOWN 4
#define LOSS_MARK " (lossy)"

/* Rows are ranked by interest. A short table shows each rank whose rows all fit in it. */
enum interest { INTEREST_ALWAYS, INTEREST_MAIN, INTEREST_WHOLE_RUN, INTEREST_ANY, INTEREST_NONE };

/* A table being built. A workload or phase is named only in its first row. */
struct table_builder {
	const struct printing *p;
	struct table table;
	const struct variant_series *previous;
	bool shows_phases, shows_counts;
};

static const char *variant_name(const struct printing *p, size_t variant)
{
	return p->d->set.variants.items[variant].text;
}

static void print_line(const struct printing *p, enum style style, const char *fmt, ...)
	PRINTF_LIKE(3);

/* In Markdown, a heading in bold or an item of a list. */
static void print_line(const struct printing *p, enum style style, const char *fmt, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(fmt);
	if (p->format == FORMAT_MARKDOWN) {
		out_text(p->out, style == STYLE_BOLD ? "**" : "- ");
		out_markdown_text(p->out, text);
		out_text(p->out, style == STYLE_BOLD ? "**\n" : "");
		out_char(p->out, '\n');
	} else {
		out_paragraph(p->out, style == STYLE_BOLD ? STYLE_PLAIN : style, "%s", text);
	}
}

static void print_built_table(struct table_builder *s)
{
	(s->p->format == FORMAT_MARKDOWN ? table_print_markdown : table_print)(&s->table,
									       s->p->out);
}

static void add_subject(struct table_builder *s, const struct variant_series *series,
			bool is_primary, unsigned losses)
{
	const struct dataset *d = s->p->d;
	bool new_workload = !s->previous || s->previous->workload != series->workload;
	bool new_phase = new_workload || s->previous->phase != series->phase;
	AUTO_FREE char *label = metric_label(&d->metrics.items[series->metric]);

	table_cell(&s->table, STYLE_PLAIN, "%s",
		   new_workload ? d->set.workloads.items[series->workload].text : "");
	table_cell(&s->table, STYLE_PLAIN, "%s",
		   new_phase && s->shows_phases ? d->phases.items[series->phase].text : "");
	table_cell(&s->table, is_primary ? STYLE_BOLD : STYLE_PLAIN, "%s%s", label,
		   losses ? LOSS_MARK : "");
	s->previous = series;
}

static void add_quantity(struct table_builder *s, double value, const char *unit)
{
	char text[QUANTITY_TEXT_SIZE];

	table_cell(&s->table, STYLE_PLAIN, "%s", quantity_format(text, value, unit, DIGITS_SHOWN));
}

/* Two or three digits, and more where a small change would look like none. */
static const char *format_pct(char out[QUANTITY_TEXT_SIZE], double pct)
{
	double size = fabs(pct);

	if (size >= 1e6 || (size && size < 0.005))
		snprintf(out, QUANTITY_TEXT_SIZE, "%+.1g%%", pct);
	else
		snprintf(out, QUANTITY_TEXT_SIZE, size ? "%+.*f%%" : "%.*f%%",
			 size >= 99.95 || !size ? 0
			 : size >= 0.095	? 1
						: 2,
			 pct);
	return out;
}

/* From a baseline of zero, a change is shown in the metric's unit. */
static const char *format_change(char out[QUANTITY_TEXT_SIZE], const struct comparison_row *row,
				 double pct, double absolute)
{
	char size[QUANTITY_TEXT_SIZE];

	if (isnan(absolute))
		return "";
	if (row->effect.x_median != 0 || absolute == 0)
		return format_pct(out, pct);
	quantity_format(size, fabs(absolute), row->metric->unit, 2);
	snprintf(out, QUANTITY_TEXT_SIZE, "%c%.100s", absolute < 0 ? '-' : '+', size);
	if (!strcmp(row->metric->unit, "%"))
		snprintf(out + strlen(out) - 1, sizeof(" pp"), " pp");
	return out;
}

static bool is_duration(const struct metric *m)
{
	return m->source == SOURCE_WALL || !strcmp(m->name, "seconds") ||
	       (m->stat == STAT_VALUE && m->source != SOURCE_CPU &&
		is_one_of(m->unit, (const char *const[]){ "s", "ms", "us", "ns", NULL }));
}

static bool is_significant(const struct comparison_row *row)
{
	return row->verdict == VERDICT_HIGHER || row->verdict == VERDICT_LOWER;
}

/* Red and green are for metrics whose good direction is known. */
static enum style style_of(const struct comparison_row *row)
{
	const struct metric *m = row->metric;

	if (!is_significant(row))
		return row->verdict == VERDICT_SAME || row_has_single_runs(row) ? STYLE_PLAIN
										: STYLE_DIM;
	if (!m->higher_is_better && row->role == ROLE_OTHER && m->source != SOURCE_CPU &&
	    !is_duration(m) && !is_one_of(m->unit, (const char *const[]){ "J", "W", "MiB", NULL }))
		return STYLE_DOUBTFUL;
	return row_is_worse(row) ? STYLE_BAD : STYLE_GOOD;
}

static const char *verdict_words(const struct comparison_row *row)
{
	if (row->ended_unlike)
		return "runs failed";
	if (row_has_single_runs(row))
		return "";
	if (!is_significant(row) || !is_duration(row->metric) || row->metric->higher_is_better)
		return verdict_name(row->verdict);
	return row->verdict == VERDICT_HIGHER ? "slower" : "faster";
}

static void add_row(struct table_builder *s, const struct comparison_row *row)
{
	const struct change *pct = &row->effect.pct, *absolute = &row->effect.absolute;
	char first[QUANTITY_TEXT_SIZE], second[QUANTITY_TEXT_SIZE];

	add_subject(s, row->baseline, row->is_primary, row_losses(row));
	if (!s->shows_counts)
		table_cell(&s->table, STYLE_PLAIN, "%s", "");
	else if (row->baseline_n == row->candidate_n)
		table_cell(&s->table, STYLE_PLAIN, "%zu", row->baseline_n);
	else
		table_cell(&s->table, STYLE_PLAIN, "%zu/%zu", row->baseline_n, row->candidate_n);
	add_quantity(s, row->effect.x_median, row->metric->unit);
	add_quantity(s, row->effect.y_median, row->metric->unit);
	table_cell(&s->table, style_of(row), "%s",
		   format_change(first, row, pct->estimate, absolute->estimate));
	if (row_has_interval(row))
		table_cell(&s->table, STYLE_PLAIN, "%s to %s",
			   format_change(first, row, pct->low, absolute->low),
			   format_change(second, row, pct->high, absolute->high));
	else
		table_cell(&s->table, STYLE_PLAIN, "%s", "");
	table_cell(&s->table, style_of(row), "%s", verdict_words(row));
}

/* Intervals are not corrected for the number of rows, so one may exclude zero although its row's
 * corrected test is not significant. */
static bool is_overruled(const struct comparison_row *row)
{
	return !row->is_primary && row->verdict == VERDICT_INCONCLUSIVE &&
	       (row->effect.pct.low > 0 || row->effect.pct.high < 0);
}

static enum interest interest_of(const struct printing *p, const struct comparison_row *row)
{
	const struct effect *e = &row->effect;
	bool is_idle = e->x_median == 0 && e->y_median == 0 && !is_significant(row);

	if (row->is_primary || is_significant(row))
		return INTEREST_ALWAYS;
	/* Single runs have no verdicts to choose by, so each change is shown. */
	if (row_has_single_runs(row) && fabs(e->pct.estimate) > p->options->tolerance_pct)
		return INTEREST_ALWAYS;
	if (is_idle)
		return INTEREST_NONE;
	if (row->role == ROLE_LOAD ||
	    (row->role == ROLE_PRIMARY && row->metric->source == SOURCE_STREAM))
		return INTEREST_ALWAYS;
	if (row->role == ROLE_PRIMARY || row->metric->source < SOURCE_RESULT || is_overruled(row) ||
	    (row->metric->stat == STAT_TOTAL && row->baseline->phase == WHOLE_RUN))
		return INTEREST_MAIN;
	return row->baseline->phase == WHOLE_RUN ? INTEREST_WHOLE_RUN : INTEREST_ANY;
}

static enum interest least_interest_shown(const struct printing *p, const struct pair *pair)
{
	size_t counts[INTEREST_NONE + 1] = { 0 }, shown = 0;
	enum interest least = INTEREST_ALWAYS;

	for (size_t i = 0; i < pair->rows.count; i++)
		counts[interest_of(p, &pair->rows.items[i])]++;
	for (enum interest next = INTEREST_ALWAYS; next < INTEREST_NONE; next++) {
		if (shown && shown + counts[next] > ROWS_IN_SHORT_TABLE)
			break;
		shown += counts[next];
		least = next;
	}
	return p->show_all || !shown ? INTEREST_NONE : least;
}

static void print_heading(const struct table_builder *s, const struct pair *pair)
{
	const struct comparison_row *row = pair->rows.items;
	AUTO_FREE char *runs = s->shows_counts		  ? xstrdup(": medians")
			       : row_has_single_runs(row) ? xstrdup("")
			       : row->baseline_n != row->candidate_n
				       ? xasprintf(": medians of %zu and %zu runs", row->baseline_n,
						   row->candidate_n)
				       : xasprintf(": medians of %zu %s%s", row->baseline_n,
						   row->is_paired ? "round" : "run",
						   row->baseline_n > 1 ? "s" : "");

	print_line(s->p, STYLE_BOLD, "%s -> %s%s", variant_name(s->p, pair->baseline),
		   variant_name(s->p, pair->candidate), runs);
}

static void add_geometric_means(struct table_builder *s, const struct pair *pair)
{
	for (size_t i = 0; i < pair->means.count; i++) {
		const struct geometric_mean *mean = &pair->means.items[i];
		AUTO_FREE char *metric = metric_label(mean->metric);
		AUTO_FREE char *label = xasprintf("%s%s", metric, mean->losses ? LOSS_MARK : "");
		char text[QUANTITY_TEXT_SIZE];
		AUTO_FREE char *count = xasprintf("%zu workloads", mean->workloads);
		const char *cells[] = { "geometric mean",
					"",
					label,
					"",
					"",
					"",
					format_pct(text, mean->change_pct),
					"",
					count };

		for (size_t k = 0; k < COUNT_OF(cells); k++)
			table_cell(&s->table, cells[k] == count ? STYLE_DIM : STYLE_BOLD, "%s",
				   cells[k]);
	}
}

struct omissions {
	size_t hidden, overruled;
	bool has_repeats;
};

static void print_pair(const struct printing *p, const struct pair *pair, struct omissions *so_far)
{
	const char *baseline = variant_name(p, pair->baseline);
	const char *candidate = variant_name(p, pair->candidate);
	bool names_fit = *baseline && *candidate && strlen(baseline) <= WIDEST_NAME_AS_TITLE &&
			 strlen(candidate) <= WIDEST_NAME_AS_TITLE;
	AUTO_FREE char *from = plain_text(names_fit ? baseline : "baseline", false);
	AUTO_FREE char *to = plain_text(names_fit ? candidate : "candidate", false);
	const struct table_column columns[] = {
		{ "workload", false }, { "phase", false },	 { "metric", false },
		{ "runs", true },      { from, true },		 { to, true },
		{ "change", true },    { "95% interval", true }, { "verdict", false },
	};
	const char *const optional[] = { "runs", "95% interval", to, from, NULL };
	struct table_builder s = { .p = p,
				   .table = { .columns = columns,
					      .column_count = COUNT_OF(columns),
					      .optional = optional } };
	enum interest least = least_interest_shown(p, pair);
	const struct comparison_row *first = pair->rows.items, *end = first + pair->rows.count;

	for (const struct comparison_row *row = first; row < end; row++) {
		if (interest_of(p, row) > least)
			continue;
		s.shows_phases |= row->baseline->phase != WHOLE_RUN;
		s.shows_counts |= row->baseline_n != first->baseline_n ||
				  row->candidate_n != first->candidate_n;
	}
	for (const struct comparison_row *row = first; row < end; row++) {
		so_far->has_repeats |= !row_has_single_runs(row);
		so_far->hidden += interest_of(p, row) > least;
		if (interest_of(p, row) > least)
			continue;
		so_far->overruled += is_overruled(row);
		add_row(&s, row);
	}
	add_geometric_means(&s, pair);
	print_heading(&s, pair);
	print_built_table(&s);
}

static void add_description(struct table_builder *s, const struct variant_series *series)
{
	const struct dataset *d = s->p->d;
	struct description is = describe_values(series->values, series->count);
	const double figures[] = { is.median, is.mean, is.min, is.max, is.p95 };

	add_subject(s, series, series->role == ROLE_PRIMARY && series->phase == WHOLE_RUN,
		    series->losses);
	table_cell(&s->table, STYLE_PLAIN, "%s",
		   d->set.variants.count > 1 ? variant_name(s->p, series->variant) : "");
	table_cell(&s->table, STYLE_PLAIN, "%zu", series->count);
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		add_quantity(s, figures[i], d->metrics.items[series->metric].unit);
	if (isfinite(is.mad_pct) && series->count > 1)
		table_cell(&s->table, STYLE_PLAIN, "%.1f%%", is.mad_pct);
	else
		table_cell(&s->table, STYLE_PLAIN, "%s", "");
}

/* Describes every metric of a lone variant, or the primary metrics of several. */
static void print_descriptions(const struct printing *p)
{
	static const struct table_column columns[] = {
		{ "workload", false }, { "phase", false }, { "metric", false },
		{ "variant", false },  { "runs", true },   { "median", true },
		{ "mean", true },      { "min", true },	   { "max", true },
		{ "p95", true },       { "MAD", true },
	};
	static const char *const optional[] = { "mean", "p95", "runs", "min", "max", NULL };
	bool is_lone = !p->judgement->pairs.count;
	struct table_builder s = { .p = p,
				   .table = { .columns = columns,
					      .column_count = COUNT_OF(columns),
					      .optional = optional },
				   .shows_phases = is_lone && p->d->phases.count > 1 };

	for (size_t i = 0; i < p->d->series.count; i++) {
		const struct variant_series *series = &p->d->series.items[i];

		if (is_lone || (series->role == ROLE_PRIMARY && series->phase == WHOLE_RUN))
			add_description(&s, series);
	}
	if (is_lone)
		print_line(p, STYLE_BOLD, "%s", variant_name(p, 0));
	else if (s.table.cells.count)
		out_char(p->out, '\n');
	print_built_table(&s);
}

static void print_footnotes(const struct printing *p, const struct omissions *omitted)
{
	if (p->notes->texts.count || omitted->hidden || omitted->overruled)
		out_char(p->out, '\n');
	for (size_t i = 0; i < p->notes->texts.count; i++) {
		AUTO_FREE char *text = remarks_text(p->notes, i);

		print_line(p, STYLE_DOUBTFUL, "Note: %s", text);
	}
	if (omitted->overruled)
		print_line(p, STYLE_DIM,
			   "Verdicts, but not intervals, are corrected for the number of rows.");
	if (omitted->hidden)
		print_line(p, STYLE_DIM, "--all shows %zu more row%s, with no %s.", omitted->hidden,
			   omitted->hidden > 1 ? "s" : "",
			   omitted->has_repeats ? "significant change"
						: "change over the tolerance");
}

void print_tables(const struct printing *p)
{
	struct omissions omitted = { 0 };
	size_t printed = 0;

	for (size_t i = 0; i < p->judgement->pairs.count; i++) {
		if (!p->judgement->pairs.items[i].rows.count)
			continue;
		out_text(p->out, printed++ ? "\n" : "");
		print_pair(p, &p->judgement->pairs.items[i], &omitted);
	}
	if (!p->judgement->pairs.count || p->describes_variants)
		print_descriptions(p);
	print_footnotes(p, &omitted);
}
