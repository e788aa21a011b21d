/*
 * Redraws a chart of the last minutes at the foot of a terminal. The lines above it go on
 * scrolling, so that what the recorded program prints is neither hidden nor lost.
 */
#pragma once

#include "analyze/plot/chart_builder.h"
#include "analyze/plot/draw.h"

/* Set `canvas` and the builder's options, and zero the rest. Give the builder every event. */
struct live_chart {
	struct canvas canvas; /* its width is 0 to follow the terminal's */
	struct chart_builder builder;
	int64_t next_frame_ns;
	int lines; /* of the terminal, when room was last made in it */
};

void live_chart_begin(struct live_chart *live);
/* For input_before_wait(): draws a frame if one is due. */
int live_chart_refresh(void *live, struct error *err);
/* Takes the chart off the screen, and frees it. */
void live_chart_end(struct live_chart *live);
