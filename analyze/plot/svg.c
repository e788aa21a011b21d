#include "analyze/plot/svg.h"

#include <math.h>

#include "common/output/escape.h"

#define COLUMN_WIDTH 8
#define TITLE_HEIGHT 26
#define MAX_TIP_COLUMNS 200
#define PATH_TOLERANCE 0.15 /* pixels */

const char *svg_colour(size_t index)
{
	static const char *const colours[] = { "#3b82e6", "#dd7209", "#1f9d66", "#a56be3",
					       "#e5484d", "#12a0b4", "#d6569f", "#998c14" };

	return colours[index % COUNT_OF(colours)];
}

int svg_text_width(const char *text)
{
	AUTO_FREE char *plain = plain_text(text, false);
	int width = (int)text_width(plain) * COLUMN_WIDTH;

	for (const char *at = plain; *at; at++) {
		if (strchr("mwMW%@", *at))
			width += 5;
		else if (strchr("fijlrt I.,:;'/-()[]", *at))
			width -= 3;
	}
	return width;
}

int svg_top(const struct canvas *canvas)
{
	return SVG_MARGIN + (*canvas->title ? TITLE_HEIGHT : 0);
}

void svg_begin(const struct canvas *canvas, int height)
{
	out_printf(canvas->out,
		   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		   "viewBox=\"0 0 %d %d\" role=\"img\" font-size=\"12\" fill=\"" SVG_INK "\" "
		   "font-family=\"Helvetica,Arial,sans-serif\" stroke-linejoin=\"round\" "
		   "stroke-linecap=\"round\">\n",
		   canvas->width, height, canvas->width, height);
	svg_text(canvas->out, SVG_MARGIN, SVG_MARGIN + 13, " font-size=\"14\" font-weight=\"bold\"",
		 canvas->title, (canvas->width - 2 * SVG_MARGIN) * 3 / 4);
}

void svg_end(const struct canvas *canvas)
{
	out_text(canvas->out, "</svg>\n");
}

void svg_text(struct out *o, int x, int y, const char *attributes, const char *text, int most_width)
{
	int width = svg_text_width(text);
	AUTO_FREE char *fitted = draw_fitted(
		text, width <= most_width ? most_width : most_width / COLUMN_WIDTH, false);

	if (*fitted) {
		out_printf(o, "<text x=\"%d\" y=\"%d\"%s>", x, y, attributes);
		out_xml_text(o, fitted);
		out_text(o, "</text>\n");
	}
}

void svg_close_with_tip(struct out *o, const char *element, const char *tip)
{
	AUTO_FREE char *fitted = draw_fitted(tip, MAX_TIP_COLUMNS, false);

	out_text(o, "><title>");
	out_xml_text(o, fitted);
	out_printf(o, "</title></%s>\n", element);
}

void svg_x_axis(const struct canvas *canvas, const struct axis *axis, int left, int width, int top,
		int bottom)
{
	char label[AXIS_LABEL_SIZE];

	for (int i = 0; i < axis->ticks; i++) {
		int x = left + (int)lround(axis_share(axis, axis_tick(axis, i)) * width);
		int half = svg_text_width(axis_label(label, axis, axis_tick(axis, i))) / 2;

		out_printf(canvas->out,
			   "<path d=\"M%d.5 %dV%d\" stroke=\"" SVG_INK "\" stroke-opacity=\".3\"/>",
			   x, top, bottom + 4);
		svg_text(canvas->out, x + half > canvas->width ? canvas->width - half : x,
			 bottom + 17, " text-anchor=\"middle\"", label, canvas->width);
	}
}

static void put_point(struct out *o, char command, double x, double y)
{
	out_char(o, command);
	out_double(o, round(x * 10) / 10, 6);
	out_char(o, ',');
	out_double(o, round(y * 10) / 10, 6);
}

void svg_path_turn(struct out *o, struct svg_path *path)
{
	if (path->points < 2)
		return;
	put_point(o, ' ', path->next_x, path->next_y);
	*path = (struct svg_path){ .points = 1, .x = path->next_x, .y = path->next_y };
}

void svg_path_add(struct out *o, struct svg_path *path, double x, double y)
{
	if (path->points > 1) {
		double slope = (y - path->y) / fabs(x - path->x);

		if (!(slope >= path->least_slope && slope <= path->most_slope))
			svg_path_turn(o, path);
	}
	if (!path->points || x == path->x) {
		put_point(o, path->points ? ' ' : 'M', x, y);
		*path = (struct svg_path){ .points = 1, .x = x, .y = y };
		return;
	}

	double least = (y - PATH_TOLERANCE - path->y) / fabs(x - path->x);
	double most = (y + PATH_TOLERANCE - path->y) / fabs(x - path->x);
	path->least_slope = path->points == 1 ? least : fmax(least, path->least_slope);
	path->most_slope = path->points == 1 ? most : fmin(most, path->most_slope);
	path->next_x = x;
	path->next_y = y;
	path->points++;
}
