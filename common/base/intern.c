#include "common/base/intern.h"

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
	return hash ^ (hash >> 32);
}

uint64_t hash_bytes(const void *data, size_t size)
{
	const unsigned char *at = data;
	uint64_t hash = size, word;

	for (; size >= sizeof(word); size -= sizeof(word), at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *at++;
	return mix(mix(hash, word), 0);
}

/* The slot that holds the key, or the empty one where it belongs. */
static uint32_t *slot_of(const struct names *set, const void *key, size_t size, uint64_t hash)
{
	for (size_t i = hash;; i++) {
		uint32_t *slot = &set->slots[i & (set->slot_count - 1)];

		if (!*slot)
			return slot;
		const struct name *name = &set->items[*slot - 1];
		if (name->hash == hash && name->size == size &&
		    (!size || !memcmp(name->text, key, size)))
			return slot;
	}
}

static void grow_slots(struct names *set)
{
	free(set->slots);
	set->slot_count = set->slot_count ? set->slot_count * 2 : 16;
	set->slots = xcalloc(set->slot_count, sizeof(*set->slots));
	for (size_t i = 0; i < set->count; i++) {
		const struct name *name = &set->items[i];

		*slot_of(set, name->text, name->size, name->hash) = (uint32_t)i + 1;
	}
}

size_t names_add_bytes(struct names *set, const void *key, size_t size)
{
	if (set->count * 2 >= set->slot_count)
		grow_slots(set);

	uint64_t hash = hash_bytes(key, size);
	uint32_t *slot = slot_of(set, key, size, hash);
	if (!*slot) {
		char *text = xcalloc(size + 1, 1);

		if (size)
			memcpy(text, key, size);
		*ARRAY_ADD(*set) = (struct name){ .text = text, .size = size, .hash = hash };
		*slot = (uint32_t)set->count;
	}
	return *slot - 1;
}

size_t names_addf(struct names *set, const char *fmt, ...)
{
	AUTO_FREE char *key = FORMAT_ARGUMENTS(fmt);

	return names_add(set, key);
}

size_t names_find_bytes(const struct names *set, const void *key, size_t size)
{
	uint32_t slot = set->count ? *slot_of(set, key, size, hash_bytes(key, size)) : 0;

	return slot ? slot - 1 : NAMES_NONE;
}

void names_clear(struct names *set)
{
	for (size_t i = 0; i < set->count; i++)
		free(set->items[i].text);
	free(set->items);
	free(set->slots);
	*set = (struct names){ 0 };
}
