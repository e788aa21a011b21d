/* The pictures for a terminal. A Braille character gives two dots across and four down. */
#pragma once

#include "analyze/plot/draw.h"

void draw_chart_text(const struct canvas *canvas, const struct chart *chart);
void draw_box_plot_text(const struct canvas *canvas, const struct box_plot *box_plot);
