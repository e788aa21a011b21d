/*
 * Derives streams such as gpu0.busy from a run's launches, and adds them to its events. They come
 * as any stream does to a reader in bulk: in blocks, each before the progress that covers it.
 */
#pragma once

#include "common/log/event.h"
#include "common/value/gpu_activity.h"

/* A device's streams are its activities, and then these. */
enum { STREAM_LAUNCHES = ACTIVITIES, STREAM_LAUNCHED, LAUNCH_STREAMS };

struct launch_stream {
	struct stream definition;
	int role; /* an enum activity, or one of the above */
	uint32_t device_id;
	bool starts_idle; /* the device is known to have had nothing to do before the stream came */
};

/* NULL for a stream that was recorded. */
static inline const struct launch_stream *launch_stream_of(const struct stream *s)
{
	return s->is_of_launches ? (const struct launch_stream *)s : NULL;
}

struct launch_streams;

struct launch_streams *launch_streams_new(void);
/* Accepts NULL. */
void launch_streams_free(struct launch_streams *s);

/* Takes the log's next event, and replaces it with the next one to give. Streams are renumbered. */
void launch_streams_take(struct launch_streams *s, struct log_event *event);
/* Gives further events. Take no other until this has returned false. */
bool launch_streams_next(struct launch_streams *s, struct log_event *event);
/* At a run's end: why its derived streams are not exact, as in their caveats; or NULL. */
const char *launch_streams_doubt(const struct launch_streams *s);
