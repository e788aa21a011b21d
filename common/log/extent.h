/*
 * A large frame that holds nothing but readings leads with a record of how far in time they go, so
 * that a reader which wants none of them need inflate only the frame's head.
 */
#pragma once

#include "common/base/bytes.h"

#define EXTENT_HEAD_SIZE 64 /* this much of a payload's start holds the record */

struct extent {
	int64_t last_ns;      /* no time in the frame is later */
	int64_t watermark_ns; /* the frame's last, or 0 */
};

/* Adds the record to a data frame's payload, if it is of that kind. */
void extent_add(struct bytes *payload);
/* False if the payload does not lead with one. */
bool extent_find(struct cursor head, struct extent *extent);
