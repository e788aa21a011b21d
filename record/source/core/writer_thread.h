/* Writes a log from a thread of its own, so that a slow reader or disk never delays a reading. */
#pragma once

#include "common/output/out.h"

struct writer_thread;

/* Called on the thread at a cut. Gives the output for what follows, or NULL. */
typedef struct out *next_file_fn(void *context, struct error *err);

/* `out` stays the caller's, but only the thread may use it until the close. */
struct writer_thread *writer_thread_open(struct out *out, next_file_fn *next_file, void *context,
					 struct error *err);
/* For log_writer_new(). It never waits, and fails only if an earlier write did. */
int writer_thread_write(void *writer_thread, const void *data, size_t size, struct error *err);
/* What is written from now on goes to the next file. The thread must have taken the last cut. */
bool writer_thread_can_cut(const struct writer_thread *s);
void writer_thread_cut(struct writer_thread *s);
size_t writer_thread_waiting_bytes(const struct writer_thread *s);
/* Reports the first failure. */
int writer_thread_check(const struct writer_thread *s, struct error *err);
/* Returns whether all has been written. */
bool writer_thread_wait(struct writer_thread *s, int64_t most_ns);
/* Waits until it has. Accepts NULL. */
void writer_thread_close(struct writer_thread *s);
