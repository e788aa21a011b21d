/*
 * Redraws a chart of the last minutes at the foot of a terminal. The lines above it go on
 * scrolling, so that what the recorded program prints is neither hidden nor lost.
 */
#pragma once

#include "analyze/plot/chart_builder.h"
#include "analyze/plot/draw.h"
#include "common/cli/input.h"

/* Set `canvas` and the builder's options, and zero the rest. Give the builder every event. */
struct live_chart {
	struct canvas canvas; /* its width is 0 to follow the terminal's */
	struct chart_builder builder;
	const struct input *input;
	int64_t next_frame_ns;
	int lines; /* of the terminal, when room was last made in it */
};

/* From now on, frames are drawn while the input waits for its pipe. */
void live_chart_begin(struct live_chart *live, struct input *input);
/* Takes the chart off the screen, and frees it. */
void live_chart_end(struct live_chart *live);
