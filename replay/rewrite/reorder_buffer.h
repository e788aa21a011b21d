/*
 * A writer joined to a reader. What goes in, in any order, comes out in time order once the
 * watermark has passed it, having waited on disk if need be.
 */
#pragma once

#include "common/log/writer.h"
#include "replay/rewrite/sink.h"

struct reorder_buffer {
	struct log_writer *writer;
	struct log_reader *reader;
	struct bytes frames;
	size_t taken;
	bool ran_dry;
};

/* It must stay in place. */
void reorder_buffer_init(struct reorder_buffer *r);
/* Gives the sink all that has come out so far. Call it often: frames wait in memory. */
int reorder_buffer_drain(struct reorder_buffer *r, struct sink *sink, struct error *err);
void reorder_buffer_free(struct reorder_buffer *r);
