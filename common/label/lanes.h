/* The sender's end of the lanes: see protocol.h. */
#pragma once

#include "common/label/link.h"

/*
 * Claims a lane that has room for `size` bytes, and waits if there is none. *index is the lane to
 * try first, and becomes the one that was claimed. Gives the place to write to, or NULL if the
 * recorder is stalled.
 */
void *lane_claim(const struct label_link *link, uint32_t owner, uint32_t size, uint32_t *index);
/* Hands over what was written, and lets the lane go. */
void lane_publish(const struct label_link *link, uint32_t index, uint32_t size);
