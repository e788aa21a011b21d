/* gpureplay is a chain of sinks, each of which hands a log's events on to the next. */
#pragma once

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
