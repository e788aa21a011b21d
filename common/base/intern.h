/* Gives each distinct string, or run of bytes, a number: 0, 1, 2... in order of arrival. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "common/base/alloc.h"

#define NAMES_NONE SIZE_MAX

struct name {
	char *text; /* ends in a NUL, and stays in place until names_clear() */
	size_t size;
	uint64_t hash;
};

/* All zeros is an empty set. */
struct names {
	struct name *items;
	size_t count, capacity;
	uint32_t *slots; /* 1 + an index into items, or 0 */
	size_t slot_count;
};

uint64_t hash_bytes(const void *data, size_t size);

/* The key's number. It is new if that equals the count before the call. */
size_t names_add_bytes(struct names *set, const void *key, size_t size);
/* The key's number, or NAMES_NONE. */
size_t names_find_bytes(const struct names *set, const void *key, size_t size);
/* The same as names_add(), for a key that is made of several parts. */
size_t names_addf(struct names *set, const char *fmt, ...) PRINTF_LIKE(2);
/* Frees everything and leaves an empty set. */
void names_clear(struct names *set);

static inline size_t names_add(struct names *set, const char *text)
{
	return names_add_bytes(set, text, strlen(text));
}

/* The set's own copy of the text, so equal texts get one address. NULL stays NULL. */
static inline const char *names_intern(struct names *set, const char *text)
{
	size_t index = text ? names_add(set, text) : 0;

	return text ? set->items[index].text : NULL;
}

static inline size_t names_find(const struct names *set, const char *text)
{
	return names_find_bytes(set, text, strlen(text));
}
