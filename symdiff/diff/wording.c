#include "symdiff/diff/wording.h"

#include <math.h>
#include <stdio.h>

#include "common/output/table.h"

_Static_assert(DIFF_TEXT_SIZE >= QUANTITY_TEXT_SIZE, "a quantity must fit");

const char *diff_weight_text(const struct diff *d, double weight, char out[DIFF_TEXT_SIZE])
{
	const char *event = d->table->event;
	/* Without periods, a clock's samples weigh 1 each, so their weights are not nanoseconds. */
	bool is_time = event && (strstr(event, "cpu-clock") || strstr(event, "task-clock")) &&
		       d->table->sample_weight > 1;

	return quantity_format(out, weight, is_time ? "ns" : "", 3);
}

const char *diff_percent_text(double percent, char out[DIFF_TEXT_SIZE])
{
	if (isfinite(percent))
		snprintf(out, DIFF_TEXT_SIZE, fabs(percent) < 100 ? "%+.1f%%" : "%+.0f%%", percent);
	else
		snprintf(out, DIFF_TEXT_SIZE, "%s", isnan(percent) ? "" : "new");
	return out;
}

static char *describe_side(const struct diff *d, enum side which)
{
	const struct side_totals *side = &d->table->sides[which];
	char weight[DIFF_TEXT_SIZE];

	return xasprintf("%s (%zu %s %s)", side->name, side->runs,
			 side->runs == 1 ? "run of" : "runs of",
			 diff_weight_text(d, side->weight / (double)side->runs, weight));
}

char *diff_heading(const struct diff *d)
{
	AUTO_FREE char *head = describe_side(d, SIDE_HEAD);
	char *text = describe_side(d, SIDE_BASE);

	xappendf(&text, " to %s", head);

	if (d->table->event)
		xappendf(&text, ", in %s", d->table->event);
	for (size_t i = 0; i < d->settings->where.count; i++)
		xappendf(&text, "%s%s", i ? " and " : ", where ", d->settings->where.items[i].text);
	if (d->settings->attribution != TO_INNERMOST)
		xappendf(&text, ", %s", attribution_names[d->settings->attribution]);
	return text;
}

char *diff_conclusion(const struct diff *d)
{
	size_t higher = 0, lower = 0, tested = 0, replicated = 0;

	for (size_t i = 0; i < d->rows.count; i++) {
		const struct diff_row *row = &d->rows.items[i];

		higher += row->verdict == VERDICT_HIGHER;
		lower += row->verdict == VERDICT_LOWER;
		tested += !isnan(row->change.p_value);
		replicated += row->has_verdict;
	}
	if (!replicated)
		return xstrdup("No verdicts: one run cannot tell a change from noise. "
			       "Give 5 or more on each side.");
	if (!tested)
		return xstrdup(
			"No verdicts: no function has 10 samples. Sample faster or for longer.");
	if (!higher && !lower)
		return xasprintf("No function changed by more than the noise, of %zu tested.",
				 tested);
	return xasprintf("%zu higher and %zu lower, of %zu tested.", higher, lower, tested);
}
