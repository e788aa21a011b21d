/* A chart over time, in Braille characters or ASCII. */
#pragma once

#include "analyze/plot/draw.h"

/* If the canvas has a height, the last strips and panels are left out as far as need be. */
void draw_chart_text(const struct canvas *canvas, const struct chart *chart);
