/*
 * The recording loop. A session opens its sources once, and then records any number of runs:
 *
 *	session_attach	holds the command, if there is one, and opens what belongs to the run
 *	session_begin	time zero: takes the first readings, and lets a held command go
 *	session_wait	records until something happens; call it as often as needed
 *	session_stop	takes the last readings; results and tags may still be added after it
 *	session_end	ends the run in the log
 *	session_detach	after a successful attach, whatever happened since
 *
 * To record only a part of a command's life, attach with starts_at_exec off, release it through the
 * launcher, and begin later. session_wait records nothing before begin or after stop.
 */
#ifndef RECORD_SESSION_SESSION_H
#define RECORD_SESSION_SESSION_H

#include "record/session/journal.h"
#include "record/session/launcher.h"
#include "record/session/options.h"

#define NO_DEADLINE INT64_MAX
/* What the log promises, less a margin for the write itself. */
#define PIPE_BATCH_NS (18 * NS_PER_MS)
#define FILE_BATCH_NS (900 * NS_PER_MS)

struct session_setup {
	const struct record_options *options; /* must outlive the session */
	struct launcher *launcher;	      /* NULL if there are no commands */
	int signal_fd;			      /* from signals_catch() */
	void (*warn)(const char *text);
};

/* A line of --list. */
struct listed {
	char *name, *unit, *about;
	bool is_default, is_unavailable;
};

struct session;

struct session *session_open(const struct session_setup *setup, struct error *err);
/* A session that only tells what could be recorded. */
struct session *session_open_listing(const struct session_setup *setup, struct error *err);
const struct listed *session_listing(const struct session *s, size_t *count);
/* Accepts NULL. */
void session_close(struct session *s);
/* Gives the name of each stream that is recorded. It stays in place until the session is closed. */
void session_each_stream(struct session *s, void (*take)(void *context, const char *name),
			 void *context);
/* NAME=VALUE, NULL-terminated: what lets a process label the recording. */
char *const *session_environment(const struct session *s);

/* launch is NULL for no command. It gets the session's environment in place of its own. */
int session_attach(struct session *s, const struct launch *launch, bool starts_at_exec,
		   struct error *err);
/* `command` is for the log, and may be NULL. */
void session_begin(struct session *s, const struct journal_output *output, const char *command);

enum session_event {
	SESSION_EXITED, /* the command or the target of -p has; it stays so */
	SESSION_DEADLINE,
	SESSION_SIGNAL, /* see signals_take() */
	SESSION_READY,	/* other_fd is readable */
	SESSION_FAILED, /* the log cannot be written; session_end() says why */
};

/* until_ns is on CLOCK_MONOTONIC, or NO_DEADLINE. other_fd may be -1. */
enum session_event session_wait(struct session *s, int64_t until_ns, int other_fd);
/* CLOCK_MONOTONIC at the run's time zero. */
int64_t session_zero_ns(const struct session *s);
void session_stop(struct session *s);
/* The command's exit_status, and with `as_results` its wall, cpu and max_rss. */
void session_put_outcome(struct session *s, const struct outcome *outcome, bool as_results);
/* Once the command is over: passes on and reads what it printed last. session_end() does it too. */
void session_finish_scan(struct session *s);
int session_end(struct session *s, struct error *err);
/* How many entries the run lost to a stalled output. */
uint64_t session_left_out(const struct session *s);
/* It ends a command that is still held, but not one that runs. */
void session_detach(struct session *s);

#endif
