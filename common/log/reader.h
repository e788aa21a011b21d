/* Reads a log as a sequence of events, each run's in time order, stepping over damage. */
#pragma once

#include "common/log/event.h"
#include "common/log/frame_scan.h"
#include "common/log/time_merge.h"

struct log_reader;

/* `name` is for messages, and must outlive the reader. Runs count on from runs_before. */
struct log_reader *log_reader_new(const char *name, log_read_fn *read, void *context,
				  int runs_before);
/* Reads a temporary file from its start. The descriptor stays the caller's. */
struct log_reader *log_reader_of_temporary(int fd);
/* For a quick first pass: gives only the runs' beginnings and ends, and what has no time. */
void log_reader_skip_data(struct log_reader *r);
/*
 * Each LOG_READING holds one reading, unless this is called. Then it holds a block, which is many
 * times faster. Each stream is still in order, and so are the events that are not readings, but
 * until the next LOG_PROGRESS a block may run ahead of all else. `fences` limits how far; it may be
 * NULL, and may change between events.
 */
void log_reader_read_in_bulk(struct log_reader *r, const struct block_fences *fences);
/* The log is still being recorded, so a run or a frame that its end cuts short is no damage. */
void log_reader_expect_cut(struct log_reader *r);
/* Returns 1 with an event, 0 at the end, or -1. Empty input is a failure. If `read` failed between
 * two frames, it may be called again. */
int log_next(struct log_reader *r, struct log_event *event, struct error *err);
/* Has it skipped a record or frame of a later release? A copy of the log would lack that. */
bool log_reader_met_unknown(const struct log_reader *r);
/* Accepts NULL. */
void log_reader_free(struct log_reader *r);
