#include "symdiff/diff/wording.h"

#include <math.h>
#include <stdio.h>

#include "common/output/escape.h"
#include "symdiff/diff/judge.h"

_Static_assert(DIFF_TEXT_SIZE >= QUANTITY_TEXT_SIZE, "a quantity must fit");

static const char *unit_of(const struct diff *d)
{
	const char *event = d->table->event;
	/* Without periods, a clock's samples weigh 1 each, so their weights are not nanoseconds. */
	bool is_time = event && (strstr(event, "cpu-clock") || strstr(event, "task-clock")) &&
		       d->table->sample_weight > 1;

	return is_time || diff_is_of_kernels(d) ? "ns" : "";
}

const char *diff_weight_text(const struct diff *d, double weight, char out[DIFF_TEXT_SIZE])
{
	return quantity_format(out, weight, unit_of(d), 3);
}

const char *diff_difference_text(double ns, char out[DIFF_TEXT_SIZE])
{
	char size[QUANTITY_TEXT_SIZE];

	if (fabs(ns) >= 0.5)
		snprintf(out, DIFF_TEXT_SIZE, "%c%.64s", ns > 0 ? '+' : '-',
			 quantity_format(size, round(fabs(ns)), "ns", 3));
	else
		snprintf(out, DIFF_TEXT_SIZE, "%s", isnan(ns) ? "" : "0");
	return out;
}

const char *diff_percent_text(double percent, char out[DIFF_TEXT_SIZE])
{
	if (isfinite(percent))
		snprintf(out, DIFF_TEXT_SIZE, fabs(percent) < 100 ? "%+.1f%%" : "%+.0f%%", percent);
	else
		snprintf(out, DIFF_TEXT_SIZE, "%s", isnan(percent) ? "" : "new");
	return out;
}

const char *diff_share_text(double percent, char out[DIFF_TEXT_SIZE])
{
	snprintf(out, DIFF_TEXT_SIZE, percent > 100 - 1e-6 ? "%.0f%%" : "%.1f%%", percent);
	return out;
}

static char *describe_side(const struct diff *d, enum side which)
{
	const struct side_totals *side = &d->table->sides[which];
	char weight[DIFF_TEXT_SIZE];

	return xasprintf("%s (%zu %s %s)", side->name, side->runs,
			 side->runs == 1 ? "run of" : "runs of",
			 quantity_format(weight, side->weight / (double)side->runs, unit_of(d),
					 diff_is_of_kernels(d) ? 4 : 3));
}

char *diff_heading(const struct diff *d)
{
	AUTO_FREE char *head = d->table->has_one_side ? NULL : describe_side(d, SIDE_HEAD);
	char *text = describe_side(d, SIDE_BASE);

	if (head)
		xappendf(&text, " to %s", head);
	if (diff_is_of_kernels(d))
		xappendf(&text, ", in GPU time");
	if (d->settings->per)
		xappendf(&text, " per %s", d->settings->per);
	if (d->table->event)
		xappendf(&text, ", in %s", d->table->event);
	for (size_t i = 0; i < d->settings->where.count; i++)
		xappendf(&text, "%s%s", i ? " and " : ", where ", d->settings->where.items[i].text);
	if (d->settings->attribution != TO_INNERMOST && !diff_is_of_kernels(d))
		xappendf(&text, ", %s", attribution_names[d->settings->attribution]);
	return text;
}

char *diff_unlike_endings(const struct diff *d)
{
	for (size_t i = 0; i < d->table->groups.count; i++) {
		const struct diff_group *group = &d->groups[i];
		const struct run_endings *base = &group->endings[SIDE_BASE],
					 *head = &group->endings[SIDE_HEAD];

		if (base->runs && head->runs && !diff_group_ended_alike(group))
			return xasprintf(
				"the sides did not end alike%s%s: %s failed in %zu of %zu runs, and %s in %zu of %zu",
				*group->workload ? " for " : "", group->workload,
				d->table->sides[SIDE_BASE].name, base->failures, base->runs,
				d->table->sides[SIDE_HEAD].name, head->failures, head->runs);
	}
	return NULL;
}

char *diff_conclusion(const struct diff *d)
{
	AUTO_FREE char *unlike = diff_unlike_endings(d);
	const char *row_name = weighed_names[d->table->weighed].row;
	size_t higher = 0, lower = 0, tested = 0, replicated = 0;

	for (size_t i = 0; i < d->rows.count; i++) {
		const struct diff_row *row = &d->rows.items[i];

		replicated += row->has_verdict;
		if (row->is_total)
			continue;
		higher += row->verdict == VERDICT_HIGHER;
		lower += row->verdict == VERDICT_LOWER;
		tested += !isnan(row->change.p_value);
	}
	if (d->table->has_one_side)
		return xasprintf("There is only one side, so its %ss are ranked.", row_name);
	if (!replicated && unlike)
		return xasprintf("No verdicts: %s.", unlike);
	if (!replicated)
		return xasprintf(
			"No verdicts: %s cannot tell a change from noise. Give %d or more on each side.",
			diff_is_of_kernels(d) && d->table->runs.count > SIDE_COUNT ? "so few runs"
										   : "one run",
			CENSUS_MIN_RUNS);
	if (!tested)
		return xstrdup(
			"No verdicts: no function has 10 samples. Sample faster or for longer.");

	char *text = higher || lower
			     ? xasprintf("%zu higher and %zu lower, of %zu tested.", higher, lower,
					 tested)
			     : xasprintf("No %s changed by more than the noise, of %zu tested.",
					 row_name, tested);
	if (unlike)
		xappendf(&text, " The rest have no verdicts: %s.", unlike);
	return text;
}

void diff_print_line(const struct diff *d, struct out *out, enum style style, char *text)
{
	if (d->settings->format == FORMAT_MARKDOWN) {
		out_markdown_text(out, text);
		out_text(out, "\n\n");
	} else {
		out_paragraph(out, style, "%s", text);
	}
	free(text);
}

const char *diff_interval_text(const struct change *change, char out[DIFF_TEXT_SIZE])
{
	char low[DIFF_TEXT_SIZE], high[DIFF_TEXT_SIZE];

	diff_percent_text(change->low, low);
	if (!isfinite(change->low))
		*out = '\0';
	else if (isfinite(change->high))
		snprintf(out, DIFF_TEXT_SIZE, "%.60s to %.60s", low,
			 diff_percent_text(change->high, high));
	else
		snprintf(out, DIFF_TEXT_SIZE, "%.60s or more", low);
	return out;
}

enum style diff_row_style(const struct diff_row *row)
{
	if (!diff_row_is_change(row))
		return STYLE_PLAIN;
	return row->verdict == VERDICT_HIGHER ? STYLE_BAD : STYLE_GOOD;
}
