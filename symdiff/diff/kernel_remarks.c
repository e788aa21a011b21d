#include "symdiff/diff/kernel_remarks.h"

#include <inttypes.h>
#include <math.h>

#include "common/cli/cli.h"
#include "symdiff/diff/change_parts.h"
#include "symdiff/diff/wording.h"

/* The share of the total time from which something is worth a remark. */
#define NOTABLE_SHARE 0.02

void print_kernel_causes(const struct diff *d, struct out *out)
{
	static const struct table_column columns[] = { { "diff", true }, { "comes from", false } };
	struct change_parts parts = change_parts_of(d->table);
	const struct {
		double ns;
		const char *cause;
	} causes[] = { { parts.launches, "the number of launches" },
		       { parts.each, "the time of each launch" },
		       { parts.went, "kernels that went" },
		       { parts.came, "kernels that came" } };
	struct table t = { .columns = columns, .column_count = COUNT_OF(columns) };
	char text[DIFF_TEXT_SIZE];

	for (size_t i = 0; i < COUNT_OF(causes) && !d->table->has_one_side; i++) {
		if (fabs(causes[i].ns) < 1)
			continue;
		table_cell(&t, STYLE_PLAIN, "%s", diff_difference_text(causes[i].ns, text));
		table_cell(&t, STYLE_PLAIN, "%s", causes[i].cause);
	}
	if (!t.cells.count)
		return;
	(d->settings->format == FORMAT_MARKDOWN ? table_print_markdown : table_print)(&t, out);
	out_char(out, '\n');
}

static void print_comparison(const struct diff *d, struct out *out)
{
	struct change_parts parts = change_parts_of(d->table);
	const struct side_totals *base = &d->table->sides[SIDE_BASE];
	double rest = fabs(parts.each) + fabs(parts.went + parts.came);
	char of_base[DIFF_TEXT_SIZE], of_head[DIFF_TEXT_SIZE];

	diff_print_line(d, out, STYLE_PLAIN,
			xasprintf("Matched by name: %s of the base's time, and %s of the head's.%s",
				  diff_share_text(parts.matched_pct[SIDE_BASE], of_base),
				  diff_share_text(parts.matched_pct[SIDE_HEAD], of_head),
				  parts.matched_pct[SIDE_BASE] < 50 && !d->settings->by
					  ? " --by op or --by range can pair the others."
					  : ""));
	if (!d->settings->per && fabs(parts.launches) > rest &&
	    fabs(parts.launches) > NOTABLE_SHARE * base->weight / (double)base->runs)
		diff_print_line(
			d, out, STYLE_DOUBTFUL,
			xstrdup("Most of the change is in the number of launches. If one side only ran for "
				"longer, --per RANGE compares them step for step."));
}

/* It frees the text. */
static void tell_doubt(const struct diff *d, struct out *out, char *text)
{
	if (format_is_for_people(d->settings->format)) {
		diff_print_line(d, out, STYLE_DOUBTFUL, text);
		return;
	}
	cli_warn("%s", text);
	free(text);
}

void tell_doubts_of_visits(const struct diff *d, struct out *out)
{
	for (int i = 0; i < SIDE_COUNT; i++) {
		const struct side_totals *side = &d->table->sides[i];

		if (side->uncalled_weight > NOTABLE_SHARE * side->weight)
			tell_doubt(
				d, out,
				xasprintf(
					"%.1f%% of the time of %s is in launches with no known call, which may be of an earlier visit.",
					100 * side->uncalled_weight / side->weight, side->name));
		if (side->idle_visits)
			tell_doubt(d, out,
				   xasprintf("In %s, %" PRIu64 " of the %" PRIu64
					     " visits launched nothing, which lowers the means.",
					     side->name, side->idle_visits, side->visits));
	}
}

void print_kernel_remarks(const struct diff *d, struct out *out)
{
	if (!d->table->has_one_side)
		print_comparison(d, out);
	tell_doubts_of_visits(d, out);
}
