/* Writes a log's frames from a thread of its own, so that a slow reader or disk delays nothing. */
#pragma once

#include "common/output/out.h"

struct writer_thread;

/* `out` stays the caller's, who must leave it alone until the thread is closed. */
struct writer_thread *writer_thread_open(struct out *out, struct error *err);
/* A log_write_fn. It queues whatever it is given: see writer_thread_waiting_bytes(). */
int writer_thread_write(void *writer_thread, const void *data, size_t size, struct error *err);
size_t writer_thread_waiting_bytes(const struct writer_thread *s);
/* The errno of the write that failed, or 0. */
int writer_thread_failure(const struct writer_thread *s);
/* Returns whether all is written, or has failed, within the time. */
bool writer_thread_wait(struct writer_thread *s, int64_t most_ns);
/* Waits for the rest. Accepts NULL. */
void writer_thread_close(struct writer_thread *s);
