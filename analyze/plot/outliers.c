#include "analyze/plot/outliers.h"

#include <math.h>

#include "common/stats/quantile.h"

/* GPUs are read one after another, so a change that they share can fall in two columns. */
#define MIN_COLUMNS_APART 2
#define MIN_DISTANCE 0.1 /* from the median, as a share of the panel's largest value */

static double mean_in(const struct chart *chart, const struct panel_line *s, int column)
{
	struct extent e = chart_column(chart, s->line, column, OUTLIER_COLUMNS);

	return e.weight > 0 ? e.sum / e.weight : NAN;
}

/* NAN if most GPUs have no value there. */
static double median_in(const struct chart *chart, const struct panel *panel, int column)
{
	AUTO_FREE double *means = xcalloc(panel->lines.count, sizeof(*means));
	size_t count = 0;

	for (size_t i = 0; i < panel->lines.count; i++) {
		means[count] = mean_in(chart, &panel->lines.items[i], column);
		count += !isnan(means[count]);
	}
	doubles_sort(means, count);
	return 2 * count > panel->lines.count ? means[count / 2] : NAN;
}

/* A GPU that has no value where the others have one is apart too. */
static void mark_time_apart(const struct chart *chart, struct panel_line *s, const double *medians,
			    double distance)
{
	for (int column = 0, length = 0; column < OUTLIER_COLUMNS; column++) {
		bool is_near = isnan(medians[column]) ||
			       fabs(mean_in(chart, s, column) - medians[column]) <= distance;

		length = is_near ? 0 : length + 1;
		if (length < MIN_COLUMNS_APART)
			continue;
		s->is_odd = s->is_apart[column] = s->is_apart[column - 1] = true;
		s->last_apart = column;
	}
}

void outliers_mark(const struct chart *chart, struct panel *panel)
{
	double distance = MIN_DISTANCE * fmax(fabs(panel->all.min), fabs(panel->all.max));
	double medians[OUTLIER_COLUMNS];
	size_t odd_count = 0;

	for (int column = 0; column < OUTLIER_COLUMNS; column++)
		medians[column] = median_in(chart, panel, column);
	for (size_t i = 0; i < panel->lines.count; i++) {
		mark_time_apart(chart, &panel->lines.items[i], medians, distance);
		odd_count += panel->lines.items[i].is_odd;
	}
	panel->has_majority = panel->lines.count > 2 && 2 * odd_count < panel->lines.count;
	panel->odd_count = panel->has_majority ? odd_count : 0;
	for (size_t i = 0; i < panel->lines.count; i++)
		panel->lines.items[i].is_odd &= panel->has_majority;
}

bool strips_agree(const struct chart *chart, const struct strip *a, const struct strip *b)
{
	for (int column = 0, length = 0; column < OUTLIER_COLUMNS; column++) {
		bool is_same = chart_name_in(chart, a, column, OUTLIER_COLUMNS) ==
			       chart_name_in(chart, b, column, OUTLIER_COLUMNS);

		length = is_same ? 0 : length + 1;
		if (length == MIN_COLUMNS_APART)
			return false;
	}
	return true;
}
