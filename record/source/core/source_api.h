/* What sources call while they record. */
#pragma once

#include "record/source/core/setup.h"

/* These may be called from a source's own thread too. */

#define STREAM_UNWANTED (-1)

/*
 * Returns the source's number for the stream, good for all runs, or STREAM_UNWANTED. It copies the
 * stream, and gives a period of 0 the source's own, unless STREAM_INSTANT is set. A name that the
 * source has added before gives the same number. A stream that is added once a run has begun is in
 * only those runs in which it has a reading.
 */
int source_add_stream(struct source *src, const struct stream *stream, enum offer offer);
/* Whether some source has offered a stream of that name. */
bool source_name_is_taken(struct source *src, const char *name);
/* Sets reading->stream itself. Does nothing for STREAM_UNWANTED, or a time before zero. */
void source_put(struct source *src, int stream, const struct reading *reading);
/* A note in this run's log, which the user also sees, once for each text. */
void source_warn(struct source *src, const char *fmt, ...) PRINTF_LIKE(2);
/* A note on each of the stream's figures in this run. It replaces an earlier one. */
void source_note(struct source *src, int stream, const char *fmt, ...) PRINTF_LIKE(3);

/* Replaces the list with the target's processes, as they were at most half an interval ago. */
void source_pids(struct source *src, struct pid_list *list);

/* What the target's processes use, read afresh. */
struct tree_usage source_usage(struct source *src);

static inline void source_put_value(struct source *src, int stream, int64_t time_ns,
				    struct number value)
{
	source_put(src, stream, &(struct reading){ .time_ns = time_ns, .value = value });
}

static inline void source_put_missing(struct source *src, int stream, int64_t time_ns,
				      enum missing reason)
{
	source_put(src, stream, &(struct reading){ .time_ns = time_ns, .missing = reason });
}

/* These are for the loop's thread. Unlike the writer's, they heed the bound on a stalled output. */

/* Calls every source's read_at_label. */
void source_read_at_label(struct source *src);
/* One from before time zero counts as at zero. */
void source_put_label(struct source *src, const struct label *label);
void source_put_sample(struct source *src, const struct sample *sample);
/* The phase in force at a time at or after the watermark, by the labels put so far: PHASE_START
 * before the first. Good until the next call of any source function. */
const char *source_phase_at(const struct source *src, int64_t time_ns);
