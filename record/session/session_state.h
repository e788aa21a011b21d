/* What the files of the session share. */
#pragma once

#include <poll.h>

#include "record/session/launcher.h"
#include "record/session/options.h"
#include "record/source/core/source_set.h"
#include "record/source/core/wall_clock.h"

struct session_setup {
	const struct record_options *options; /* must outlive the session */
	struct launcher *launcher;	      /* NULL if there are no commands */
	int signal_fd;			      /* from signals_catch() */
	void (*warn)(const char *text);
	bool summary_follows; /* the log's notes will be shown once it has ended */
};

struct session {
	struct source_set set;
	struct session_setup given;
	struct scan *scan;
	bool has_command, has_ticked;
	int pid_fd;
	ARRAY(struct pollfd) poll_fds;
	int64_t flush_ns, clocks_ns; /* when these are due */
	struct wall_clock wall_clock;
	int64_t deadline_ns; /* the one that the last wait ran into, or 0 */
	int64_t cpu_at_begin_ns;
};
