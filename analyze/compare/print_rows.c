#include "analyze/compare/print_rows.h"

#include "common/output/report.h"
#include "common/stats/quantile.h"

/* clang-format off */
static const char *const columns[] = {
	"workload", "phase", "metric", "stat", "unit", "baseline", "candidate", "n",
	"baseline_median", "candidate_median", "change_pct", "ci_low_pct", "ci_high_pct", "p_value",
	"verdict", "primary", "paired", "baseline_n", "candidate_n", "change", "ci_low", "ci_high",
	"note",
};
/* clang-format on */

static const char *workload_of(const struct dataset *d, const struct variant_series *s)
{
	const char *name = d->set.workloads.items[s->workload].text;

	return *name ? name : NULL;
}

static const char *note_of(char out[LOSS_TEXT_SIZE], unsigned losses)
{
	return losses ? loss_describe(out, losses) : NULL;
}

static void put_subject(struct report *r, const struct dataset *d, const struct variant_series *s)
{
	const struct metric *m = &d->metrics.items[s->metric];

	report_text(r, workload_of(d, s));
	report_text(r, d->phases.items[s->phase].text);
	report_text(r, m->name);
	report_text(r, stat_name(m->stat));
	report_text(r, m->unit);
	report_text(r, d->set.variants.items[s->variant].text);
}

static void put_change(struct report *r, const struct change *c)
{
	report_double(r, c->estimate);
	report_double(r, c->low);
	report_double(r, c->high);
}

static void put_row(struct report *r, const struct dataset *d, const struct comparison_row *row)
{
	char note[LOSS_TEXT_SIZE];

	put_subject(r, d, row->baseline);
	report_text(r, d->set.variants.items[row->candidate->variant].text);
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
	report_text(r, note_of(note, row_losses(row)));
}

static void put_lone_row(struct report *r, const struct dataset *d, const struct variant_series *s)
{
	char note[LOSS_TEXT_SIZE];

	put_subject(r, d, s);
	report_text(r, NULL);
	report_int(r, (int64_t)s->count);
	report_double(r, median_of(s->values, s->count));
	while (r->column < COUNT_OF(columns) - 1)
		report_text(r, NULL);
	report_text(r, note_of(note, s->losses));
}

static void put_variant(struct json *j, const struct dataset *d, const struct variant_series *s)
{
	const struct metric *m = &d->metrics.items[s->metric];
	struct description is = describe_values(s->values, s->count);
	char note[LOSS_TEXT_SIZE];

	json_open(json_line(j), NULL, '{');
	json_put_text(j, "workload", workload_of(d, s));
	json_put_text(j, "phase", d->phases.items[s->phase].text);
	json_put_text(j, "metric", m->name);
	json_put_text(j, "stat", stat_name(m->stat));
	json_put_text(j, "unit", m->unit);
	json_put_text(j, "variant", d->set.variants.items[s->variant].text);
	json_put_count(j, "n", s->count);
	json_put_double(j, "median", is.median, DIGITS_DERIVED);
	json_put_double(j, "mean", is.mean, DIGITS_DERIVED);
	json_put_double(j, "min", is.min, DIGITS_DERIVED);
	json_put_double(j, "max", is.max, DIGITS_DERIVED);
	json_put_double(j, "p95", is.p95, DIGITS_DERIVED);
	json_put_double(j, "mad_pct", is.mad_pct, DIGITS_DERIVED);
	json_open(j, "samples", '[');
	for (size_t i = 0; i < s->count; i++)
		json_put_number(j, NULL, number_from_double(s->values[i]));
	json_close(j, ']');
	json_open(j, "rounds", '[');
	for (size_t i = 0; i < s->count; i++)
		json_put_text(j, NULL, s->runs[i]->round);
	json_close(j, ']');
	json_put_text(j, "note", note_of(note, s->losses));
	json_close(j, '}');
}

static void put_geometric_means(struct json *j, const struct dataset *d, const struct pair *pair)
{
	for (size_t i = 0; i < pair->means.count; i++) {
		const struct geometric_mean *mean = &pair->means.items[i];
		char note[LOSS_TEXT_SIZE];

		json_open(json_line(j), NULL, '{');
		json_put_text(j, "baseline", d->set.variants.items[pair->baseline].text);
		json_put_text(j, "candidate", d->set.variants.items[pair->candidate].text);
		json_put_text(j, "metric", mean->metric->name);
		json_put_text(j, "stat", stat_name(mean->metric->stat));
		json_put_double(j, "change_pct", mean->change_pct, DIGITS_DERIVED);
		json_put_count(j, "workloads", mean->workloads);
		json_put_text(j, "note", note_of(note, mean->losses));
		json_close(j, '}');
	}
}

static void put_json_members(struct json j, const struct printing *p)
{
	json_open(json_line(&j), "variants", '[');
	for (size_t i = 0; i < p->d->series.count; i++)
		put_variant(&j, p->d, &p->d->series.items[i]);
	json_close(json_line(&j), ']');
	json_open(json_line(&j), "geometric_means", '[');
	for (size_t i = 0; i < p->judgement->pairs.count; i++)
		put_geometric_means(&j, p->d, &p->judgement->pairs.items[i]);
	json_close(&j, ']');
	json_put_text(json_line(&j), "method", method_names[p->options->method]);
	json_put_double(json_line(&j), "tolerance_pct", p->options->tolerance_pct, DIGITS_DERIVED);
	json_open(json_line(&j), "notes", '[');
	for (size_t i = 0; i < p->notes->texts.count; i++) {
		AUTO_FREE char *text = remarks_text(p->notes, i);

		json_put_text(&j, NULL, text);
	}
	json_close(&j, ']');
}

void print_rows(const struct printing *p)
{
	const struct judgement *j = p->judgement;
	struct report r = { .out = p->out,
			    .format = p->format,
			    .columns = columns,
			    .column_count = COUNT_OF(columns) };

	report_begin(&r);
	for (size_t i = 0; i < j->pairs.count; i++)
		for (size_t k = 0; k < j->pairs.items[i].rows.count; k++)
			put_row(&r, p->d, &j->pairs.items[i].rows.items[k]);
	for (size_t i = 0; !j->pairs.count && i < p->d->series.count; i++)
		put_lone_row(&r, p->d, &p->d->series.items[i]);
	if (p->format == FORMAT_JSON)
		put_json_members(report_json_members(&r), p);
	report_end(&r);
}
