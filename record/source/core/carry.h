/*
 * What one log of a rotated recording hands to the next: each stream's latest reading, and the open
 * ranges. The next log starts a little before the cut, at the earliest of those readings. So each
 * keeps its true stamp, and the time up to the next reading is in exactly one log.
 */
#pragma once

#include "common/log/writer.h"
#include "common/run/visits.h"

/* All zeros is empty. */
struct carry {
	ARRAY(struct carried_stream) streams; /* as the log numbers them */
	struct visits visits;
};

void carry_take_reading(struct carry *c, const struct stream *stream,
			const struct reading *reading);
void carry_take_label(struct carry *c, const struct label *label);

/* Where the next log must start, if nothing earlier than settled_ns is still to come. */
int64_t carry_start_ns(const struct carry *c, int64_t settled_ns);
void carry_put(const struct carry *c, struct log_writer *log, int64_t start_ns);
void carry_clear(struct carry *c);
