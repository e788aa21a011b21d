/* What the SVG pictures and the terminal pictures share. */
#pragma once

#include "analyze/plot/axis.h"
#include "analyze/plot/box_plot.h"
#include "analyze/plot/layout.h"
#include "common/output/out.h"

struct canvas {
	struct out *out;
	const char *title; /* may be empty */
	int width;	   /* in pixels, or in columns of text */
	int height;	   /* in lines of text; 0 for as many as it takes */
	bool is_ascii;	   /* the terminal has no Unicode */
};

/* Users' text with no control characters, cut to `columns`. The caller frees it. */
char *draw_fitted(const char *text, int columns, bool is_ascii);
/* A long or live chart shows the time of day, if it knows it. */
struct axis draw_time_axis(const struct chart *chart, int steps);
struct axis draw_box_plot_axis(const struct box_plot_panel *panel, int steps);
/* A row's median and count. The caller frees it. */
char *draw_row_summary(const struct box_plot_panel *panel, const struct box_plot_row *row);
/* A panel's title, with its unit unless the axis has that. The caller frees it. */
char *draw_panel_title(const struct box_plot_panel *panel);
