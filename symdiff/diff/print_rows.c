#include "symdiff/diff/print_rows.h"

#include "common/base/strings.h"
#include "common/output/report.h"
#include "symdiff/diff/change_parts.h"

static const char *const columns[] = {
	"function",	  "file",	    "module",	      "base_weight",  "head_weight",
	"base_share_pct", "head_share_pct", "share_delta_pp", "base_per_run", "head_per_run",
	"change_pct",	  "ci_low_pct",	    "ci_high_pct",    "p_value",      "verdict",
	"base_launches",  "head_launches",  "base_each",      "head_each",
};
#define KERNEL_COLUMNS 4 /* the last ones */

static size_t column_count(const struct diff *d)
{
	return COUNT_OF(columns) - (diff_is_of_kernels(d) ? 0 : KERNEL_COLUMNS);
}

static void print_row(const struct diff *d, struct report *r, const struct diff_row *row)
{
	const double derived[] = {
		row->shares_pct[SIDE_BASE],
		row->shares_pct[SIDE_HEAD],
		row->shares_pct[SIDE_HEAD] - row->shares_pct[SIDE_BASE],
		row->per_run[SIDE_BASE],
		row->per_run[SIDE_HEAD],
		row->change.estimate,
		row->change.low,
		row->change.high,
		row->change.p_value,
	};
	char weight[NUMBER_TEXT_SIZE];

	if (d->settings->by)
		report_text(r, unless_empty(row->group->value));
	report_text(r, row->function->name);
	report_text(r, unless_empty(row->function->file));
	report_text(r, unless_empty(row->function->module));
	for (int side = 0; side < SIDE_COUNT; side++) {
		double_format(weight, row->weights[side], DIGITS_RAW);
		report_numeral(r, side == SIDE_HEAD && d->table->has_one_side ? NULL : weight);
	}
	for (size_t i = 0; i < COUNT_OF(derived); i++)
		report_double(r, derived[i]);
	report_text(r, row->has_verdict ? verdict_name(row->verdict) : NULL);
	if (diff_is_of_kernels(d)) {
		report_double(r, diff_row_launches(row, SIDE_BASE));
		report_double(r, diff_row_launches(row, SIDE_HEAD));
		report_double(r, diff_row_each(row, SIDE_BASE));
		report_double(r, diff_row_each(row, SIDE_HEAD));
	}
	if (d->table->separates_workloads)
		report_text(r, unless_empty(row->group->workload));
}

static void put_side(struct json *j, const struct diff *d, enum side which)
{
	const struct side_totals *side = &d->table->sides[which];
	const char *key = which == SIDE_BASE ? "base" : "head";

	if (!side->runs) {
		json_put_text(json_line(j), key, NULL);
		return;
	}
	json_open(json_line(j), key, '{');
	json_put_text(j, "name", side->name);
	json_put_count(j, "runs", side->runs);
	json_put_double(j, "total_weight", side->weight, DIGITS_RAW);
	json_put_double(j, "unresolved_weight", side->unresolved_weight, DIGITS_RAW);
	json_put_double(j, "unfiltered_weight", side->unfiltered_weight, DIGITS_RAW);
	json_put_count(j, diff_is_of_kernels(d) ? "lost_launches" : "lost_samples", side->lost);
	if (diff_is_of_kernels(d)) {
		json_put_double(j, "matched_pct", change_parts_of(d->table).matched_pct[which],
				DIGITS_DERIVED);
		json_put_count(j, "visits", side->visits);
	}
	json_close(j, '}');
}

static void put_group(struct json *j, const struct diff *d, const struct diff_group *group)
{
	json_open(j, NULL, '{');
	json_put_text(j, "value", unless_empty(diff_group_name(d, group)));
	json_put_double(j, "base_weight", group->weights[SIDE_BASE], DIGITS_RAW);
	json_put_double(j, "head_weight", group->weights[SIDE_HEAD], DIGITS_RAW);
	json_put_count(j, "base_runs", group->runs[SIDE_BASE]);
	json_put_count(j, "head_runs", group->runs[SIDE_HEAD]);
	if (d->settings->by && d->table->separates_workloads)
		json_put_text(j, "workload", unless_empty(group->workload));
	json_close(j, '}');
}

static void put_members(struct json j, const struct diff *d)
{
	put_side(&j, d, SIDE_BASE);
	put_side(&j, d, SIDE_HEAD);
	if (diff_is_of_kernels(d))
		json_put_text(json_line(&j), "per", d->settings->per);
	json_put_text(json_line(&j), "event", unless_empty(d->table->event));
	json_put_text(json_line(&j), "attribute", attribution_names[d->settings->attribution]);
	json_open(json_line(&j), "where", '[');
	for (size_t i = 0; i < d->settings->where.count; i++)
		json_put_text(&j, NULL, d->settings->where.items[i].text);
	json_close(&j, ']');
	json_put_text(json_line(&j), "by", diff_group_key(d));
	json_open(json_line(&j), "groups", '[');
	for (size_t i = 0; diff_group_key(d) && i < d->rows.count; i++)
		if (!i || d->rows.items[i].group != d->rows.items[i - 1].group)
			put_group(&j, d, d->rows.items[i].group);
	json_close(&j, ']');
}

/* A tag such as `file` must not take the name of another column. The caller frees it. */
static char *by_column(const struct diff *d)
{
	const char *by = d->settings->by;

	if (by && d->table->separates_workloads && !strcmp(by, TAG_WORKLOAD))
		return xstrdup("tag." TAG_WORKLOAD);
	for (size_t i = 0; by && i < column_count(d); i++)
		if (!strcmp(by, columns[i]))
			return xasprintf("tag.%s", by);
	return xstrdup(by);
}

void diff_print_report(const struct diff *d, struct out *out)
{
	AUTO_FREE char *by = by_column(d);
	/* The column of --by leads. Nobody asked for that of the workloads, so it must not move the
	 * others. */
	const char *titles[COUNT_OF(columns) + 2] = { by };
	struct report r = { .out = out,
			    .format = d->settings->format,
			    .columns = titles + !d->settings->by,
			    .column_count = column_count(d) + !!d->settings->by +
					    d->table->separates_workloads };

	memcpy(titles + 1, columns, sizeof(columns));
	titles[1 + column_count(d)] = TAG_WORKLOAD;
	report_begin(&r);
	for (size_t i = 0; i < d->rows.count; i++)
		if (diff_shows_row(d, i))
			print_row(d, &r, &d->rows.items[i]);
	if (r.format == FORMAT_JSON)
		put_members(report_json_members(&r), d);
	report_end(&r);
}
