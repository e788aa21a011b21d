#include "common/log/frame.h"

#include <inttypes.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "common/base/alloc.h"

#define MAGIC "\x89GPR"
#define MAGIC_SIZE 4
#define SMALLEST_TO_DEFLATE 400
#define READ_SIZE 32768

enum { AT_VERSION = 4, AT_TYPE, AT_FLAGS, AT_RUN_ID = 8, AT_SEQUENCE = 12, AT_SIZE = 16 };
enum { AT_PAYLOAD_CRC = 20, AT_HEADER_CRC = 24 };

static void put_u32(uint8_t *at, uint32_t value)
{
	for (int i = 0; i < 4; i++)
		at[i] = (uint8_t)(value >> 8 * i);
}

static uint32_t get_u32(const uint8_t *at)
{
	return at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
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
		deflateInit2(p->zlib, 6, Z_DEFLATED, -MAX_WBITS, 6, Z_DEFAULT_STRATEGY);
	}
	z_stream *z = p->zlib;
	deflateReset(z);
	z->next_out = out;
	z->avail_out = (uInt)size - 1;
	z->avail_in = 0;
	deflateParams(z, 6, is_noise ? Z_HUFFMAN_ONLY : Z_DEFAULT_STRATEGY);
	z->next_in = payload.at;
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

static size_t available(const struct frame_scanner *s)
{
	return s->buffer.size - s->position;
}

static uint64_t input_offset(const struct frame_scanner *s)
{
	return s->buffer_offset + s->position;
}

/* Reads until `wanted` bytes are available or the input ends. */
static int fill(struct frame_scanner *s, size_t wanted, struct error *err)
{
	while (available(s) < wanted && !s->at_end) {
		if (s->position && s->position >= available(s)) {
			memmove(s->buffer.data, s->buffer.data + s->position, available(s));
			s->buffer_offset += s->position;
			s->buffer.size -= s->position;
			s->position = 0;
		}
		ssize_t got =
			s->read(s->context, bytes_room(&s->buffer, READ_SIZE), READ_SIZE, err);
		if (got < 0)
			return -1;
		s->buffer.size += (size_t)got;
		s->at_end = !got;
	}
	return 0;
}

/* Is there an intact frame at the position? Returns 1, 0 with the reason in *cause, or -1. */
static int check_frame(struct frame_scanner *s, const char **cause, struct error *err)
{
	*cause = "the log is cut short";
	if (available(s) < FRAME_HEADER_SIZE)
		return 0;

	const uint8_t *header = s->buffer.data + s->position;
	if (!is_header(header)) {
		*cause = get_u32(header) ? "no intact frame header" : "zeros in place of data";
		return 0;
	}
	if (header[AT_VERSION] != FRAME_VERSION)
		return error_set(err, STATUS_FAILED,
				 "%s: byte %" PRIu64
				 ": log format %u, but this gpurec reads format %u; "
				 "use a newer one",
				 s->name, input_offset(s), header[AT_VERSION], FRAME_VERSION);

	size_t size = get_u32(header + AT_SIZE);
	uint32_t crc = get_u32(header + AT_PAYLOAD_CRC);
	if (size > FRAME_MAX_PAYLOAD) {
		*cause = "a frame is over the size limit of 16 MiB";
		return 0;
	}
	if (fill(s, FRAME_HEADER_SIZE + size, err) < 0)
		return -1;
	if (available(s) < FRAME_HEADER_SIZE + size)
		return 0;
	if (checksum(s->buffer.data + s->position + FRAME_HEADER_SIZE, size) == crc)
		return 1;

	/* Another log may start inside a torn frame, so search it, but bound the checksum work to
	 * stay linear. */
	*cause = "checksum mismatch";
	s->checked_in_vain += size;
	if (s->checked_in_vain > 8 * (input_offset(s) + FRAME_MAX_PAYLOAD))
		s->position += size;
	return 0;
}

static void skip_to_magic(struct frame_scanner *s)
{
	s->position++;

	const uint8_t *next = memchr(s->buffer.data + s->position, MAGIC[0], available(s));
	s->position = next ? (size_t)(next - s->buffer.data) : s->buffer.size;
}

enum scan_result frame_scan(struct frame_scanner *s, struct frame *f, struct error *err)
{
	uint64_t start = input_offset(s);
	const char *first_cause = NULL, *cause;

	for (;; skip_to_magic(s)) {
		if (fill(s, FRAME_HEADER_SIZE, err) < 0)
			return SCAN_FAILED;
		if (!available(s))
			break;
		int intact = check_frame(s, &cause, err);
		if (intact < 0)
			return SCAN_FAILED;
		if (intact)
			break;
		if (!first_cause)
			first_cause = cause;
	}
	if (first_cause) {
		error_set(err, STATUS_PARTIAL,
			  "%s: byte %" PRIu64 ": %s; skipped %" PRIu64 " bytes", s->name, start,
			  first_cause, input_offset(s) - start);
		return SCAN_DAMAGE;
	}
	if (!available(s)) {
		f->offset = start;
		return SCAN_END;
	}

	const uint8_t *header = s->buffer.data + s->position;
	size_t size = get_u32(header + AT_SIZE);
	*f = (struct frame){
		.type = header[AT_TYPE],
		.flags = header[AT_FLAGS],
		.run_id = get_u32(header + AT_RUN_ID),
		.sequence = get_u32(header + AT_SEQUENCE),
		.payload = cursor_over(header + FRAME_HEADER_SIZE, size),
		.offset = start,
	};
	s->position += FRAME_HEADER_SIZE + size;
	return SCAN_FRAME;
}

bool frame_inflate(struct frame_scanner *s, struct frame *f)
{
	z_stream z = { .next_in = f->payload.at, .avail_in = (uInt)cursor_left(&f->payload) };
	struct bytes *out = &s->inflated;

	if (!(f->flags & FRAME_DEFLATED))
		return true;

	int state = inflateInit2(&z, -MAX_WBITS);
	for (out->size = 0; state == Z_OK && out->size <= FRAME_MAX_PAYLOAD;
	     out->size = z.total_out) {
		z.next_out = bytes_room(out, 4096);
		z.avail_out = (uInt)(out->capacity - out->size);
		state = inflate(&z, Z_NO_FLUSH);
	}
	inflateEnd(&z);
	f->payload = cursor_over(out->data, out->size);
	f->flags &= (uint8_t)~FRAME_DEFLATED;
	return state == Z_STREAM_END && out->size <= FRAME_MAX_PAYLOAD;
}

void frame_scanner_free(struct frame_scanner *s)
{
	free(s->buffer.data);
	free(s->inflated.data);
}
