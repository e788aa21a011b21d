/* A run, from its first readings to its last. */
#pragma once

#include "record/session/session_state.h"

#define NO_DEADLINE INT64_MAX
/* The flush delays that the manual promises, less a margin for the write itself. */
#define PIPE_BATCH_NS (18 * NS_PER_MS)
#define FILE_BATCH_NS (900 * NS_PER_MS)

/* `command` is for the log, and may be NULL. */
void session_begin(struct session *s, const struct backpressure_output *output,
		   const char *command);

enum session_event {
	SESSION_EXITED, /* the command or the target of -p has; it stays so */
	SESSION_DEADLINE,
	SESSION_SIGNAL, /* see signals_take() */
	SESSION_READY,	/* other_fd is readable */
	SESSION_FAILED, /* the log cannot be written; session_end() says why */
};

/* until_ns is on CLOCK_MONOTONIC, or NO_DEADLINE. other_fd may be -1. */
enum session_event session_wait(struct session *s, int64_t until_ns, int other_fd);
/* When session_rotate() is best called once after_ns of the run have passed, on CLOCK_MONOTONIC. */
int64_t session_rotation_ns(const struct session *s, int64_t after_ns);
/* CLOCK_MONOTONIC at the run's time zero. */
int64_t session_zero_ns(const struct session *s);
/* Ends the log, and goes on in the next. Returns false, and does nothing, if the output is stalled.
 */
bool session_rotate(struct session *s);
void session_stop(struct session *s);
/* The command's exit_status, and with `as_results` its wall, cpu and max_rss. */
void session_put_outcome(struct session *s, const struct outcome *outcome, bool as_results);
/* Once the command is over: passes on and reads what it printed last. session_end() does it too. */
void session_finish_scan(struct session *s);
int session_end(struct session *s, struct error *err);
/* How many entries the run lost to a stalled output. */
uint64_t session_left_out(const struct session *s);
