/* From a reader to a writer, for the tools that turn one log into another. */
#pragma once

#include "common/log/reader.h"
#include "common/log/writer.h"

/*
 * Writes an event as it is. Streams and mappings keep their numbers if every one is copied, and the
 * caller's own are added after them. Damage becomes a warning in the run. Progress becomes the
 * watermark, which a live pipeline then sends on with log_flush().
 */
int log_copy_event(struct log_writer *w, const struct log_event *event, struct error *err);
