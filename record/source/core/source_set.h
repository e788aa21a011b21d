/* The open sources of a recorder, with their streams, and the way from them into the log. */
#pragma once

#include <pthread.h>

#include "common/base/intern.h"
#include "record/source/core/backpressure.h"
#include "record/source/core/budget.h"
#include "record/source/core/process_tree.h"
#include "record/source/core/source.h"

#define NOT_IN_LOG UINT32_MAX

struct source_slot_stream {
	struct stream stream; /* owns its strings */
	size_t rank;	      /* of the request that wanted it, for the order of the columns */
	size_t listed;	      /* its line of --list */
	bool is_named;	      /* by a request other than `default` */
	bool in_every_run;
	uint32_t log_id;
};

/* A reading, a warning or a stream's note, on its way from a source's thread. */
struct thread_message {
	struct reading reading;
	char *text; /* the state's name, the warning or the note */
	enum { MESSAGE_READING, MESSAGE_WARNING, MESSAGE_NOTE } kind;
};

/* What the recorder keeps for one source. */
struct source_slot {
	struct source_set *set;
	struct source *source;
	struct names stream_names;
	ARRAY(struct source_slot_stream) streams;
	bool is_attached, has_begun;
	int64_t next_ns;
	uint64_t missed_ticks;
	struct budget budget;

	/* With a thread, the lock guards the streams, the schedule and what follows. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	pthread_t thread;
	bool has_thread, is_reading;
	enum { WORKER_IDLE, WORKER_TICKING, WORKER_FINISHING, WORKER_QUITTING } worker;
	int64_t settled_ns, last_read_ns, read_since_ns, overdue_ns;
	ARRAY(struct thread_message) thread_messages;
};

/* A line of --list. */
struct listed {
	char *name, *unit, *about;
	int64_t period_ns, cost_ns; /* 0 if unknown */
	bool is_default, is_unavailable;
};

struct user_tag {
	char *key;
	const char *value;
};

struct source_set {
	struct setup setup; /* first, so that a pointer to it leads here */
	void (*warn)(const char *text);
	bool summary_follows;
	struct tree *tree;
	ARRAY(struct source_slot *) slots;
	ARRAY(struct listed) listing;
	ARRAY(struct user_tag) infos; /* these own their values */
	ARRAY(char *) environment;
	struct names setup_warnings, shown_warnings, run_warnings;
	struct names request_texts; /* numbered as setup.requests */
	ARRAY(size_t) glob_ranks;   /* the requests that may match more than their own text */
	/* The lock guards `offered` and setup.requests, since threads may add streams. */
	pthread_mutex_t requests_lock;
	struct names offered;
	struct source_run run;
	struct backpressure backpressure;
	_Atomic bool is_recording;
	int64_t end_ns;
};

/* Shows each text once. */
void source_set_show_warning(struct source_set *s, const char *text);

struct source_slot *source_slot_new(struct source_set *s, struct source *src);
void source_slot_free(struct source_slot *f);
bool source_slot_is_polled(const struct source_slot *f);
/* Adds the streams that are in every run to the log. */
void source_set_declare_streams(struct source_set *s);
/* Moves next_ns past now_ns, counting the ticks that it skips. */
void source_slot_schedule(struct source_slot *f, int64_t now_ns);
/* A first read that is slightly late is stamped zero, so that a grid's first row has values. */
static inline int64_t source_slot_stamp_ns(const struct source_slot *f, int64_t now_ns)
{
	return now_ns <= f->source->period_ns / 100 && now_ns <= NS_PER_MS ? 0 : now_ns;
}
/* Gives a source with has_budget its budget, once it has added its streams. */
void source_slot_open_budget(struct source_slot *f);
/* A read at a tick. Returns how much later than scheduled the next one should be. */
int64_t source_slot_read(struct source_slot *f, int64_t now_ns);
/* Takes in what has arrived. Returns the time before which nothing more will. */
int64_t source_slot_drain(struct source_slot *f, int64_t now_ns);

/* These put something in the log. They are for the loop's thread. */
void source_slot_deliver_reading(struct source_slot *f, struct reading *reading);
void source_slot_deliver_warning(struct source_slot *f, const char *text);
void source_slot_deliver_note(struct source_slot *f, size_t stream, const char *text);

static inline bool source_slot_reads_at_labels(const struct source_slot *f)
{
	return f->source->ops->read_at_label && source_slot_is_polled(f);
}
