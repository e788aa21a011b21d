/*
 * What a reader gives. Code that must handle every kind of event switches on the type with no
 * default case, so that a new kind is a compiler error there.
 */
#pragma once

#include "common/log/readings.h"
#include "common/log/run.h"

enum log_event_type {
	LOG_RUN_BEGIN,
	/* These have no time. They come before anything that refers to them. */
	LOG_ATTRIBUTE,
	LOG_STREAM,
	LOG_MAPPING,
	LOG_LAUNCH_DEVICE,
	/* These come in time order, but see log_reader_read_in_bulk(). */
	LOG_READING,
	LOG_LABEL,
	LOG_NOTE,
	LOG_CLOCKS,
	LOG_SAMPLE,
	LOG_LAUNCH,
	/* Everything earlier than time_ns has been given. It comes with each watermark and every
	 * few thousand events, so it is the moment to finish rows. */
	LOG_PROGRESS,
	LOG_RUN_END, /* time_ns is the run's duration; it comes even if the run was cut short */
	LOG_DAMAGE,  /* something was lost; reading goes on */
};

/* What an event points to is good until the next event, and `run` until the one after its end. */
struct log_event {
	enum log_event_type type;
	const struct log_run *run; /* NULL for damage between runs */
	int64_t time_ns;
	union {
		const struct attribute *attribute;
		struct {
			uint32_t id;
			const struct stream *definition;
			/* Until the run ends, this may be raised, and then the reader need not give
			 * the stream's earlier readings. May be NULL. */
			int64_t *wanted_from_ns;
		} stream;
		const struct mapping *mapping;
		struct launch_device launch_device;
		struct readings readings; /* time_ns is that of the first */
		struct label label;
		struct note note;
		struct clock_pair clocks;
		struct sample sample;
		struct launch launch;
		const char *damage; /* names the file, the offset and the cause */
	};
};

/* For a LOG_STREAM that nothing wants: the reader need not decode its readings, or give them. */
static inline void log_event_skip_stream(const struct log_event *event)
{
	if (event->stream.wanted_from_ns)
		*event->stream.wanted_from_ns = INT64_MAX;
}

/* Is it a part of the run's timeline, unlike a definition or a report of damage? */
static inline bool log_event_is_timed(const struct log_event *event)
{
	switch (event->type) {
	case LOG_RUN_BEGIN:
	case LOG_ATTRIBUTE:
	case LOG_STREAM:
	case LOG_MAPPING:
	case LOG_LAUNCH_DEVICE:
	case LOG_DAMAGE:
		return false;
	case LOG_READING:
	case LOG_LABEL:
	case LOG_NOTE:
	case LOG_CLOCKS:
	case LOG_SAMPLE:
	case LOG_LAUNCH:
	case LOG_PROGRESS:
	case LOG_RUN_END:
		break;
	}
	return true;
}

/* A copy of the event, moved in time. For readings, times_ns is room for their new times. */
static inline struct log_event log_event_shifted(struct log_event event, int64_t shift_ns,
						 int64_t times_ns[READINGS_MAX_COUNT])
{
	event.time_ns += shift_ns;
	switch (event.type) {
	case LOG_READING:
		for (size_t i = 0; i < event.readings.count; i++)
			times_ns[i] = event.readings.times_ns[i] + shift_ns;
		event.readings.times_ns = times_ns;
		break;
	case LOG_LABEL:
		event.label.time_ns = event.time_ns;
		break;
	case LOG_NOTE:
		event.note.time_ns = event.time_ns;
		break;
	case LOG_CLOCKS:
		event.clocks.time_ns = event.time_ns;
		break;
	case LOG_SAMPLE:
		event.sample.time_ns = event.time_ns;
		break;
	case LOG_LAUNCH:
		launch_shift(&event.launch, shift_ns);
		break;
	case LOG_RUN_BEGIN:
	case LOG_ATTRIBUTE:
	case LOG_STREAM:
	case LOG_MAPPING:
	case LOG_LAUNCH_DEVICE:
	case LOG_PROGRESS:
	case LOG_RUN_END:
	case LOG_DAMAGE:
		break;
	}
	return event;
}
