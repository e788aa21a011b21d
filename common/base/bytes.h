/* A growing byte buffer, a bounded cursor over bytes, and the varints that they exchange. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty buffer; free(data) releases it. */
struct bytes {
	uint8_t *data;
	size_t size, capacity;
};

void bytes_grow(struct bytes *b, size_t more);

/* Where the next `more` bytes may be written. The caller adds what it wrote to b->size. */
static inline uint8_t *bytes_room(struct bytes *b, size_t more)
{
	if (!b->data || b->capacity - b->size < more)
		bytes_grow(b, more);
	return b->data + b->size;
}

static inline uint64_t zigzag(int64_t value)
{
	return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t unzigzag(uint64_t value)
{
	return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

static inline void bytes_add_uint(struct bytes *b, uint64_t value)
{
	uint8_t *at = bytes_room(b, 10);

	for (; value >= 0x80; value >>= 7)
		*at++ = (uint8_t)(value | 0x80);
	*at++ = (uint8_t)value;
	b->size = (size_t)(at - b->data);
}

static inline void bytes_add_int(struct bytes *b, int64_t value)
{
	bytes_add_uint(b, zigzag(value));
}

void bytes_add(struct bytes *b, const void *data, size_t size);
/* Its size, then the bytes. */
void bytes_add_sized(struct bytes *b, const void *data, size_t size);
/* Sized, with the NUL, so that a reader can use it in place. NULL is "". */
void bytes_add_text(struct bytes *b, const char *text);

/* Reading past the end sets `bad` and gives zeros, so a parser checks once, when it is done. */
struct cursor {
	const uint8_t *at, *end;
	bool bad;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
	const uint8_t *at = size ? data : (const void *)"";

	return (struct cursor){ .at = at, .end = at + size };
}

static inline size_t cursor_left(const struct cursor *c)
{
	return (size_t)(c->end - c->at);
}

static inline uint64_t cursor_uint(struct cursor *c)
{
	uint64_t value = 0;

	/* One byte or two is a coin's toss on noisy data, so that takes no branch. */
	if (c->end - c->at >= 2 && !(c->at[0] & c->at[1] & 0x80)) {
		unsigned low = c->at[0], more = low >> 7;

		value = (low & 0x7f) | (c->at[1] & (0 - more)) << 7;
		c->at += 1 + more;
		return value;
	}
	for (unsigned shift = 0; c->at < c->end && shift < 64; shift += 7) {
		uint8_t byte = *c->at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	c->at = c->end;
	c->bad = true;
	return 0;
}

static inline int64_t cursor_int(struct cursor *c)
{
	return unzigzag(cursor_uint(c));
}

/* A value above `most` is bad. */
uint64_t cursor_bounded(struct cursor *c, uint64_t most);
struct cursor cursor_sized(struct cursor *c);
/* Points into the cursor's bytes. */
const char *cursor_text(struct cursor *c);
