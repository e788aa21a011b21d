/* Takes a run's data frames apart, and works out from their counts what went missing in between. */
#pragma once

#include "common/log/catalog.h"
#include "common/log/extent.h"
#include "common/log/time_merge.h"

/* All zeros is the start of a run. */
struct frame_decoder {
	struct time_merge merge;
	int64_t watermark_ns, last_ns;
	uint32_t next_frame, losses;
	uint64_t labels;
	int64_t last_label_ns;
	bool phase_lost;
};

/* Returns an enum decode_result, or -1. What precedes a malformed record is kept. */
int frame_decoder_frame(struct frame_decoder *in, uint32_t sequence, struct cursor payload,
			struct error *err);
/* Passes over the frame that is due. */
void frame_decoder_skip(struct frame_decoder *in, const struct extent *extent);
