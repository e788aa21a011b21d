#include "analyze/plot/terminal_box_plot.h"

#include <math.h>

#include "analyze/plot/terminal.h"
#include "common/base/clock.h"
#include "common/output/escape.h"

#define SUMMARY_COLUMNS 20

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

		out_text(s->out, terminal_symbol(s, bars[height], ascii_bars[height]));
	}
	free(counts);
}

static void put_spread_panel(const struct screen *s, const struct box_plot *box_plot,
			     const struct box_plot_panel *panel)
{
	struct axis axis = draw_box_plot_axis(panel, s->width / COLUMNS_A_TICK + 1);
	AUTO_FREE char *title = draw_panel_title(panel);

	terminal_put(s, STYLE_BOLD, title, s->canvas->width);
	out_char(s->out, '\n');
	for (size_t i = 0; i < panel->rows.count; i++) {
		const struct box_plot_row *row = &panel->rows.items[i];
		AUTO_FREE char *summary = draw_row_summary(panel, row);

		terminal_margin(s, STYLE_PLAIN, box_plot->variants.items[row->variant].text);
		terminal_colour(s->out, (size_t)box_plot->variant_ranks[row->variant]);
		put_histogram(s, &axis, row);
		terminal_colour(s->out, NO_COLOUR);
		out_char(s->out, ' ');
		terminal_put(s, STYLE_PLAIN, summary, SUMMARY_COLUMNS - 1);
		out_char(s->out, '\n');
	}
	terminal_x_axis(s, &axis);
}

void draw_box_plot_text(const struct canvas *canvas, const struct box_plot *box_plot)
{
	int64_t widest = 0;

	for (size_t i = 0; i < box_plot->variants.count; i++)
		widest = max_ns(widest, (int64_t)text_width(box_plot->variants.items[i].text));

	struct screen s = terminal_screen(canvas, (size_t)widest + 2, SUMMARY_COLUMNS);
	terminal_title(&s);
	for (size_t i = 0; i < box_plot->panels.count; i++)
		put_spread_panel(&s, box_plot, &box_plot->panels.items[i]);
	terminal_put(&s, STYLE_DIM, "Bars count runs; the figures are medians.", canvas->width);
	out_char(s.out, '\n');
}
