/* gpureplay is a chain of sinks, each of which hands a log's events on to the next. */
#ifndef REPLAY_COPY_SINK_H
#define REPLAY_COPY_SINK_H

#include "common/log/reader.h"

/* The first member of each stage's own struct. */
struct sink {
	int (*put)(struct sink *sink, const struct log_event *event, struct error *err);
	/* The input has run dry for now, so what waits should go on its way. */
	int (*flush)(struct sink *sink, struct error *err);
	/* After the last event: fails if an option matched nothing. May be NULL. */
	int (*check)(struct sink *sink, struct error *err);
	void (*free)(struct sink *sink);
	struct sink *next;
};

static inline int sink_put(struct sink *sink, const struct log_event *event, struct error *err)
{
	return sink->put(sink, event, err);
}

static inline int sink_flush(void *sink, struct error *err)
{
	return ((struct sink *)sink)->flush(sink, err);
}

static inline int sink_flush_next(struct sink *sink, struct error *err)
{
	return sink_flush(sink->next, err);
}

/* Moves an event that has a time. */
static inline struct log_event event_shifted(struct log_event event, int64_t shift_ns)
{
	event.time_ns += shift_ns;
	if (event.type == LOG_READING)
		event.reading.time_ns = event.time_ns;
	else if (event.type == LOG_LABEL)
		event.label.time_ns = event.time_ns;
	else if (event.type == LOG_NOTE)
		event.note.time_ns = event.time_ns;
	else if (event.type == LOG_CLOCKS)
		event.clocks.time_ns = event.time_ns;
	else if (event.type == LOG_SAMPLE)
		event.sample.time_ns = event.time_ns;
	return event;
}

#endif
