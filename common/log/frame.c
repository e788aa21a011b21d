#include "common/log/frame.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "common/base/alloc.h"
#include "common/log/frame_header.h"

#define SMALLEST_TO_DEFLATE 400
#define SHORT_BLOCK_BYTES 4096
/* A lower level makes deflate's blocks shorter, and a reader builds a table for each. */
#define MEMORY_LEVEL 8

static void put_u32(uint8_t *at, uint32_t value)
{
	for (int i = 0; i < 4; i++)
		at[i] = (uint8_t)(value >> 8 * i);
}

static uint32_t checksum(const uint8_t *data, size_t size)
{
	return (uint32_t)crc32_z(0, data, size);
}

/* Returns the deflated size, or 0 if that would be no smaller. */
static size_t deflate_into(struct frame_packer *p, struct cursor payload, bool is_noise,
			   uint8_t *out)
{
	size_t size = cursor_left(&payload);

	if (!p->zlib) {
		p->zlib = xcalloc(1, sizeof(*p->zlib));
		/* Should this fail, so do the calls below, and frames are stored plain. */
		deflateInit2(p->zlib, 6, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
	}
	z_stream *z = p->zlib;
	deflateReset(z);
	z->next_out = out;
	z->avail_out = (uInt)size - 1;
	z->avail_in = 0;
	deflateParams(z, 6, is_noise ? Z_HUFFMAN_ONLY : Z_DEFAULT_STRATEGY);
	z->next_in = payload.at;
	for (; p->has_unlike_parts && size > SHORT_BLOCK_BYTES; size -= SHORT_BLOCK_BYTES) {
		z->avail_in = SHORT_BLOCK_BYTES;
		if (deflate(z, Z_BLOCK) != Z_OK || !z->avail_out)
			return 0;
	}
	z->avail_in = (uInt)size;
	return deflate(z, Z_FINISH) == Z_STREAM_END ? z->total_out : 0;
}

void frame_pack(struct frame_packer *p, const struct frame *f, bool is_noise)
{
	size_t size = cursor_left(&f->payload);

	p->packed.size = 0;
	uint8_t *header = bytes_room(&p->packed, FRAME_HEADER_SIZE + size);
	uint8_t *body = header + FRAME_HEADER_SIZE;
	bool is_stored = size < SMALLEST_TO_DEFLATE || size <= p->most_plain_bytes ||
			 (is_noise && p->stores_noise);
	size_t deflated = is_stored ? 0 : deflate_into(p, f->payload, is_noise, body);
	if (deflated)
		size = deflated;
	else
		memcpy(body, f->payload.at, size);

	memset(header, 0, FRAME_HEADER_SIZE);
	memcpy(header, MAGIC, MAGIC_SIZE);
	header[AT_VERSION] = FRAME_VERSION;
	header[AT_TYPE] = f->type;
	header[AT_FLAGS] = f->flags | (deflated ? FRAME_DEFLATED : 0);
	put_u32(header + AT_RUN_ID, f->run_id);
	put_u32(header + AT_SEQUENCE, f->sequence);
	put_u32(header + AT_SIZE, (uint32_t)size);
	put_u32(header + AT_PAYLOAD_CRC, checksum(body, size));
	put_u32(header + AT_HEADER_CRC, checksum(header, AT_HEADER_CRC));
	p->packed.size = FRAME_HEADER_SIZE + size;
}

void frame_packer_free(struct frame_packer *p)
{
	deflateEnd(p->zlib);
	free(p->zlib);
	free(p->packed.data);
}

/* libdeflate cannot stop part of the way, so this is zlib's work. */
struct cursor frame_head(const struct frame *f, uint8_t *room, size_t size)
{
	z_stream z = { .next_in = f->payload.at,
		       .avail_in = (uInt)cursor_left(&f->payload),
		       .next_out = room,
		       .avail_out = (uInt)size };

	if (!(f->flags & FRAME_DEFLATED))
		return f->payload;
	if (inflateInit2(&z, -MAX_WBITS) == Z_OK)
		inflate(&z, Z_FINISH);
	inflateEnd(&z);
	return cursor_over(room, size - z.avail_out);
}

static bool is_header(const uint8_t *at)
{
	return !memcmp(at, MAGIC, MAGIC_SIZE) &&
	       get_u32(at + AT_HEADER_CRC) == checksum(at, AT_HEADER_CRC);
}

bool frame_is_recognized(const void *data, size_t size)
{
	const uint8_t *at = data;
	size_t alike = 0, zeros = 0;

	for (size_t i = 0; i < size && i < MAGIC_SIZE; i++) {
		alike += at[i] == (uint8_t)MAGIC[i];
		zeros += !at[i];
	}
	if ((size && alike == size) || alike == MAGIC_SIZE || zeros == MAGIC_SIZE)
		return true;
	/* Text could start with "xGPR", but would not go on with a version. */
	if (alike == MAGIC_SIZE - 1 && size > AT_VERSION && at[AT_VERSION] == FRAME_VERSION)
		return true;
	for (size_t i = 0; i + FRAME_HEADER_SIZE <= size; i++)
		if (is_header(at + i))
			return true;
	return false;
}
