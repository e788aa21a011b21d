#include "analyze/compare/print.h"

#include "common/output/escape.h"
#include "common/output/report.h"
#include "common/stats/quantile.h"

const char *const print_format_names[] = { "table", "csv", "json", "markdown", NULL };
const char *const print_method_names[] = { "hl", "bootstrap", NULL };

/* clang-format off */
static const char *const columns[] = {
	"workload", "phase", "metric", "stat", "unit", "baseline", "candidate", "n",
	"baseline_median", "candidate_median", "change_pct", "ci_low_pct", "ci_high_pct", "p_value",
	"verdict", "primary", "paired", "baseline_n", "candidate_n", "change", "ci_low", "ci_high",
};
/* clang-format on */

static const char *workload_of(const struct dataset *d, const struct series *s)
{
	const char *name = d->workloads.items[s->workload].text;

	return *name ? name : NULL;
}

static void put_subject(struct report *r, const struct dataset *d, const struct series *s)
{
	const struct metric *m = &d->metrics.items[s->metric];

	report_text(r, workload_of(d, s));
	report_text(r, d->phases.items[s->phase].text);
	report_text(r, m->name);
	report_text(r, stat_name(m->stat));
	report_text(r, m->unit);
	report_text(r, d->variants.items[s->variant].text);
}

static void put_change(struct report *r, const struct change *c)
{
	report_double(r, c->estimate);
	report_double(r, c->low);
	report_double(r, c->high);
}

static void put_row(struct report *r, const struct dataset *d, const struct row *row)
{
	put_subject(r, d, row->baseline);
	report_text(r, d->variants.items[row->candidate->variant].text);
	report_int(r, (int64_t)(row->baseline_n < row->candidate_n ? row->baseline_n
								   : row->candidate_n));
	report_double(r, row->effect.x_median);
	report_double(r, row->effect.y_median);
	put_change(r, &row->effect.pct);
	report_double(r, row->effect.pct.p_value);
	report_text(r, verdict_name(row->verdict));
	report_numeral(r, row->is_primary ? "true" : "false");
	report_numeral(r, row->is_paired ? "true" : "false");
	report_int(r, (int64_t)row->baseline_n);
	report_int(r, (int64_t)row->candidate_n);
	put_change(r, &row->effect.absolute);
}

static void put_lone_row(struct report *r, const struct dataset *d, const struct series *s)
{
	put_subject(r, d, s);
	report_text(r, NULL);
	report_int(r, (int64_t)s->count);
	report_double(r, median_of(s->values, s->count));
	while (r->column)
		report_text(r, NULL);
}

static void put_text_member(struct out *o, const char *key, const char *text)
{
	out_printf(o, "\"%s\":", key);
	if (text)
		out_json_text(o, text);
	else
		out_text(o, "null");
	out_char(o, ',');
}

static void put_double_member(struct out *o, const char *key, double value)
{
	out_printf(o, "\"%s\":", key);
	out_json_double(o, value, DIGITS_DERIVED);
	out_char(o, ',');
}

static void put_samples(struct out *o, const struct series *s)
{
	out_text(o, "\"samples\":[");
	for (size_t i = 0; i < s->count; i++) {
		out_text(o, i ? "," : "");
		out_number(o, number_from_double(s->values[i]));
	}
	out_text(o, "],\"rounds\":[");
	for (size_t i = 0; i < s->count; i++) {
		out_text(o, i ? "," : "");
		if (s->runs[i]->round)
			out_json_text(o, s->runs[i]->round);
		else
			out_text(o, "null");
	}
	out_char(o, ']');
}

static void put_variants(struct out *o, const struct dataset *d)
{
	out_char(o, '[');
	for (size_t i = 0; i < d->series.count; i++) {
		const struct series *s = &d->series.items[i];
		const struct metric *m = &d->metrics.items[s->metric];
		struct description is = describe_values(s->values, s->count);

		out_text(o, i ? ",\n{" : "\n{");
		put_text_member(o, "workload", workload_of(d, s));
		put_text_member(o, "phase", d->phases.items[s->phase].text);
		put_text_member(o, "metric", m->name);
		put_text_member(o, "stat", stat_name(m->stat));
		put_text_member(o, "unit", m->unit);
		put_text_member(o, "variant", d->variants.items[s->variant].text);
		put_double_member(o, "n", (double)s->count);
		put_double_member(o, "median", is.median);
		put_double_member(o, "mean", is.mean);
		put_double_member(o, "min", is.min);
		put_double_member(o, "max", is.max);
		put_double_member(o, "p95", is.p95);
		put_double_member(o, "mad_pct", is.mad_pct);
		put_samples(o, s);
		out_char(o, '}');
	}
	out_text(o, "\n]");
}

static void put_geometric_means(struct out *o, const struct dataset *d, const struct judgement *j)
{
	size_t written = 0;

	out_char(o, '[');
	for (size_t i = 0; i < j->pairs.count; i++) {
		const struct pair *pair = &j->pairs.items[i];

		for (size_t k = 0; k < pair->means.count; k++) {
			const struct geometric_mean *mean = &pair->means.items[k];

			out_text(o, written++ ? ",\n{" : "\n{");
			put_text_member(o, "baseline", d->variants.items[pair->baseline].text);
			put_text_member(o, "candidate", d->variants.items[pair->candidate].text);
			put_text_member(o, "metric", mean->metric->name);
			put_text_member(o, "stat", stat_name(mean->metric->stat));
			put_double_member(o, "change_pct", mean->change_pct);
			out_printf(o, "\"workloads\":%zu}", mean->workloads);
		}
	}
	out_char(o, ']');
}

static void put_notes(struct out *o, const struct remarks *notes)
{
	out_char(o, '[');
	for (size_t i = 0; i < notes->texts.count; i++) {
		char *text = remarks_text(notes, i);

		out_text(o, i ? "," : "");
		out_json_text(o, text);
		free(text);
	}
	out_char(o, ']');
}

static void put_json_members(struct report *r, const struct printing *p)
{
	report_json_member(r, "variants");
	put_variants(p->out, p->d);
	report_json_member(r, "geometric_means");
	put_geometric_means(p->out, p->d, p->judgement);
	report_json_member(r, "method");
	out_json_text(p->out, print_method_names[p->options->method]);
	report_json_member(r, "tolerance_pct");
	out_json_double(p->out, p->options->tolerance_pct, DIGITS_DERIVED);
	report_json_member(r, "notes");
	put_notes(p->out, p->notes);
}

void print_rows(const struct printing *p)
{
	const struct judgement *j = p->judgement;
	struct report r = { .out = p->out,
			    .format = p->format == PRINT_JSON ? REPORT_JSON : REPORT_CSV,
			    .columns = columns,
			    .column_count = COUNT_OF(columns) };

	report_begin(&r);
	for (size_t i = 0; i < j->pairs.count; i++)
		for (size_t k = 0; k < j->pairs.items[i].rows.count; k++)
			put_row(&r, p->d, &j->pairs.items[i].rows.items[k]);
	for (size_t i = 0; !j->pairs.count && i < p->d->series.count; i++)
		put_lone_row(&r, p->d, &p->d->series.items[i]);
	if (p->format == PRINT_JSON)
		put_json_members(&r, p);
	report_end(&r);
}
