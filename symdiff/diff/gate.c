#include "symdiff/diff/gate.h"

#include <math.h>

#include "common/kernel/name.h"
#include "symdiff/diff/judge.h"
#include "symdiff/diff/moderated.h"
#include "symdiff/diff/wording.h"

#define MAX_KERNEL_WIDTH 80

/* The first function or kernel that is too high; or else a total that is; or else NULL. */
static const struct diff_row *find_culprit(const struct diff *d, double limit_pct)
{
	const struct diff_row *total = NULL, *high_total = NULL;

	for (size_t i = 0; i < d->rows.count; i++) {
		const struct diff_row *row = &d->rows.items[i];

		total = row->is_total ? row : total;
		if (row->verdict != VERDICT_HIGHER || !(row->change.estimate > limit_pct))
			continue;
		/* A new kernel may only have taken the place of another. */
		if (total && !row->weights[SIDE_BASE] && total->verdict != VERDICT_HIGHER)
			continue;
		if (!row->is_total)
			return row;
		high_total = high_total ?: row;
	}
	return high_total;
}

static int trip(const struct diff *d, const struct diff_row *row, double limit_pct,
		struct error *err)
{
	AUTO_FREE char **names = kernel_short_names(&row->function->name, 1, MAX_KERNEL_WIDTH);
	AUTO_FREE char *short_name = names[0];
	const char *name = row->function->is_kernel ? short_name : row->function->name;
	const char *group = diff_group_name(d, row->group);
	char change[DIFF_TEXT_SIZE];

	return error_set(err, STATUS_GATE, "%.300s is higher (%s)%s%.300s, by more than %g%%",
			 row->is_total ? "the GPU's total time" : name,
			 diff_percent_text(row->change.estimate, change), *group ? " in " : "",
			 group, limit_pct);
}

static int check_can_judge(const struct diff *d, struct error *err)
{
	AUTO_FREE char *unlike = diff_unlike_endings(d);

	if (unlike)
		return error_set(err, STATUS_FAILED, "--fail-above cannot judge: %s", unlike);
	for (size_t i = 0; i < d->rows.count; i++)
		if (!isnan(d->rows.items[i].change.p_value))
			return 0;
	if (diff_is_of_kernels(d))
		return error_set(err, STATUS_FAILED,
				 "--fail-above cannot judge: kernels take %d runs on each side",
				 CENSUS_MIN_RUNS);
	return error_set(err, STATUS_FAILED,
			 "--fail-above cannot judge: it takes %d runs on each side, and a "
			 "function with %d samples",
			 MODERATED_MIN_RUNS, MODERATED_MIN_SAMPLES);
}

int diff_gate_check(const struct diff *diffs, size_t count, double limit_pct, struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		const struct diff_row *culprit = find_culprit(&diffs[i], limit_pct);

		if (culprit)
			return trip(&diffs[i], culprit, limit_pct, err);
	}
	for (size_t i = 0; i < count; i++)
		if (check_can_judge(&diffs[i], err) < 0)
			return -1;
	return 0;
}
