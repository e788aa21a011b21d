/*
 * Reads through gzip, and passes other input on as it is. zlib's gzread() does the same, but it
 * waits for a full buffer, which would hold up a live pipe.
 */
#pragma once

#include <sys/types.h>

#include "common/base/bytes.h"
#include "common/base/error.h"

/* Set the first two members and zero the rest. */
struct gunzip {
	ssize_t (*read)(void *context, void *data, size_t size, struct error *err);
	void *context;

	/* Set if the input ended early for a fault in its gzip data. It follows the input's name.
	 */
	const char *damage;
	enum { GUNZIP_UNDECIDED, GUNZIP_PLAIN, GUNZIP_INFLATING } state;
	struct z_stream_s *zlib; /* NULL until gzip data is met */
	struct bytes packed;
	size_t used;
};

bool is_gzip(const void *data, size_t size);
/* Returns as read(2) does, but fills err. It waits only if it has nothing to give. */
ssize_t gunzip_read(void *gunzip, void *data, size_t size, struct error *err);
/* Leaves it all zeros. */
void gunzip_free(struct gunzip *g);

/* Puts into `out` what the first bytes of some gzip data inflate to, up to `most` bytes. */
void gunzip_start(const void *data, size_t size, struct bytes *out, size_t most);
