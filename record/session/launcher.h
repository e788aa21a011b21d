/*
 * Starts commands, one at a time, from a small process of its own: the supervisor. A command would
 * otherwise report the recorder's memory as its max_rss, and its orphans would leave the tree.
 */
#pragma once

#include <sched.h>

#include "record/session/supervisor.h"
#include "record/source/core/process_tree.h"

struct command_plan {
	char *const *argv;
	const char *program;	  /* NULL to look for argv[0] on PATH */
	char *const *environment; /* NAME=VALUE beside ours, NULL-terminated; may be NULL */
	int fds[3];		  /* its standard input, output and error; -1 for ours */
	const cpu_set_t *cpus;	  /* NULL for ours */
};

struct launcher;

/* Call it early, before there are threads or much memory. */
struct launcher *launcher_open(enum launcher_kind kind, struct error *err);
/* Accepts NULL. */
void launcher_close(struct launcher *l);

/* Makes the command's process and holds it before its exec. Returns its pid, or -1. */
pid_t launcher_hold(struct launcher *l, const struct command_plan *launch, struct error *err);
/* Cheaper, where nothing needs the pid: the process is made only at the release. */
void launcher_plan(struct launcher *l, const struct command_plan *launch);
/* These do nothing unless a command is held or planned. */
void launcher_release(struct launcher *l);
void launcher_cancel(struct launcher *l);
/* True from launcher_hold() until the command's end has been waited for. */
bool launcher_is_running(const struct launcher *l);
/* Has the exec succeeded? */
bool launcher_has_started(const struct launcher *l);
struct tree_root launcher_tree_root(const struct launcher *l);

/* Readable once the command has ended. */
int launcher_fd(const struct launcher *l);
/* Waits for the command. The outcome stays until the next one is held. */
const struct outcome *launcher_wait(struct launcher *l);
/* To the command and all its descendants. */
void launcher_signal(struct launcher *l, int signal);
/* Ends whatever is held or still runs, descendants too: SIGTERM, then SIGKILL after grace_ns.
 * Returns whether anything ran. */
bool launcher_end_all(struct launcher *l, int64_t grace_ns);
