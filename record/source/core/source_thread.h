/* The thread of a source whose reads are slow. It keeps its own ticks. */
#pragma once

#include "record/source/core/source_set.h"

int worker_start(struct source_slot *f, struct error *err);
/* Returns false, and leaves the thread be, if it is stuck in a read. */
bool worker_quit(struct source_slot *f);
bool worker_is_stuck(struct source_slot *f);
void worker_begin_ticks(struct source_slot *f);
void worker_ask_last_read(struct source_slot *f);
/* These take a time on CLOCK_MONOTONIC. After the second, the thread's readings are ignored. */
void worker_await_first_read(struct source_slot *f, int64_t until_ns);
void worker_await_due_read(struct source_slot *f, int64_t until_ns);
void worker_await_last_read(struct source_slot *f, int64_t until_ns);
