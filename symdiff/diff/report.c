/* The diff as CSV or JSON. */
#include <inttypes.h>
#include <math.h>

#include "common/base/strings.h"
#include "common/output/escape.h"
#include "common/output/report.h"
#include "symdiff/diff/diff.h"

static const char *const columns[] = {
	"function",	  "file",	    "module",	      "base_weight",  "head_weight",
	"base_share_pct", "head_share_pct", "share_delta_pp", "base_per_run", "head_per_run",
	"change_pct",	  "ci_low_pct",	    "ci_high_pct",    "p_value",      "verdict",
};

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

	if (d->profile->by && !d->profile->by_is_implied)
		report_text(r, unless_empty(row->group->value));
	report_text(r, row->function->name);
	report_text(r, unless_empty(row->function->file));
	report_text(r, unless_empty(row->function->module));
	for (int side = 0; side < SIDE_COUNT; side++) {
		double_format(weight, row->weights[side], DIGITS_RAW);
		report_numeral(r, weight);
	}
	for (size_t i = 0; i < COUNT_OF(derived); i++)
		report_double(r, derived[i]);
	report_text(r, row->has_verdict ? verdict_name(row->verdict) : NULL);
	if (d->profile->by_is_implied)
		report_text(r, unless_empty(row->group->value));
}

static void json_text_or_null(struct out *out, const char *text)
{
	if (unless_empty(text))
		out_json_text(out, text);
	else
		out_text(out, "null");
}

static void json_weight(struct out *out, const char *key, double weight)
{
	out_printf(out, ",\"%s\":", key);
	out_json_double(out, weight, DIGITS_RAW);
}

static void json_side(struct out *out, const struct side_profile *side)
{
	out_text(out, "{\"name\":");
	out_json_text(out, side->name);
	out_printf(out, ",\"runs\":%zu", side->runs);
	json_weight(out, "total_weight", side->weight);
	json_weight(out, "unresolved_weight", side->unresolved_weight);
	json_weight(out, "unfiltered_weight", side->unfiltered_weight);
	out_printf(out, ",\"lost_samples\":%" PRIu64 "}", side->lost_samples);
}

static void json_groups(const struct diff *d, struct out *out)
{
	out_char(out, '[');
	for (size_t i = 0; d->profile->by && i < d->rows.count; i++) {
		const struct diff_group *group = d->rows.items[i].group;

		if (i && group == d->rows.items[i - 1].group)
			continue;
		out_text(out, i ? ",{\"value\":" : "{\"value\":");
		json_text_or_null(out, group->value);
		json_weight(out, "base_weight", group->weights[SIDE_BASE]);
		json_weight(out, "head_weight", group->weights[SIDE_HEAD]);
		out_printf(out, ",\"base_runs\":%zu,\"head_runs\":%zu}", group->runs[SIDE_BASE],
			   group->runs[SIDE_HEAD]);
	}
	out_char(out, ']');
}

static void json_members(const struct diff *d, struct report *r)
{
	const struct tag_tests *where = &d->settings->where;

	for (int side = 0; side < SIDE_COUNT; side++) {
		report_json_member(r, side == SIDE_BASE ? "base" : "head");
		json_side(r->out, &d->profile->sides[side]);
	}
	report_json_member(r, "event");
	json_text_or_null(r->out, d->profile->event.chosen);
	report_json_member(r, "attribute");
	out_json_text(r->out, attribution_names[d->settings->attribution]);
	report_json_member(r, "where");
	out_char(r->out, '[');
	for (size_t i = 0; i < where->count; i++) {
		out_text(r->out, i ? "," : "");
		out_json_text(r->out, where->items[i].text);
	}
	out_char(r->out, ']');
	report_json_member(r, "by");
	json_text_or_null(r->out, d->profile->by);
	report_json_member(r, "groups");
	json_groups(d, r->out);
}

/* A tag such as `file` must not take the name of another column. The caller frees it. */
static char *by_column(const char *by)
{
	for (size_t i = 0; by && i < COUNT_OF(columns); i++)
		if (!strcmp(by, columns[i]))
			return xasprintf("tag.%s", by);
	return xstrdup(by);
}

void diff_print_report(const struct diff *d, struct out *out)
{
	char *by = by_column(d->profile->by);
	const char *titles[COUNT_OF(columns) + 2] = { by, [COUNT_OF(columns) + 1] = by };
	/* A column that nobody asked for must not move the others. */
	bool by_leads = d->profile->by && !d->profile->by_is_implied;
	struct report r = { .out = out,
			    .format = d->settings->format == FORMAT_JSON ? REPORT_JSON : REPORT_CSV,
			    .columns = titles + !by_leads,
			    .column_count = COUNT_OF(columns) + (d->profile->by ? 1 : 0) };

	memcpy(titles + 1, columns, sizeof(columns));
	report_begin(&r);
	for (size_t i = 0; i < d->rows.count; i++)
		if (diff_shows_row(d, i))
			print_row(d, &r, &d->rows.items[i]);
	if (r.format == REPORT_JSON)
		json_members(d, &r);
	report_end(&r);
	free(by);
}
