#include "analyze/plot/svg_box_plot.h"

#include <math.h>

#include "analyze/plot/svg.h"
#include "common/base/clock.h"
#include "common/stats/quantile.h"

#define ROW_HEIGHT 30
#define BOX_HEIGHT 22
#define HEADING_HEIGHT 22
#define AXIS_HEIGHT 32
#define SUMMARY_WIDTH 150
#define PIXELS_A_TICK 90
#define MAX_DOTS 300

struct svg_layout {
	const struct canvas *canvas;
	const struct box_plot *box_plot;
	int left, width;
};

static int x_of(const struct svg_layout *l, const struct axis *axis, double value)
{
	return l->left + (int)lround(axis_share(axis, value) * l->width);
}

static int quantile_x(const struct svg_layout *l, const struct axis *axis,
		      const struct box_plot_row *row, double share)
{
	return x_of(l, axis, quantile_of_sorted(row->values.items, row->values.count, share));
}

/* With many runs, the dots show evenly spaced ranks, including the least and the greatest. */
static void put_dots(const struct svg_layout *l, const struct axis *axis,
		     const struct box_plot_row *row, int middle)
{
	size_t count = row->values.count, dots = count < MAX_DOTS ? count : MAX_DOTS;

	for (size_t i = 0; i < dots; i++) {
		size_t rank = dots > 1 ? i * (count - 1) / (dots - 1) : 0;
		/* Steps of the golden ratio keep neighbours apart. */
		double lift = fmod(0.5 + (double)i * 0.618034, 1) - 0.5;

		out_printf(l->canvas->out, "<circle cx=\"%d\" cy=\"%ld\" r=\"2.5\"/>",
			   x_of(l, axis, row->values.items[rank]),
			   middle + lround(lift * (BOX_HEIGHT - 6)));
	}
}

static void put_row(const struct svg_layout *l, const struct axis *axis,
		    const struct box_plot_panel *panel, size_t index, int middle)
{
	const struct box_plot_row *row = &panel->rows.items[index];
	const char *colour = svg_colour((size_t)l->box_plot->variant_ranks[row->variant]);
	int low = quantile_x(l, axis, row, 0.25), high = quantile_x(l, axis, row, 0.75);
	AUTO_FREE char *summary = draw_row_summary(panel, row);
	struct out *o = l->canvas->out;

	svg_text(o, l->left - 12, middle + 4, " text-anchor=\"end\"",
		 l->box_plot->variants.items[row->variant].text, l->left - 12);
	svg_text(o, l->left + l->width + 14, middle + 4, "", summary, SUMMARY_WIDTH - 14);
	out_printf(o,
		   "<g fill=\"%s\" fill-opacity=\".6\"><rect x=\"%d\" y=\"%d\" width=\"%d\" "
		   "height=\"%d\" rx=\"2\" fill-opacity=\".2\"/>",
		   colour, low, middle - BOX_HEIGHT / 2, high - low, BOX_HEIGHT);
	put_dots(l, axis, row, middle);
	out_printf(o, "<path d=\"M%d %dv%d\" stroke=\"%s\" stroke-width=\"2.5\"/></g>\n",
		   quantile_x(l, axis, row, 0.5), middle - BOX_HEIGHT / 2, BOX_HEIGHT, colour);
}

static int panel_height(const struct box_plot_panel *panel)
{
	return HEADING_HEIGHT + (int)panel->rows.count * ROW_HEIGHT + AXIS_HEIGHT;
}

static void put_panel(const struct svg_layout *l, const struct box_plot_panel *panel, int top)
{
	struct axis axis = draw_box_plot_axis(panel, l->width / PIXELS_A_TICK + 1);
	AUTO_FREE char *title = draw_panel_title(panel);

	svg_text(l->canvas->out, SVG_MARGIN, top + 14, " font-weight=\"bold\"", title,
		 l->left + l->width);
	top += HEADING_HEIGHT;
	svg_x_axis(l->canvas, &axis, l->left, l->width, top,
		   top + (int)panel->rows.count * ROW_HEIGHT);
	for (size_t i = 0; i < panel->rows.count; i++)
		put_row(l, &axis, panel, i, top + (int)i * ROW_HEIGHT + ROW_HEIGHT / 2);
}

void draw_box_plot_svg(const struct canvas *canvas, const struct box_plot *box_plot)
{
	struct svg_layout l = { .canvas = canvas, .box_plot = box_plot };
	int64_t widest = 40;
	int top = svg_top(canvas), height = top + SVG_ROW;

	for (size_t i = 0; i < box_plot->variants.count; i++)
		widest = max_ns(widest, svg_text_width(box_plot->variants.items[i].text));
	l.left = (int)min_ns(widest + 12 + SVG_MARGIN, canvas->width / 3);
	l.width = canvas->width - l.left - SUMMARY_WIDTH;
	for (size_t i = 0; i < box_plot->panels.count; i++)
		height += panel_height(&box_plot->panels.items[i]);

	svg_begin(canvas, height);
	for (size_t i = 0; i < box_plot->panels.count; i++) {
		put_panel(&l, &box_plot->panels.items[i], top);
		top += panel_height(&box_plot->panels.items[i]);
	}
	svg_text(
		canvas->out, SVG_MARGIN, top + 8, " font-size=\"11\"",
		"Dots are runs, the box is their middle half, and the bar and figure their median.",
		canvas->width);
	svg_end(canvas);
}
