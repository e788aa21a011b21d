#include "analyze/plot/draw.h"

#include "common/base/clock.h"
#include "common/output/escape.h"
#include "common/output/table.h"
#include "common/stats/quantile.h"

#define MIN_CLOCK_NS (600 * NS_PER_S)

char *draw_fitted(const char *text, int columns, bool is_ascii)
{
	AUTO_FREE char *plain = plain_text(text, false);
	size_t most = (size_t)(columns > 0 ? columns : 0);

	if (text_width(plain) <= most)
		return xstrdup(plain);

	int size = most ? (int)text_fitting(plain, most - 1) : 0;
	return xasprintf("%.*s%s", size, plain, !size ? "" : is_ascii ? "~" : "…");
}

struct axis draw_time_axis(const struct chart *chart, int steps)
{
	int64_t start_ns = chart_start_ns(chart);

	return chart->wall_ns && (start_ns || chart->end_ns >= MIN_CLOCK_NS)
		       ? axis_of_clock(chart->wall_ns, start_ns, chart->end_ns, steps)
		       : axis_of_time(start_ns, chart->end_ns, steps);
}

static bool is_in_seconds(const struct box_plot_panel *panel)
{
	return !strcmp(panel->unit, "s");
}

struct axis draw_box_plot_axis(const struct box_plot_panel *panel, int steps)
{
	return is_in_seconds(panel) ? axis_of_seconds(panel->min, panel->max, steps)
				    : axis_of_values(panel->min, panel->max, steps);
}

char *draw_row_summary(const struct box_plot_panel *panel, const struct box_plot_row *row)
{
	char median[QUANTITY_TEXT_SIZE];

	quantity_format(median, quantile_of_sorted(row->values.items, row->values.count, 0.5),
			panel->unit, 4);
	return xasprintf("%s, n=%zu", median, row->values.count);
}

char *draw_panel_title(const struct box_plot_panel *panel)
{
	return *panel->unit && !is_in_seconds(panel)
		       ? xasprintf("%s [%s]", panel->title, panel->unit)
		       : xstrdup(panel->title);
}
