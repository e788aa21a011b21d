/*
 * Finds, checks and inflates frames. It uses libdeflate, which is twice as fast as zlib at that, so
 * only the tools that read logs link it.
 */
#pragma once

#include "common/log/frame.h"

#define MALFORMED_FRAME "a frame is malformed"

/* Set the first three members and zero the rest. */
struct frame_scanner {
	const char *name;
	log_read_fn *read;
	void *context;

	struct libdeflate_decompressor *inflater;
	struct bytes buffer, inflated;
	size_t position;	/* in the buffer */
	uint64_t buffer_offset; /* in the input */
	uint64_t checked_in_vain;
	bool at_end;
	bool met_cut; /* the latest damage is only that the input ends in mid-frame */
};

enum scan_result { SCAN_FAILED = -1, SCAN_END, SCAN_FRAME, SCAN_DAMAGE };

/* The next intact frame, good until the next call; or in err, the damage that was stepped over. */
enum scan_result frame_scan(struct frame_scanner *s, struct frame *f, struct error *err);
/* Turns f->payload into what was packed. Returns NULL, or why that cannot be done. */
const char *frame_inflate(struct frame_scanner *s, struct frame *f);
void frame_scanner_free(struct frame_scanner *s);
