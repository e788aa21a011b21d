/* Reads a log as a sequence of events, each run's in time order, stepping over damage. */
#ifndef COMMON_LOG_READER_H
#define COMMON_LOG_READER_H

#include "common/log/frame.h"
#include "common/log/run.h"

enum log_event_type {
	LOG_RUN_BEGIN,
	/* These have no time. They come before anything that refers to them. */
	LOG_ATTRIBUTE,
	LOG_STREAM,
	LOG_MAPPING,
	/* These come in time order. */
	LOG_READING,
	LOG_LABEL,
	LOG_NOTE,
	LOG_CLOCKS,
	LOG_SAMPLE,
	/*
	 * Everything earlier than time_ns has been given. It comes with each watermark and every
	 * few thousand events, so it is the moment to finish rows.
	 */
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
		} stream;
		const struct mapping *mapping;
		struct {
			struct reading reading;
			struct plain_readings following; /* see log_reader_read_in_bulk() */
		};
		struct label label;
		struct note note;
		struct clock_pair clocks;
		struct sample sample;
		const char *damage; /* names the file, the offset and the cause */
	};
};

struct log_reader;

/* `name` is for messages, and must outlive the reader. Runs count on from runs_before. */
struct log_reader *log_reader_new(const char *name, log_read_fn *read, void *context,
				  int runs_before);
/* For a quick first pass: gives only the runs' beginnings and ends, and what has no time. */
void log_reader_skip_data(struct log_reader *r);
/*
 * Several times faster, for what needs each stream in order but not the streams among one another:
 * a LOG_READING may bring the stream's `following` readings. Other events keep their place.
 */
void log_reader_read_in_bulk(struct log_reader *r);
/*
 * Returns 1 with an event, 0 at the end, or -1. Empty input is a failure. If `read` failed between
 * two frames, it may be called again.
 */
int log_next(struct log_reader *r, struct log_event *event, struct error *err);
/* Accepts NULL. */
void log_reader_free(struct log_reader *r);

#endif
