/* The signals that stop a recording, taken from a descriptor so that the log can be ended first. */
#pragma once

#include <stdbool.h>

#include "common/base/error.h"
#include "record/session/launcher.h"

struct caught_signal {
	int number;	    /* 0 if none waits */
	bool from_terminal; /* so the whole foreground process group has had it */
};

/* Call it before there are threads. Returns a descriptor that is readable while a signal waits, or
 * -1. Writes to a closed pipe or past the limit on file size then fail, and end nothing. */
int signals_catch(struct error *err);
struct caught_signal signals_take(int fd);
/*
 * Starts a thread that ends the process if a signal waits and is not taken, as when a driver, a
 * file system or a pipe blocks us. Call it once, after the launchers are open.
 */
void signals_watch(int fd);
/* How long a signal may wait: a second at first, while there is no recording to lose. The launcher,
 * unless it is NULL, passes such a signal on to its command. */
void signals_set_patience(int64_t patience_ns, struct launcher *launcher);
/* Ends the process as that signal would have, unless it is ignored. */
void signals_die_by(int number);
