/* What tells one build of a program or library from another. */
#pragma once

#include <stdbool.h>

#include "common/base/intern.h"

/* Remembers files across runs, since hashing a large one is slow. All zeros is an empty one. */
struct identity_cache {
	struct names files;
	ARRAY(char *) ids;
};

/* The caller frees it. */
char *identity_hex(const uint8_t *bytes, size_t size);

/* The build id, or else "crc32:HEX" of the whole, of the file that was mapped: the one with that
 * inode, last written before mapped_wall_ns. NULL if the path no longer leads to it. */
const char *identity_of_file(struct identity_cache *cache, const char *path, uint64_t inode,
			     int64_t mapped_wall_ns);
void identity_cache_clear(struct identity_cache *cache);
