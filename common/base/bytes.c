#include "common/base/bytes.h"

#include <string.h>

#include "common/base/alloc.h"

void bytes_grow(struct bytes *b, size_t more)
{
	size_t wanted = b->size + more;

	b->capacity = b->capacity ? b->capacity * 2 : 64;
	if (b->capacity < wanted)
		b->capacity = wanted;
	b->data = xrealloc(b->data, b->capacity, 1);
}

void bytes_add(struct bytes *b, const void *data, size_t size)
{
	if (!size)
		return;
	memcpy(bytes_room(b, size), data, size);
	b->size += size;
}

void bytes_add_sized(struct bytes *b, const void *data, size_t size)
{
	bytes_add_uint(b, size);
	bytes_add(b, data, size);
}

void bytes_add_text(struct bytes *b, const char *text)
{
	if (!text)
		text = "";
	bytes_add_sized(b, text, strlen(text) + 1);
}

uint64_t cursor_bounded(struct cursor *c, uint64_t most)
{
	uint64_t value = cursor_uint(c);

	if (value <= most)
		return value;
	c->bad = true;
	return 0;
}

struct cursor cursor_sized(struct cursor *c)
{
	uint64_t size = cursor_uint(c);

	if (size > cursor_left(c)) {
		c->bad = true;
		size = 0;
	}
	struct cursor inner = { .at = c->at, .end = c->at + size, .bad = c->bad };
	c->at += size;
	return inner;
}

const char *cursor_text(struct cursor *c)
{
	struct cursor text = cursor_sized(c);

	if (text.at < text.end && text.end[-1] == '\0')
		return (const char *)text.at;
	c->bad = true;
	return "";
}
