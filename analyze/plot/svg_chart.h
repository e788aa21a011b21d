/* Strips of phases, ranges and states, above a panel for each unit. */
#pragma once

#include "analyze/plot/draw.h"

void draw_chart_svg(const struct canvas *canvas, const struct chart *chart);
