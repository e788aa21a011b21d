/*
 * The streams of a merged run. What ranks read from the same machine at the same time becomes one
 * stream, named after the first of them; the others only fill the time that it does not cover.
 */
#pragma once

#include "common/log/writer.h"
#include "common/value/clip.h"
#include "replay/rewrite/merge_inputs.h"

/* All zeros is none. */
struct shared_streams {
	struct names keys;
	ARRAY(struct shared_stream) streams; /* by key */
	size_t repeats;			     /* how many were not added again */
};

/* Gives the merged stream that a member's goes to, and adds to the plan the time that it gives. */
uint32_t shared_add_stream(struct shared_streams *s, struct log_writer *writer,
			   const struct member *member, const struct stream *stream,
			   struct cut_plan *plan);
void shared_free(struct shared_streams *s);
