#include "analyze/plot/draw.h"

#include "common/output/escape.h"
#include "common/output/table.h"
#include "common/stats/quantile.h"

#define MAX_BYTES_A_COLUMN 16

char *draw_fitted(const char *text, int columns, bool is_ascii)
{
	char *plain = plain_text(text, false);
	size_t most = (size_t)(columns > 0 ? columns : 0), size = strlen(plain);

	if (text_width(plain) <= most)
		return plain;
	size = size < most * MAX_BYTES_A_COLUMN ? size : most * MAX_BYTES_A_COLUMN;
	for (;; size--) {
		while (size && (plain[size] & 0xc0) == 0x80)
			size--;
		plain[size] = 0;
		if (!size || text_width(plain) < most)
			break;
	}

	char *cut = xasprintf("%s%s", plain, !size ? "" : is_ascii ? "~" : "…");
	free(plain);
	return cut;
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
