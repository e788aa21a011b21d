/* The four pictures: over time or by variant, as SVG or as text. */
#ifndef ANALYZE_PLOT_DRAW_H
#define ANALYZE_PLOT_DRAW_H

#include "analyze/plot/axis.h"
#include "analyze/plot/chart.h"
#include "analyze/plot/spread.h"
#include "common/output/out.h"

struct canvas {
	struct out *out;
	const char *title; /* may be empty */
	int width;	   /* in pixels, or in columns of text */
	bool is_ascii;	   /* the terminal has no Unicode */
};

void draw_chart_svg(const struct canvas *canvas, const struct chart *chart);
void draw_spread_svg(const struct canvas *canvas, const struct spread *spread);
void draw_chart_text(const struct canvas *canvas, const struct chart *chart);
void draw_spread_text(const struct canvas *canvas, const struct spread *spread);

/* Users' text with no control characters, cut to `columns`. The caller frees it. */
char *draw_fitted(const char *text, int columns, bool is_ascii);
struct axis draw_spread_axis(const struct spread_panel *panel, int steps);
/* A row's median and count. The caller frees it. */
char *draw_row_summary(const struct spread_panel *panel, const struct spread_row *row);
/* A panel's title, with its unit unless the axis has that. The caller frees it. */
char *draw_panel_title(const struct spread_panel *panel);

#endif
