#include "common/log/frame_scan.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/log/frame_header.h"

#define READ_SIZE 32768

static const char cut_short[] = "the log is cut short";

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
	*cause = cut_short;
	if (available(s) < FRAME_HEADER_SIZE)
		return 0;

	const uint8_t *header = s->buffer.data + s->position;
	if (memcmp(header, MAGIC, MAGIC_SIZE) != 0 ||
	    get_u32(header + AT_HEADER_CRC) != libdeflate_crc32(0, header, AT_HEADER_CRC)) {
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
	if (libdeflate_crc32(0, s->buffer.data + s->position + FRAME_HEADER_SIZE, size) == crc)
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
		s->met_cut = first_cause == cut_short && !available(s);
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

const char *frame_inflate(struct frame_scanner *s, struct frame *f)
{
	enum libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
	struct bytes *out = &s->inflated;
	size_t size = cursor_left(&f->payload), room = 0;

	if (!(f->flags & FRAME_DEFLATED))
		return NULL;
	if (!s->inflater && !(s->inflater = libdeflate_alloc_decompressor()))
		return "there is no memory to inflate a frame";

	/* A frame does not say how large it inflates, so the room grows until it fits. */
	while (result == LIBDEFLATE_INSUFFICIENT_SPACE && room < FRAME_MAX_PAYLOAD) {
		out->size = 0;
		bytes_room(out, 2 * (room ? room : size) + 1);
		room = out->capacity < FRAME_MAX_PAYLOAD ? out->capacity : FRAME_MAX_PAYLOAD;
		result = libdeflate_deflate_decompress(s->inflater, f->payload.at, size, out->data,
						       room, &out->size);
	}
	f->payload = cursor_over(out->data, result == LIBDEFLATE_SUCCESS ? out->size : 0);
	f->flags &= (uint8_t)~FRAME_DEFLATED;
	if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
		return "a frame inflates to over the limit of 16 MiB";
	return result == LIBDEFLATE_SUCCESS ? NULL : MALFORMED_FRAME;
}

void frame_scanner_free(struct frame_scanner *s)
{
	libdeflate_free_decompressor(s->inflater);
	free(s->buffer.data);
	free(s->inflated.data);
}
