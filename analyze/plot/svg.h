/*
 * What both SVG pictures are made of. There is no background, and every colour is a middle tone, so
 * one file serves light and dark pages, whatever the viewer makes of style sheets.
 */
#pragma once

#include "analyze/plot/draw.h"

#define SVG_INK "#767e89"
#define SVG_MARGIN 8
#define SVG_ROW 18 /* the height of a line of text */

const char *svg_colour(size_t index);
/* Fonts differ, so it errs on the wide side. */
int svg_text_width(const char *text);

/* How much room the title takes. */
int svg_top(const struct canvas *canvas);
void svg_begin(const struct canvas *canvas, int height);
void svg_end(const struct canvas *canvas);
/* Users' text, cut to most_width. `attributes` is ours, and empty or starts with a space. */
void svg_text(struct out *o, int x, int y, const char *attributes, const char *text,
	      int most_width);
/* Ends an open element, with text that shows when the pointer is on it. */
void svg_close_with_tip(struct out *o, const char *element, const char *tip);
/* Grid lines from top to bottom, with labels below. */
void svg_x_axis(const struct canvas *canvas, const struct axis *axis, int left, int width, int top,
		int bottom);

/* A line through points, which leaves out those that lie on it anyway. All zeros is a new one. */
struct svg_path {
	int points;
	double x, y;			/* where it has been drawn to */
	double next_x, next_y;		/* the latest point */
	double least_slope, most_slope; /* from x, y that would pass the points between */
};

void svg_path_add(struct out *o, struct svg_path *path, double x, double y);
/* Draws what is left. The next point goes on from there, in any direction. */
void svg_path_turn(struct out *o, struct svg_path *path);
