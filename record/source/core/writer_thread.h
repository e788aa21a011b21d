/* Writes a log's frames from a thread of its own, so that a slow reader or disk delays nothing. */
#pragma once

#include "common/output/out.h"

struct sink;

/* `out` stays the caller's, who must leave it alone until the sink is closed. */
struct sink *sink_open(struct out *out, struct error *err);
/* A log_write_fn. It queues whatever it is given: see sink_waiting_bytes(). */
int sink_write(void *sink, const void *data, size_t size, struct error *err);
size_t sink_waiting_bytes(const struct sink *s);
/* The errno of the write that failed, or 0. */
int sink_failure(const struct sink *s);
/* Returns whether all is written, or has failed, within the time. */
bool sink_wait(struct sink *s, int64_t most_ns);
/* Waits for the rest. Accepts NULL. */
void sink_close(struct sink *s);
