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
#pragma once

#include "record/session/loop.h"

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
int session_attach(struct session *s, const struct command_plan *launch, bool starts_at_exec,
		   struct error *err);

/* It ends a command that is still held, but not one that runs. */
void session_detach(struct session *s);
