#include "analyze/plot/terminal.h"

#include <math.h>

#include "common/base/clock.h"
#include "common/output/escape.h"
#include "common/output/table.h"

#define DOTS_ACROSS 2
#define DOTS_DOWN 4
#define COLUMNS_A_TICK 12
#define NO_COLOUR SIZE_MAX
#define SUMMARY_COLUMNS 20

static const int colours[] = { 34, 33, 32, 35, 31, 36 };

struct screen {
	const struct canvas *canvas;
	struct out *out;
	int left, width; /* of the margin, and of what is drawn beside it */
};

struct glyph {
	uint8_t dots;
	size_t colour;
};

static void set_colour(struct out *o, size_t colour)
{
	if (o->colour)
		out_printf(o, "\033[%dm",
			   colour == NO_COLOUR ? 0 : colours[colour % COUNT_OF(colours)]);
}

static const char *symbol(const struct screen *s, const char *unicode, const char *ascii)
{
	return s->canvas->is_ascii ? ascii : unicode;
}

static void repeat(struct out *o, const char *text, int count)
{
	while (count-- > 0)
		out_text(o, text);
}

/* Gives the columns that it took. */
static int put_fitted(const struct screen *s, enum style style, const char *text, int columns)
{
	AUTO_FREE char *fitted = draw_fitted(text, columns, s->canvas->is_ascii);
	int width = (int)text_width(fitted);

	out_styled(s->out, style, fitted);
	return width;
}

static void put_in_margin(const struct screen *s, enum style style, const char *text)
{
	AUTO_FREE char *fitted = draw_fitted(text, s->left - 1, s->canvas->is_ascii);

	repeat(s->out, " ", s->left - 1 - (int)text_width(fitted));
	out_styled(s->out, style, fitted);
	out_char(s->out, ' ');
}

static void put_title(const struct screen *s)
{
	if (!*s->canvas->title)
		return;
	put_fitted(s, STYLE_BOLD, s->canvas->title, s->canvas->width);
	out_char(s->out, '\n');
}

/* Each label starts at its tick's mark, and one that would not fit is left out. */
static void put_x_axis(const struct screen *s, const struct axis *axis)
{
	char label[AXIS_LABEL_SIZE];
	int used = 0;

	repeat(s->out, " ", s->left);
	for (int i = 0; i < axis->ticks; i++) {
		int at = (int)fmin(axis_share(axis, axis_tick(axis, i)) * s->width, s->width - 1);
		int size = 1 + (int)strlen(axis_label(label, axis, axis_tick(axis, i)));

		if (at < used + (i > 0) || s->left + at + size > s->canvas->width)
			continue;
		repeat(s->out, " ", at - used);
		out_styled(s->out, STYLE_DIM, symbol(s, "╵", "'"));
		out_styled(s->out, STYLE_DIM, label);
		used = at + size;
	}
	out_char(s->out, '\n');
}

static void put_strip(const struct screen *s, const struct chart *chart, const struct strip *strip)
{
	put_in_margin(s, STYLE_DIM, strip->title);
	for (struct stripe stripe = { 0 }; chart_next_stripe(chart, strip, s->width, &stripe);) {
		int room = stripe.to - stripe.from;

		if (stripe.name == CHART_NOTHING) {
			repeat(s->out, " ", stripe.to < s->width ? room : 0);
			continue;
		}
		set_colour(s->out, stripe.name);
		out_text(s->out, symbol(s, "├", "|"));
		room -= 1 +
			put_fitted(s, STYLE_PLAIN, chart->names.items[stripe.name].text, room - 1);
		repeat(s->out, symbol(s, "─", "-"), room);
		set_colour(s->out, NO_COLOUR);
	}
	out_char(s->out, '\n');
}

/* Every dot from a column's least value to its greatest, so that no spike is lost. */
static void plot_line(const struct screen *s, const struct chart *chart, const struct line *line,
		      const struct axis *axis, struct glyph *grid, int rows, size_t colour)
{
	static const uint8_t bits[DOTS_DOWN][DOTS_ACROSS] = {
		{ 0x01, 0x08 }, { 0x02, 0x10 }, { 0x04, 0x20 }, { 0x40, 0x80 }
	};
	int lowest = rows * DOTS_DOWN - 1;

	for (int x = 0; x < s->width * DOTS_ACROSS; x++) {
		struct extent e = chart_column(chart, line, x, s->width * DOTS_ACROSS);
		int bottom = (int)lround(lowest * (1 - axis_share(axis, e.min)));

		for (int y = (int)lround(lowest * (1 - axis_share(axis, e.max)));
		     e.weight > 0 && y <= bottom; y++) {
			struct glyph *g = &grid[y / DOTS_DOWN * s->width + x / DOTS_ACROSS];

			g->colour = g->dots ? g->colour : colour;
			g->dots |= bits[y % DOTS_DOWN][x % DOTS_ACROSS];
		}
	}
}

static void put_glyph(const struct screen *s, uint8_t dots)
{
	bool is_high = dots & 0x1b, is_low = dots & 0xe4;

	if (!dots || s->canvas->is_ascii)
		out_char(s->out, " '.:"[is_high + 2 * is_low]);
	else
		out_printf(s->out, "\xe2%c%c", 0xa0 | dots >> 6, 0x80 | (dots & 0x3f));
}

static void put_grid(const struct screen *s, const struct axis *axis, const struct glyph *grid,
		     int rows)
{
	char label[AXIS_LABEL_SIZE];

	for (int row = 0; row < rows; row++, grid += s->width) {
		size_t colour = NO_COLOUR;
		int end = s->width;

		put_in_margin(s, STYLE_DIM,
			      row && row < rows - 1
				      ? ""
				      : axis_label(label, axis, row ? axis->low : axis->high));
		while (end && !grid[end - 1].dots)
			end--;
		for (int x = 0; x < end; x++) {
			if (grid[x].dots && grid[x].colour != colour)
				set_colour(s->out, colour = grid[x].colour);
			put_glyph(s, grid[x].dots);
		}
		set_colour(s->out, NO_COLOUR);
		out_char(s->out, '\n');
	}
}

/* Each line's name and mean, in a row that wraps. */
static void put_legend(const struct screen *s, const struct chart *chart,
		       const struct line *const *lines, size_t count)
{
	const char *unit = chart->units.items[lines[0]->unit].text;
	char mean[QUANTITY_TEXT_SIZE], max[QUANTITY_TEXT_SIZE];
	int used = 0;

	put_in_margin(s, STYLE_BOLD, unit);
	for (size_t i = 0; i < count; i++) {
		struct extent all = chart_column(chart, lines[i], 0, 1);
		AUTO_FREE char *figures =
			lines[i]->is_running_total
				? xasprintf(" %s", quantity_format(max, all.max, "", 4))
				: xasprintf(" mean %s, max %s",
					    quantity_format(mean, all.sum / all.weight, "", 3),
					    quantity_format(max, all.max, "", 3));

		if (used && used + 3 + (int)(strlen(lines[i]->name) + strlen(figures)) > s->width) {
			out_char(s->out, '\n');
			put_in_margin(s, STYLE_PLAIN, "");
			used = 0;
		}
		repeat(s->out, " ", used ? 3 : 0);
		used += used ? 3 : 0;
		set_colour(s->out, i);
		used += put_fitted(s, STYLE_PLAIN, lines[i]->name, s->width - used);
		set_colour(s->out, NO_COLOUR);
		used += put_fitted(s, STYLE_DIM, figures, s->width - used);
	}
	out_char(s->out, '\n');
}

static void put_panel(const struct screen *s, const struct chart *chart,
		      const struct line *const *lines, size_t count, int rows)
{
	AUTO_FREE struct glyph *grid = xcalloc((size_t)rows * (size_t)s->width, sizeof(*grid));
	double min = INFINITY, max = -INFINITY;

	for (size_t i = 0; i < count; i++) {
		struct extent all = chart_column(chart, lines[i], 0, 1);

		min = fmin(min, all.min);
		max = fmax(max, all.max);
	}

	struct axis axis = axis_of_heights(min, max, 10);
	for (size_t i = 0; i < count; i++)
		plot_line(s, chart, lines[i], &axis, grid, rows, i);
	put_legend(s, chart, lines, count);
	put_grid(s, &axis, grid, rows);
}

/* Lines share a panel only as far as colours can tell them apart. */
static void put_panels(const struct screen *s, const struct chart *chart)
{
	size_t most = s->out->colour ? COUNT_OF(colours) : 1;
	size_t panels = s->out->colour ? chart->units.count : chart->lines.count;
	int rows = panels <= 2 ? 6 : panels <= 4 ? 4 : panels <= 6 ? 3 : 2;
	const struct line *lines[COUNT_OF(colours)];

	for (size_t unit = 0; unit < chart->units.count; unit++) {
		size_t count = 0;

		for (size_t i = 0; i < chart->lines.count; i++) {
			const struct line *line = chart->lines.items[i];

			if (line->unit == unit && chart_column(chart, line, 0, 1).weight > 0)
				lines[count++] = line;
			if (count == most || (count && i + 1 == chart->lines.count)) {
				put_panel(s, chart, lines, count, rows);
				count = 0;
			}
		}
	}
}

static struct screen screen_with_margin(const struct canvas *canvas, size_t widest, int right)
{
	int left = (int)min_ns((int64_t)widest + 1, canvas->width / 3);

	return (struct screen){ canvas, canvas->out, left, canvas->width - left - right };
}

void draw_chart_text(const struct canvas *canvas, const struct chart *chart)
{
	int64_t widest = 7;

	for (size_t i = 0; i < chart->strips.count; i++)
		widest = max_ns(widest, (int64_t)text_width(chart->strips.items[i]->title));
	for (size_t i = 0; i < chart->units.count; i++)
		widest = max_ns(widest, (int64_t)text_width(chart->units.items[i].text));

	struct screen s = screen_with_margin(canvas, (size_t)widest, 1);
	struct axis time = axis_of_time(chart->duration_ns, s.width / COLUMNS_A_TICK + 1);
	put_title(&s);
	for (enum strip_kind kind = 0; kind < STRIP_KINDS; kind++)
		for (size_t i = 0; i < chart->strips.count; i++)
			if (chart->strips.items[i]->kind == kind)
				put_strip(&s, chart, chart->strips.items[i]);
	put_panels(&s, chart);
	put_x_axis(&s, &time);
}

static void put_histogram(const struct screen *s, const struct axis *axis,
			  const struct box_plot_row *row)
{
	static const char *const bars[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇" };
	static const char *const ascii_bars[] = { " ", ".", ".", ":", ":", "|", "|", "#" };
	int64_t *counts = xcalloc((size_t)s->width, sizeof(*counts)), most = 3;

	for (size_t i = 0; i < row->values.count; i++) {
		int at = (int)fmin(axis_share(axis, row->values.items[i]) * s->width, s->width - 1);

		most = max_ns(most, ++counts[at]);
	}
	for (int x = 0; x < s->width; x++) {
		int64_t height = (counts[x] * 7 + most - 1) / most;

		out_text(s->out, symbol(s, bars[height], ascii_bars[height]));
	}
	free(counts);
}

static void put_spread_panel(const struct screen *s, const struct box_plot *box_plot,
			     const struct box_plot_panel *panel)
{
	struct axis axis = draw_box_plot_axis(panel, s->width / COLUMNS_A_TICK + 1);
	AUTO_FREE char *title = draw_panel_title(panel);

	put_fitted(s, STYLE_BOLD, title, s->canvas->width);
	out_char(s->out, '\n');
	for (size_t i = 0; i < panel->rows.count; i++) {
		const struct box_plot_row *row = &panel->rows.items[i];
		AUTO_FREE char *summary = draw_row_summary(panel, row);

		put_in_margin(s, STYLE_PLAIN, box_plot->variants.items[row->variant].text);
		set_colour(s->out,
			   (size_t)box_plot->variant_ranks[row->variant] % COUNT_OF(colours));
		put_histogram(s, &axis, row);
		set_colour(s->out, NO_COLOUR);
		out_char(s->out, ' ');
		put_fitted(s, STYLE_PLAIN, summary, SUMMARY_COLUMNS - 1);
		out_char(s->out, '\n');
	}
	put_x_axis(s, &axis);
}

void draw_box_plot_text(const struct canvas *canvas, const struct box_plot *box_plot)
{
	int64_t widest = 0;

	for (size_t i = 0; i < box_plot->variants.count; i++)
		widest = max_ns(widest, (int64_t)text_width(box_plot->variants.items[i].text));

	struct screen s = screen_with_margin(canvas, (size_t)widest + 2, SUMMARY_COLUMNS);
	put_title(&s);
	for (size_t i = 0; i < box_plot->panels.count; i++)
		put_spread_panel(&s, box_plot, &box_plot->panels.items[i]);
	put_fitted(&s, STYLE_DIM, "Bars count runs; the figures are medians.", canvas->width);
	out_char(s.out, '\n');
}
