#include "analyze/plot/terminal.h"

#include <math.h>

#include "common/base/clock.h"
#include "common/output/escape.h"

static const int colours[TERMINAL_COLOURS] = { 34, 33, 32, 35, 31, 36 };

struct screen terminal_screen(const struct canvas *canvas, size_t widest, int right)
{
	int left = (int)min_ns((int64_t)widest + 1, canvas->width / 3);

	return (struct screen){ canvas, canvas->out, left, canvas->width - left - right };
}

void terminal_colour(struct out *o, size_t colour)
{
	if (o->colour)
		out_printf(o, "\033[%dm",
			   colour == NO_COLOUR ? 0 : colours[colour % COUNT_OF(colours)]);
}

const char *terminal_symbol(const struct screen *s, const char *unicode, const char *ascii)
{
	return s->canvas->is_ascii ? ascii : unicode;
}

void terminal_repeat(struct out *o, const char *text, int count)
{
	while (count-- > 0)
		out_text(o, text);
}

int terminal_put(const struct screen *s, enum style style, const char *text, int columns)
{
	AUTO_FREE char *fitted = draw_fitted(text, columns, s->canvas->is_ascii);
	int width = (int)text_width(fitted);

	out_styled(s->out, style, fitted);
	return width;
}

void terminal_margin(const struct screen *s, enum style style, const char *text)
{
	AUTO_FREE char *fitted = draw_fitted(text, s->left - 1, s->canvas->is_ascii);

	terminal_repeat(s->out, " ", s->left - 1 - (int)text_width(fitted));
	out_styled(s->out, style, fitted);
	out_char(s->out, ' ');
}

void terminal_title(const struct screen *s)
{
	if (!*s->canvas->title)
		return;
	terminal_put(s, STYLE_BOLD, s->canvas->title, s->canvas->width);
	out_char(s->out, '\n');
}

/* Each label starts at its tick's mark, and one that would not fit is left out. */
void terminal_x_axis(const struct screen *s, const struct axis *axis)
{
	char label[AXIS_LABEL_SIZE];
	int used = 0;

	terminal_repeat(s->out, " ", s->left);
	for (int i = 0; i < axis->ticks; i++) {
		int at = (int)fmin(axis_share(axis, axis_tick(axis, i)) * s->width, s->width - 1);
		int size = 1 + (int)strlen(axis_label(label, axis, axis_tick(axis, i)));

		if (at < used + (i > 0) || s->left + at + size > s->canvas->width)
			continue;
		terminal_repeat(s->out, " ", at - used);
		out_styled(s->out, STYLE_DIM, terminal_symbol(s, "╵", "'"));
		out_styled(s->out, STYLE_DIM, label);
		used = at + size;
	}
	out_char(s->out, '\n');
}
