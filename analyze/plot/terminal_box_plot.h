/* Each variant's runs as a histogram in a line of text. */
#pragma once

#include "analyze/plot/draw.h"

void draw_box_plot_text(const struct canvas *canvas, const struct box_plot *box_plot);
