/* Frames: the checksummed, compressed envelopes that a log is made of. */
#pragma once

#include <sys/types.h>

#include "common/base/bytes.h"
#include "common/base/error.h"

#define FRAME_VERSION 1
#define FRAME_HEADER_SIZE 28
#define FRAME_MAX_PAYLOAD (16u << 20) /* both as stored and inflated */

enum frame_type { FRAME_DEFINITIONS = 1, FRAME_DATA = 2 };
enum frame_flag { FRAME_DEFLATED = 1, FRAME_FIRST = 2, FRAME_LAST = 4 };

struct frame {
	uint8_t type, flags;
	uint32_t run_id;   /* random, so that no run is read with another's definitions */
	uint32_t sequence; /* how many data frames of the run came before */
	struct cursor payload;
	uint64_t offset; /* in the input */
};

/* All zeros is ready for use. */
struct frame_packer {
	bool has_unlike_parts;	 /* the next payload does, so it is deflated in short blocks */
	size_t most_plain_bytes; /* a payload up to this size is never deflated */
	struct z_stream_s *zlib;
	struct bytes packed;
	bool stores_noise; /* as it is, since deflating it gains little for the time */
};

/* Leaves the frame's bytes in p->packed. `is_noise` skips deflate's match search. */
void frame_pack(struct frame_packer *p, const struct frame *f, bool is_noise);
void frame_packer_free(struct frame_packer *p);

/* The start of a frame's payload, inflated into `room` if need be. It is shorter if that fails. */
struct cursor frame_head(const struct frame *f, uint8_t *room, size_t size);

/* Takes one whole frame. Returns 0, or -1. */
typedef int log_write_fn(void *context, const void *data, size_t size, struct error *err);
/* Returns as read(2) does, but fills err. */
typedef ssize_t log_read_fn(void *context, void *data, size_t size, struct error *err);

/* Do these first bytes of some input belong to a log, even a damaged one? */
bool frame_is_recognized(const void *data, size_t size);
