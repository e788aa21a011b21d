#include "analyze/plot/svg_chart.h"

#include <math.h>

#include "analyze/plot/svg.h"
#include "common/base/clock.h"
#include "common/output/escape.h"

#define PANEL_HEIGHT 104
#define PANEL_GAP 10
#define PANELS_AN_AXIS 5 /* so that a tall picture has a time axis on each screen */
#define STRIP_HEIGHT 18
#define MIN_LEFT 52
#define VALUE_STEPS 5
#define PIXELS_A_TICK 90
#define KEY_WIDTH 18 /* the sample of colour before a name */
#define MAX_NAME_WIDTH 350
#define MAX_LINES_NAMED 24
#define MAX_STRIPES_NAMED 12
#define MIN_NAMED_WIDTH 34

struct picture {
	const struct canvas *canvas;
	const struct chart *chart;
	const struct layout *layout;
	struct out *out; /* NULL while it is only measured */
	int left, width;
	int x, y; /* where the next thing goes */
};

static const char *name_of(const struct picture *p, uint32_t name)
{
	return p->chart->names.items[name].text;
}

static struct axis value_axis(const struct panel *panel)
{
	struct axis axis = axis_of_heights(panel->all.min, panel->all.max, VALUE_STEPS);

	axis_trim(&axis, panel->all.max);
	return axis;
}

static int left_margin(const struct canvas *canvas, const struct layout *layout)
{
	int64_t widest = 0;
	char label[AXIS_LABEL_SIZE];

	for (size_t i = 0; i < layout->rows.count; i++)
		widest = max_ns(widest, svg_text_width(layout->rows.items[i].title));
	for (size_t k = 0; k < layout->panels.count; k++) {
		struct axis axis = value_axis(&layout->panels.items[k]);

		for (int i = 0; i < axis.ticks; i++)
			widest = max_ns(widest, svg_text_width(axis_label(label, &axis,
									  axis_tick(&axis, i))));
	}
	return (int)min_ns(max_ns(widest + SVG_MARGIN, MIN_LEFT), canvas->width / 5);
}

static void put_in_margin(const struct picture *p, int y, const char *attributes, const char *text)
{
	AUTO_FREE char *all = xasprintf(" text-anchor=\"end\"%s", attributes);

	svg_text(p->out, p->left - 6, y, all, text, p->left - 6);
}

/* A name in a row that wraps. `key` is the attributes of its sample of colour, or NULL. */
static void put_key(struct picture *p, const char *key, const char *name)
{
	int text_width =
		(int)min_ns(svg_text_width(name), min_ns(MAX_NAME_WIDTH, p->width - KEY_WIDTH));

	if (p->x > p->left && p->x + KEY_WIDTH + text_width > p->left + p->width) {
		p->x = p->left;
		p->y += SVG_ROW;
	}
	if (p->out && key)
		out_printf(p->out, "<path d=\"M%d %dh12\" %s/>", p->x + 1, p->y + 8, key);
	if (p->out)
		svg_text(p->out, p->x + KEY_WIDTH, p->y + 12, "", name, text_width);
	p->x += KEY_WIDTH + text_width + 10;
}

static void put_stripe(const struct picture *p, const struct strip *strip, struct stripe s)
{
	int width = s.to - s.from, has_edge = width > 3;

	out_printf(
		p->out,
		"<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\" fill-opacity=\".2\"",
		p->left + s.from, p->y, width - has_edge, STRIP_HEIGHT,
		strip->kind == STRIP_RUNS ? SVG_INK : svg_colour(s.name));
	svg_close_with_tip(p->out, "rect", name_of(p, s.name));
	if (width >= MIN_NAMED_WIDTH || svg_text_width(name_of(p, s.name)) + 4 <= width)
		svg_text(p->out, p->left + s.from + width / 2, p->y + 13, " text-anchor=\"middle\"",
			 name_of(p, s.name), width - 4);
}

/* Names what was nowhere wide enough to hold its whole name. */
static void put_strip_legend(struct picture *p, const struct strip *strip)
{
	AUTO_FREE bool *is_named = xcalloc(p->chart->names.count + 1, sizeof(*is_named));
	int listed = 0;

	for (struct stripe s = { 0 }; chart_next_stripe(p->chart, strip, p->width, &s);)
		if (s.name != CHART_NOTHING)
			is_named[s.name] |= svg_text_width(name_of(p, s.name)) + 4 <= s.to - s.from;
	p->x = p->left;
	for (struct stripe s = { 0 }; chart_next_stripe(p->chart, strip, p->width, &s);) {
		if (s.name == CHART_NOTHING || is_named[s.name])
			continue;
		if (listed++ == MAX_STRIPES_NAMED) {
			put_key(p, NULL, "and more");
			break;
		}
		AUTO_FREE char *key =
			xasprintf("stroke=\"%s\" stroke-opacity=\".35\" stroke-width=\"10\" "
				  "stroke-dasharray=\"0 99\" stroke-dashoffset=\"-7\"",
				  svg_colour(s.name));
		put_key(p, key, name_of(p, s.name));
		is_named[s.name] = true;
	}
	p->y += listed ? SVG_ROW : 0;
}

static void put_strip(struct picture *p, const struct strip_row *row)
{
	const struct strip *strip = row->strip;
	AUTO_FREE char *title = svg_text_width(row->title) <= p->left - 6
					? xstrdup(row->title)
					: text_shortened(row->title, (size_t)p->left / 8);

	if (p->out)
		put_in_margin(p, p->y + 13, "", title);
	for (struct stripe s = { 0 }; p->out && chart_next_stripe(p->chart, strip, p->width, &s);)
		if (s.name != CHART_NOTHING)
			put_stripe(p, strip, s);
	p->y += STRIP_HEIGHT + 2;
	if (strip->kind != STRIP_RUNS)
		put_strip_legend(p, strip);
}

/* One drawing of the phases and the runs' edges, which every panel uses. */
static void define_shading(const struct picture *p)
{
	out_text(p->out, "<defs><g id=\"shade\" fill-opacity=\".07\">");
	for (size_t i = 0; i < p->chart->strips.count; i++) {
		const struct strip *strip = p->chart->strips.items[i];

		for (struct stripe s = { 0 }; strip->kind <= STRIP_PHASES &&
					      chart_next_stripe(p->chart, strip, p->width, &s);) {
			if (strip->kind == STRIP_PHASES && s.name != CHART_NOTHING)
				out_printf(p->out, "<path d=\"M%d 0H%dv%dH%dz\" fill=\"%s\"/>",
					   s.from, s.to, PANEL_HEIGHT, s.from, svg_colour(s.name));
			if (s.from && s.to - s.from > 3)
				out_printf(p->out,
					   "<path d=\"M%d 0v%d\" stroke=\"" SVG_INK "\" %s/>",
					   s.from, PANEL_HEIGHT,
					   strip->kind == STRIP_RUNS ? "stroke-dasharray=\"2 3\""
								     : "stroke-opacity=\".2\"");
		}
	}
	out_text(p->out, "</g></defs>\n");
}

static double y_of(const struct picture *p, const struct axis *axis, double value)
{
	return p->y + PANEL_HEIGHT * (1 - axis_share(axis, value));
}

static void put_stretch(const struct picture *p, const struct axis *axis,
			const struct extent *columns, int from, int to, bool is_envelope)
{
	struct svg_path path = { 0 };

	for (int i = from; i < to; i++)
		svg_path_add(
			p->out, &path, p->left + i + 0.5,
			y_of(p, axis,
			     is_envelope ? columns[i].max : columns[i].sum / columns[i].weight));
	svg_path_turn(p->out, &path);
	for (int i = to; is_envelope && i-- > from;)
		svg_path_add(p->out, &path, p->left + i + 0.5, y_of(p, axis, columns[i].min));
	svg_path_turn(p->out, &path);
	if (is_envelope)
		out_char(p->out, 'z');
	else if (to - from == 1)
		out_text(p->out, "m-1,0a1,1 0 1 0 0,-.1"); /* a dot, or it would not show */
}

/* Is there a column where the line through the means would hide something? */
static bool needs_envelope(const struct picture *p, const struct axis *axis,
			   const struct extent *columns)
{
	for (int i = 0; i < p->width; i++) {
		double low = INFINITY, high = -INFINITY;

		for (int k = i - 1; k <= i + 1; k++) {
			if (k < 0 || k == p->width || columns[k].weight == 0)
				continue;
			low = fmin(low, columns[k].sum / columns[k].weight);
			high = fmax(high, columns[k].sum / columns[k].weight);
		}
		if (columns[i].weight > 0 &&
		    (y_of(p, axis, high) - y_of(p, axis, columns[i].max) > 1 ||
		     y_of(p, axis, columns[i].min) - y_of(p, axis, low) > 1))
			return true;
	}
	return false;
}

/* From the bottom up. The last has odd GPUs again, where they are apart from the others. */
enum layer { LAYER_ENVELOPES, LAYER_MEANS, LAYER_APART, LAYERS };

/* Once the colours have run out, dashes tell lines apart. The caller frees it. */
static char *line_style(const struct panel *panel, const struct panel_line *s, enum layer layer)
{
	static const char *const dashes[] = { "", " stroke-dasharray=\"5 3\"",
					      " stroke-dasharray=\"1 3\"" };

	return xasprintf("stroke=\"%s\" %s%s", svg_colour(s->colour),
			 !panel->odd_count		     ? "stroke-width=\"1.5\""
			 : layer == LAYER_APART && s->is_odd ? "stroke-width=\"2.5\""
							     : "stroke-opacity=\".4\"",
			 dashes[s->colour < MAX_LINES_NAMED ? s->colour / 8 : 0]);
}

static void put_line(const struct picture *p, const struct axis *axis, const struct panel *panel,
		     const struct panel_line *s, enum layer layer)
{
	const struct line *line = s->line;
	const char *colour = svg_colour(s->colour);
	bool is_envelope = layer == LAYER_ENVELOPES;
	AUTO_FREE char *style = line_style(panel, s, layer);
	AUTO_FREE char *tip = line->run ? xasprintf("%s: %s", line->run, line->name) : NULL;
	AUTO_FREE struct extent *columns = xcalloc((size_t)p->width + 1, sizeof(*columns));

	for (int i = 0; i < p->width; i++)
		if (layer != LAYER_APART || s->is_apart[i * OUTLIER_COLUMNS / p->width])
			columns[i] = chart_column(p->chart, line, i, p->width);
	if (is_envelope && !needs_envelope(p, axis, columns))
		return;
	out_text(p->out, "<path d=\"");
	for (int from = 0, to; from < p->width; from = to + 1) {
		for (to = from; columns[to].weight > 0;)
			to++;
		if (to > from)
			put_stretch(p, axis, columns, from, to, is_envelope);
	}
	if (is_envelope)
		out_printf(p->out,
			   "\" class=\"envelope\" fill=\"%s\" stroke=\"%s\" "
			   "fill-opacity=\".25\" stroke-opacity=\".5\"%s",
			   colour, colour, panel->odd_count ? " opacity=\".2\"" : "");
	else
		out_printf(p->out, "\" class=\"%s\" fill=\"none\" %s",
			   layer == LAYER_MEANS ? "mean" : "apart", style);
	svg_close_with_tip(p->out, "path", tip ? tip : line->name);
}

static void put_legend(struct picture *p, const struct panel *panel)
{
	const char *title = panel->title;

	p->x = p->left;
	if (svg_text_width(title) + 12 > p->left) {
		if (p->out)
			svg_text(p->out, SVG_MARGIN, p->y + 12, " font-weight=\"bold\"", title,
				 p->width / 3);
		p->x = SVG_MARGIN + (int)min_ns(svg_text_width(title), p->width / 3) + 16;
	} else if (p->out) {
		put_in_margin(p, p->y + 12, " font-weight=\"bold\"", title);
	}
	for (size_t i = 0; i < panel->lines.count && i < MAX_LINES_NAMED; i++) {
		AUTO_FREE char *style = line_style(panel, &panel->lines.items[i], LAYER_APART);

		put_key(p, style, panel->lines.items[i].label);
	}
	if (panel->lines.count > MAX_LINES_NAMED) {
		AUTO_FREE char *more =
			xasprintf("and %zu more", panel->lines.count - MAX_LINES_NAMED);

		put_key(p, NULL, more);
	}
	p->y += SVG_ROW + 5;
}

/* Just after it was last apart, or inside that at the right edge. */
static void name_odd_line(const struct picture *p, const struct axis *axis,
			  const struct panel_line *s)
{
	struct extent e = chart_column(p->chart, s->line, s->last_apart - 1, OUTLIER_COLUMNS);
	double y = y_of(p, axis, e.weight > 0 ? e.sum / e.weight : axis->low);
	int x = (s->last_apart + 1) * p->width / OUTLIER_COLUMNS + 4;
	int last_x = p->width - svg_text_width(s->label);
	AUTO_FREE char *attributes =
		xasprintf(" font-weight=\"bold\" fill=\"%s\"", svg_colour(s->colour));

	y += x <= last_x ? 4 : y - p->y < PANEL_HEIGHT / 2.0 ? 15 : -6;
	svg_text(p->out, p->left + (int)min_ns(x, last_x), (int)fmin(y, p->y + PANEL_HEIGHT - 3),
		 attributes, s->label, MAX_NAME_WIDTH);
}

static void put_panel(const struct picture *p, const struct panel *panel)
{
	struct axis axis = value_axis(panel);
	char label[AXIS_LABEL_SIZE];

	out_printf(p->out, "<use href=\"#shade\" x=\"%d\" y=\"%d\"/>\n", p->left, p->y);
	for (int i = 0; i < axis.ticks; i++) {
		int y = (int)lround(y_of(p, &axis, axis_tick(&axis, i)));

		out_printf(p->out,
			   "<path d=\"M%d %d.5h%d\" stroke=\"" SVG_INK "\" stroke-opacity=\"%s\"/>",
			   p->left, y, p->width, i ? ".18" : ".5");
		put_in_margin(p, y + 4, "", axis_label(label, &axis, axis_tick(&axis, i)));
	}
	for (enum layer layer = 0; layer < LAYERS; layer++) {
		/* The first line matters most, so it is drawn last. */
		for (size_t i = panel->lines.count; i--;) {
			const struct panel_line *s = &panel->lines.items[i];

			if (layer != LAYER_APART || s->is_odd)
				put_line(p, &axis, panel, s, layer);
			if (layer == LAYER_APART && s->is_odd)
				name_odd_line(p, &axis, s);
		}
	}
}

/* Gives the height. */
static int lay_out(struct picture p)
{
	struct axis time = draw_time_axis(p.chart, p.width / PIXELS_A_TICK + 1);
	const struct layout *layout = p.layout;

	p.y = svg_top(p.canvas);
	for (size_t i = 0; i < layout->rows.count; i++)
		put_strip(&p, &layout->rows.items[i]);
	for (size_t i = 0; i < layout->panels.count; i++) {
		p.y += p.y > svg_top(p.canvas) ? PANEL_GAP : 0;
		put_legend(&p, &layout->panels.items[i]);
		if (p.out)
			put_panel(&p, &layout->panels.items[i]);
		p.y += PANEL_HEIGHT;
		if (i + 1 < layout->panels.count && i % PANELS_AN_AXIS == PANELS_AN_AXIS - 1) {
			if (p.out)
				svg_x_axis(p.canvas, &time, p.left, p.width, p.y, p.y);
			p.y += SVG_ROW;
		}
	}
	if (p.out)
		svg_x_axis(p.canvas, &time, p.left, p.width, p.y, p.y);
	return p.y + SVG_ROW + SVG_MARGIN;
}

void draw_chart_svg(const struct canvas *canvas, const struct chart *chart)
{
	struct layout layout = layout_of(chart);
	struct picture p = { canvas, chart, &layout, .left = left_margin(canvas, &layout) };

	p.width = canvas->width - p.left - SVG_MARGIN;
	svg_begin(canvas, lay_out(p));
	p.out = canvas->out;
	define_shading(&p);
	lay_out(p);
	svg_end(canvas);
	layout_clear(&layout);
}
