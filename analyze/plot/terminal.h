/* What both terminal pictures are made of. */
#pragma once

#include "analyze/plot/draw.h"
#include "common/output/table.h"

#define TERMINAL_COLOURS 6
#define COLUMNS_A_TICK 12
#define NO_COLOUR SIZE_MAX

struct screen {
	const struct canvas *canvas;
	struct out *out;
	int left, width; /* of the margin, and of what is drawn beside it */
};

/* The margin holds text of `widest` columns, and `right` columns are kept free. */
struct screen terminal_screen(const struct canvas *canvas, size_t widest, int right);
void terminal_colour(struct out *o, size_t colour);
const char *terminal_symbol(const struct screen *s, const char *unicode, const char *ascii);
void terminal_repeat(struct out *o, const char *text, int count);
/* Users' text, cut to `columns`. Gives the columns that it took. */
int terminal_put(const struct screen *s, enum style style, const char *text, int columns);
void terminal_margin(const struct screen *s, enum style style, const char *text);
void terminal_title(const struct screen *s);
void terminal_x_axis(const struct screen *s, const struct axis *axis);
