/* Groups the series that wait in a writer into blocks. */
#pragma once

#include "common/log/block.h"
#include "common/log/frame_encode.h"

/* It reorders and empties the series. `body` is room to work in. */
void blocks_encode(struct frame_encoder *frames, struct bytes *body, struct series **series,
		   size_t series_count);
