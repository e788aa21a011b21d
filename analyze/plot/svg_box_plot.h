/*
 * A panel for each metric and workload, with a row for each variant: its runs, quartiles and
 * median.
 */
#pragma once

#include "analyze/plot/draw.h"

void draw_box_plot_svg(const struct canvas *canvas, const struct box_plot *box_plot);
