/*
 * First-in, first-out queues of byte strings, for whatever must wait without memory growing. All
 * the spools of a process share a few megabytes, then one temporary file, so use them from one
 * thread.
 */
#pragma once

#include "common/base/bytes.h"
#include "common/base/error.h"

/* All zeros is an empty spool. Its entries in memory are older than those in the file. */
struct spool {
	struct spool_entry *first, *last;
	uint64_t filed, first_offset, last_offset;
};

int spool_push(struct spool *s, const void *data, size_t size, struct error *err);
/* Moves the oldest entry into out, in place of what that held. Returns 1, 0 if empty, or -1. */
int spool_pop(struct spool *s, struct bytes *out, struct error *err);
void spool_clear(struct spool *s);
