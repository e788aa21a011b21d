/* What passes between a launcher and its supervisor. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define SUPERVISOR_NAME "keeper" /* as ps shows it */
#define SUPERVISOR_KILLED \
	"the " SUPERVISOR_NAME ", the helper process that runs commands, was killed"

enum launcher_kind {
	LAUNCHER_LOOSE,	    /* commands share our process group, and may outlive us */
	LAUNCHER_CONTAINED, /* they share it, so they can use the terminal, but end when we do */
	LAUNCHER_ISOLATED,  /* each has a group of its own, and they end when we do */
};

struct outcome {
	int exec_errno; /* if it never started; the rest is then void */
	int status;	/* as a shell gives it: 128 + N after signal N */
	int signal;
	bool is_unknown; /* the supervisor was killed, and the rest is void */
	int64_t wall_ns; /* from just before its exec */
	int64_t cpu_ns;	 /* with all its descendants that have ended */
	int64_t max_rss_kib;
};

enum request_kind { REQUEST_HOLD, REQUEST_SIGNAL, REQUEST_END_ALL };

/* REQUEST_HOLD comes with descriptors, and is followed by strings: the program, the arguments, the
 * environment. The held process then reads one byte itself, which is 0 if it is not to go on. */
struct supervisor_request {
	enum request_kind kind;
	int signal;
	int64_t grace_ns;
	size_t argument_count, variable_count, strings_size;
	bool has_fd[3], has_cpus;
	bool goes_at_once; /* with no REPLY_HELD, and no byte to wait for */
	cpu_set_t cpus;
};

enum reply_kind { REPLY_HELD, REPLY_EXITED, REPLY_ALL_ENDED };

struct supervisor_reply {
	enum reply_kind kind;
	pid_t pid;
	bool has_descendants;
	struct outcome outcome;
};

/* Shared memory, for what must not wake the recorder while the command starts. */
struct supervisor_shared {
	_Atomic int64_t exec_ns, reaped_ns;
	_Atomic int exec_errno;
	_Atomic bool started;
	_Atomic pid_t command; /* 0 once it is reaped */
};

/* Both return whether all of it passed. */
bool supervisor_send(int socket, const void *data, size_t size);
bool supervisor_receive(int socket, void *data, size_t size);

/* For the launcher, when the supervisor was killed: ends the command and its descendants. */
void supervisor_end_orphan(pid_t command, enum launcher_kind kind);

/* The supervisor's life: it takes requests until the socket closes. */
_Noreturn void supervisor_run(int socket, enum launcher_kind kind,
			      struct supervisor_shared *shared);
