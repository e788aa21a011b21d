#include "analyze/plot/terminal_chart.h"

#include <math.h>

#include "analyze/plot/terminal.h"
#include "common/base/clock.h"
#include "common/output/escape.h"

#define DOTS_ACROSS 2
#define DOTS_DOWN 4
#define MIN_ROWS 2
#define MAX_ROWS 6
#define MAX_MARGIN 20

struct glyph {
	uint8_t dots;
	size_t colour;
};

/* What is drawn in one colour: a line, or all the GPUs of a panel that agree. */
struct band {
	const struct panel *panel;
	const struct panel_line *line; /* NULL for those that agree */
};

/* Bands share a grid only as far as colours can tell them apart. */
struct grid {
	struct band bands[TERMINAL_COLOURS];
	size_t count;
};

struct grid_list {
	ARRAY(struct grid) grids;
};

static struct extent band_column(const struct chart *chart, const struct band *band, int column,
				 int columns)
{
	struct extent all = { 0 };

	for (size_t i = 0; i < band->panel->lines.count; i++) {
		const struct panel_line *s = &band->panel->lines.items[i];

		if (band->line ? s == band->line : !s->is_odd)
			all = extents_joined(all, chart_column(chart, s->line, column, columns));
	}
	return all;
}

static void put_strip(const struct screen *s, const struct chart *chart,
		      const struct strip_row *row)
{
	const struct strip *strip = row->strip;
	AUTO_FREE char *title = text_shortened(row->title, (size_t)s->left - 1);

	terminal_margin(s, STYLE_DIM, title);
	for (struct stripe stripe = { 0 }; chart_next_stripe(chart, strip, s->width, &stripe);) {
		int room = stripe.to - stripe.from;

		if (stripe.name == CHART_NOTHING) {
			terminal_repeat(s->out, " ", stripe.to < s->width ? room : 0);
			continue;
		}
		terminal_colour(s->out, stripe.name);
		out_text(s->out, terminal_symbol(s, "├", "|"));
		room -= 1 + terminal_put(s, STYLE_PLAIN, chart->names.items[stripe.name].text,
					 room - 1);
		terminal_repeat(s->out, terminal_symbol(s, "─", "-"), room);
		terminal_colour(s->out, NO_COLOUR);
	}
	out_char(s->out, '\n');
}

/* Every dot from a column's least value to its greatest, so that no spike is lost. */
static void plot_band(const struct screen *s, const struct chart *chart, const struct band *band,
		      const struct axis *axis, struct glyph *grid, int rows, size_t colour)
{
	static const uint8_t bits[DOTS_DOWN][DOTS_ACROSS] = {
		{ 0x01, 0x08 }, { 0x02, 0x10 }, { 0x04, 0x20 }, { 0x40, 0x80 }
	};
	int lowest = rows * DOTS_DOWN - 1;

	for (int x = 0; x < s->width * DOTS_ACROSS; x++) {
		struct extent e = band_column(chart, band, x, s->width * DOTS_ACROSS);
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

static void put_glyphs(const struct screen *s, const struct axis *axis, const struct glyph *grid,
		       int rows)
{
	char label[AXIS_LABEL_SIZE];

	for (int row = 0; row < rows; row++, grid += s->width) {
		size_t colour = NO_COLOUR;
		int end = s->width;

		terminal_margin(s, STYLE_DIM,
				row && row < rows - 1
					? ""
					: axis_label(label, axis, row ? axis->low : axis->high));
		while (end && !grid[end - 1].dots)
			end--;
		for (int x = 0; x < end; x++) {
			if (grid[x].dots && grid[x].colour != colour)
				terminal_colour(s->out, colour = grid[x].colour);
			put_glyph(s, grid[x].dots);
		}
		terminal_colour(s->out, NO_COLOUR);
		out_char(s->out, '\n');
	}
}

/* The caller frees it. */
static char *band_figures(const struct chart *chart, const struct band *band)
{
	struct extent all = band_column(chart, band, 0, 1);
	char mean[QUANTITY_TEXT_SIZE], max[QUANTITY_TEXT_SIZE];

	if (band->panel->lines.items->line->is_running_total)
		return xasprintf(" %s", quantity_format(max, all.max, "", 4));
	return xasprintf(" mean %s, max %s", quantity_format(mean, all.sum / all.weight, "", 3),
			 quantity_format(max, all.max, "", 3));
}

static const char *band_label(const struct band *band)
{
	return band->line ? band->line->label : band->panel->odd_count ? "others" : "all GPUs";
}

/* Each band's name and figures, in a row that wraps. With a height to keep to, it is one line. */
static void put_legend(const struct screen *s, const struct chart *chart, const struct grid *grid)
{
	bool is_one_line = s->canvas->height, has_figures = !is_one_line || grid->count < 3;
	int used = 0;

	terminal_margin(s, STYLE_BOLD, grid->bands->panel->title);
	for (size_t i = 0; i < grid->count; i++) {
		const char *label = band_label(&grid->bands[i]);
		AUTO_FREE char *figures =
			has_figures ? band_figures(chart, &grid->bands[i]) : xstrdup("");
		int gap = used ? 3 : 0;

		if (used && !is_one_line &&
		    used + gap + (int)(strlen(label) + strlen(figures)) > s->width) {
			out_char(s->out, '\n');
			terminal_margin(s, STYLE_PLAIN, "");
			used = gap = 0;
		}
		used += terminal_put(s, STYLE_PLAIN, gap ? "   " : "", s->width - used);
		terminal_colour(s->out, i);
		used += terminal_put(s, STYLE_PLAIN, label, s->width - used);
		terminal_colour(s->out, NO_COLOUR);
		used += terminal_put(s, STYLE_DIM, figures, s->width - used);
	}
	out_char(s->out, '\n');
}

static void put_grid(const struct screen *s, const struct chart *chart, const struct grid *grid,
		     int rows)
{
	AUTO_FREE struct glyph *glyphs = xcalloc((size_t)rows * (size_t)s->width, sizeof(*glyphs));
	struct extent all = { 0 };

	for (size_t i = 0; i < grid->count; i++)
		all = extents_joined(all, band_column(chart, &grid->bands[i], 0, 1));
	/* GPUs or runs that are drawn apart are still read on one scale. */
	if (grid->bands->panel->has_majority || grid->bands->line->line->run)
		all = grid->bands->panel->all;

	struct axis axis = axis_of_heights(all.min, all.max, 10);
	for (size_t i = 0; i < grid->count; i++)
		plot_band(s, chart, &grid->bands[i], &axis, glyphs, rows, i);
	put_legend(s, chart, grid);
	put_glyphs(s, &axis, glyphs, rows);
}

static void add_band(struct grid_list *list, struct band band, size_t most)
{
	struct grid *last = list->grids.count ? &list->grids.items[list->grids.count - 1] : NULL;

	if (!last || last->count == most || last->bands->panel != band.panel)
		last = ARRAY_ADD(list->grids);
	last->bands[last->count++] = band;
}

static struct grid_list grids_of(const struct layout *layout, size_t most_bands)
{
	struct grid_list list = { 0 };

	for (size_t i = 0; i < layout->panels.count; i++) {
		const struct panel *panel = &layout->panels.items[i];

		if (panel->has_majority)
			add_band(&list, (struct band){ panel, NULL }, most_bands);
		for (size_t k = 0; k < panel->lines.count; k++)
			if (!panel->has_majority || panel->lines.items[k].is_odd)
				add_band(&list, (struct band){ panel, &panel->lines.items[k] },
					 most_bands);
	}
	return list;
}

static size_t widest_title(const struct layout *layout)
{
	int64_t widest = 7;

	for (size_t i = 0; i < layout->rows.count; i++)
		widest = max_ns(widest, (int64_t)text_width(layout->rows.items[i].title));
	for (size_t i = 0; i < layout->panels.count; i++)
		widest = max_ns(widest, (int64_t)text_width(layout->panels.items[i].title));
	return (size_t)min_ns(widest, MAX_MARGIN);
}

/* How many strips and grids are drawn, and the rows in each grid. */
struct fit {
	int strips, grids, rows;
};

static struct fit fit_in(int height, int strips, int grids)
{
	struct fit fit = { strips, grids,
			   grids <= 2	? MAX_ROWS
			   : grids <= 4 ? 4
			   : grids <= 6 ? 3
					: MIN_ROWS };

	if (!height)
		return fit;

	int room = height - 2; /* less the title and the axis */
	fit.strips = (int)min_ns(strips, room / 4);
	room -= fit.strips;
	if (grids * (1 + MIN_ROWS) > room)
		fit.grids = --room / (1 + MIN_ROWS); /* a line says that some are left out */
	fit.rows = fit.grids ? (int)min_ns(room / fit.grids - 1, MAX_ROWS) : 0;
	return fit;
}

void draw_chart_text(const struct canvas *canvas, const struct chart *chart)
{
	struct layout layout = layout_of(chart);
	struct grid_list list = grids_of(&layout, canvas->out->colour ? TERMINAL_COLOURS : 1);
	struct fit fit = fit_in(canvas->height, (int)layout.rows.count, (int)list.grids.count);
	struct screen s = terminal_screen(canvas, widest_title(&layout), 1);
	struct axis time = draw_time_axis(chart, s.width / COLUMNS_A_TICK + 1);

	terminal_title(&s);
	for (int i = 0; i < fit.strips; i++)
		put_strip(&s, chart, &layout.rows.items[i]);
	for (size_t i = 0; i < list.grids.count && i < (size_t)fit.grids; i++)
		put_grid(&s, chart, &list.grids.items[i], fit.rows);
	terminal_x_axis(&s, &time);
	if ((size_t)fit.grids < list.grids.count) {
		AUTO_FREE char *more = xasprintf("%zu more panels do not fit; choose with -e",
						 list.grids.count - (size_t)fit.grids);

		terminal_put(&s, STYLE_DIM, more, canvas->width);
		out_char(s.out, '\n');
	}
	free(list.grids.items);
	layout_clear(&layout);
}
