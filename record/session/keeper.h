/* What passes between a launcher and its keeper. */
#ifndef RECORD_SESSION_KEEPER_H
#define RECORD_SESSION_KEEPER_H

#include "record/session/launcher.h"

enum order_kind { ORDER_HOLD, ORDER_SIGNAL, ORDER_END_ALL };

/*
 * ORDER_HOLD comes with descriptors, and is followed by strings: the program, the arguments, the
 * environment. The held process then reads one byte itself, which is 0 if it is not to go on.
 */
struct order {
	enum order_kind kind;
	int signal;
	int64_t grace_ns;
	size_t argument_count, variable_count, strings_size;
	bool has_fd[3], has_cpus;
	bool goes_at_once; /* with no REPLY_HELD, and no byte to wait for */
	cpu_set_t cpus;
};

enum reply_kind { REPLY_HELD, REPLY_EXITED, REPLY_ALL_ENDED };

struct reply {
	enum reply_kind kind;
	pid_t pid;
	bool has_descendants;
	struct outcome outcome;
};

/* Shared memory, for what must not wake the recorder while the command starts. */
struct keeper_board {
	_Atomic int64_t exec_ns, reaped_ns;
	_Atomic int exec_errno;
	_Atomic bool started;
};

/* Both return whether all of it passed. */
bool keeper_send(int socket, const void *data, size_t size);
bool keeper_receive(int socket, void *data, size_t size);

/* The keeper's life: it takes orders until the socket closes. */
_Noreturn void keeper_run(int socket, enum launcher_kind kind, struct keeper_board *board);

#endif
