/* What the files of the session share. */
#ifndef RECORD_SESSION_STATE_H
#define RECORD_SESSION_STATE_H

#include <poll.h>
#include <pthread.h>

#include "common/base/names.h"
#include "record/session/session.h"
#include "record/session/wall_clock.h"

#define NOT_IN_LOG UINT32_MAX

struct feed_stream {
	struct stream stream; /* owns its strings */
	size_t rank;	      /* of the request that wanted it, for the order of the columns */
	bool in_every_run;
	uint32_t log_id;
};

/* A reading, or a warning, on its way from a source's thread. */
struct parcel {
	struct reading reading;
	char *text; /* the state's name, or the warning */
	bool is_warning;
};

/* The session's side of a source. */
struct feed {
	struct session *session;
	struct source *source;
	struct names stream_names;
	ARRAY(struct feed_stream) streams;
	bool is_attached, has_begun;
	int64_t next_ns;
	uint64_t missed_ticks;

	/* With a thread, the lock guards the streams, the schedule and what follows. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	pthread_t thread;
	bool has_thread, is_reading;
	enum { WORKER_IDLE, WORKER_TICKING, WORKER_FINISHING, WORKER_QUITTING } worker;
	int64_t settled_ns, last_read_ns;
	ARRAY(struct parcel) parcels;
};

struct session {
	struct setup setup; /* first, since sources know the session by it */
	struct session_setup given;
	struct tree *tree;
	struct scan *scan;
	ARRAY(struct feed *) feeds;
	ARRAY(struct listed) listing;
	ARRAY(struct user_tag) infos; /* these own their values */
	ARRAY(char *) environment;
	struct names setup_warnings, shown_warnings;

	pthread_mutex_t
		requests_lock; /* for this and setup.requests, once threads may add streams */
	struct names offered;

	struct source_run run;
	struct journal journal;
	struct names run_warnings;
	_Atomic bool is_recording;
	bool has_command, has_ticked;
	int pid_fd;
	ARRAY(struct pollfd) poll_fds;
	int64_t flush_ns, clocks_ns; /* when these are due */
	struct wall_clock wall_clock;
	int64_t deadline_ns; /* the one that the last wait ran into, or 0 */
	int64_t end_ns, cpu_at_begin_ns;
};

/* setup.c */
int setup_open_sources(struct session *s, struct error *err);
/* Whether the stream is wanted, and if so its rank. */
bool setup_offer(struct session *s, const struct stream *stream, enum offer offer, size_t *rank);
void session_show_warning(struct session *s, const char *text);

/* feed.c */
struct feed *feed_new(struct session *s, struct source *src);
void feed_free(struct feed *f);
bool feed_is_polled(const struct feed *f);
/* Adds the streams that are in every run to the log. */
void feeds_declare_streams(struct session *s);
/* Moves next_ns past now_ns, counting the ticks that it skips. */
void feed_schedule(struct feed *f, int64_t now_ns);
/* A first read that is a mere moment late is stamped zero, so that a grid's first row has values.
 */
static inline int64_t feed_stamp_ns(const struct feed *f, int64_t now_ns)
{
	return now_ns <= f->source->period_ns / 100 && now_ns <= NS_PER_MS ? 0 : now_ns;
}
/* Takes in what has arrived. Returns the time before which nothing more will. */
int64_t feed_drain(struct feed *f, int64_t now_ns);

/* worker.c: the threads of the sources that have them */
int worker_start(struct feed *f, struct error *err);
/* Returns false, and leaves the thread be, if it is stuck in a read. */
bool worker_quit(struct feed *f);
bool worker_is_stuck(struct feed *f);
void worker_begin_ticks(struct feed *f);
void worker_ask_last_read(struct feed *f);
/* These take a time on CLOCK_MONOTONIC. After the second, the thread's readings count no more. */
void worker_await_first_read(struct feed *f, int64_t until_ns);
void worker_await_last_read(struct feed *f, int64_t until_ns);

#endif
