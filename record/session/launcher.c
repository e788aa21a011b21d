#include "record/session/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/bytes.h"
#include "common/cli/cli.h"
#include "record/source/core/thread.h"

struct launcher {
	int socket;
	enum launcher_kind kind;
	pid_t supervisor, command;
	pthread_t watcher;
	bool has_watcher;
	struct supervisor_shared *shared;
	enum { IDLE, PLANNED, HELD, RUNNING } state;
	struct bytes request;
	int fds[3]; /* that go with it */
	size_t fd_count;
	bool has_descendants;
	struct outcome outcome;
};

struct launcher *launcher_open(enum launcher_kind kind, struct error *err)
{
	struct supervisor_shared *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
						MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int sockets[2];

	if (shared == MAP_FAILED ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0) {
		error_errno(err, "cannot prepare to run commands");
		return NULL;
	}

	pid_t supervisor = fork();
	if (supervisor == 0) {
		close(sockets[0]);
		supervisor_run(sockets[1], kind, shared);
	}
	if (supervisor < 0)
		error_errno(err, "cannot start a process");
	close(sockets[1]);

	struct launcher *l = xcalloc(1, sizeof(*l));
	*l = (struct launcher){
		.socket = sockets[0], .kind = kind, .supervisor = supervisor, .shared = shared
	};
	if (supervisor > 0)
		return l;
	launcher_close(l);
	return NULL;
}

/* A stopped supervisor would never answer, and would see its command's end too late. */
static void *keep_supervisor_going(void *launcher)
{
	const struct launcher *l = launcher;
	siginfo_t info;

	while (waitid(P_PID, (id_t)l->supervisor, &info, WSTOPPED | WEXITED | WNOWAIT) == 0 &&
	       info.si_code == CLD_STOPPED) {
		kill(l->supervisor, SIGCONT);
		cli_warn("the " SUPERVISOR_NAME
			 ", the helper process that runs commands, was stopped, and is continued");
	}
	return NULL;
}

void launcher_close(struct launcher *l)
{
	if (!l)
		return;
	/* A later supervisor has a copy of the descriptor, so closing it would not be seen. */
	shutdown(l->socket, SHUT_RDWR);
	close(l->socket);
	if (l->has_watcher)
		pthread_join(l->watcher, NULL);
	else if (l->supervisor > 0)
		kill(l->supervisor, SIGCONT);
	while (l->supervisor > 0 && waitpid(l->supervisor, NULL, 0) < 0 && errno == EINTR)
		continue;
	munmap(l->shared, sizeof(*l->shared));
	free(l->request.data);
	free(l);
}

static void take_supervisors_death(struct launcher *l)
{
	pid_t orphan = l->shared->command;

	l->shared->command = 0;
	if (orphan)
		supervisor_end_orphan(orphan, l->kind);
	l->outcome =
		(struct outcome){ .status = 128 + SIGKILL, .signal = SIGKILL, .is_unknown = true };
	l->has_descendants = false;
	l->state = IDLE;
}

/* Takes the next reply. */
static enum reply_kind receive_reply(struct launcher *l)
{
	struct supervisor_reply reply;

	if (!supervisor_receive(l->socket, &reply, sizeof(reply))) {
		take_supervisors_death(l);
		return REPLY_ALL_ENDED;
	}
	if (reply.kind == REPLY_HELD) {
		l->command = reply.pid;
		l->state = HELD;
		return reply.kind;
	}
	if (reply.kind == REPLY_EXITED)
		l->outcome = reply.outcome;
	l->has_descendants = reply.has_descendants;
	l->state = IDLE;
	return reply.kind;
}

static size_t pack_strings(struct bytes *b, char *const *strings)
{
	size_t count = 0;

	for (; strings && strings[count]; count++)
		bytes_add(b, strings[count], strlen(strings[count]) + 1);
	return count;
}

static bool send_with_fds(int socket, const struct bytes *b, const int *fds, size_t fd_count)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(3 * sizeof(int))];
	} control;
	struct iovec part = { b->data, b->size };
	struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };

	if (fd_count) {
		memset(&control, 0, sizeof(control));
		control.header.cmsg_len = CMSG_LEN(fd_count * sizeof(int));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), fds, fd_count * sizeof(int));
		message.msg_control = &control;
		message.msg_controllen = CMSG_SPACE(fd_count * sizeof(int));
	}

	ssize_t sent = sendmsg(socket, &message, MSG_NOSIGNAL);
	return sent > 0 && supervisor_send(socket, b->data + sent, b->size - (size_t)sent);
}

static void write_order(struct launcher *l, const struct command_plan *launch, bool goes_at_once)
{
	const char *program = launch->program ? launch->program : launch->argv[0];
	struct supervisor_request request = { .kind = REQUEST_HOLD,
					      .has_cpus = launch->cpus,
					      .goes_at_once = goes_at_once };

	/* Not sooner, since other launchers may still have had to fork. */
	if (!l->has_watcher)
		l->has_watcher = !thread_start(&l->watcher, keep_supervisor_going, l);
	l->outcome = (struct outcome){ 0 };
	l->shared->started = false;
	l->request.size = l->fd_count = 0;
	for (int i = 0; i < 3; i++) {
		request.has_fd[i] = launch->fds[i] >= 0;
		if (request.has_fd[i])
			l->fds[l->fd_count++] = launch->fds[i];
	}
	if (launch->cpus)
		request.cpus = *launch->cpus;
	bytes_add(&l->request, &request, sizeof(request));
	bytes_add(&l->request, program, strlen(program) + 1);
	request.argument_count = pack_strings(&l->request, launch->argv);
	request.variable_count = pack_strings(&l->request, launch->environment);
	request.strings_size = l->request.size - sizeof(request);
	memcpy(l->request.data, &request, sizeof(request));
}

static bool send_order(struct launcher *l)
{
	if (send_with_fds(l->socket, &l->request, l->fds, l->fd_count))
		return true;
	if (errno == EPIPE || errno == ECONNRESET)
		take_supervisors_death(l);
	else
		l->outcome.exec_errno = errno;
	return false;
}

pid_t launcher_hold(struct launcher *l, const struct command_plan *launch, struct error *err)
{
	write_order(l, launch, false);
	if (send_order(l) && receive_reply(l) == REPLY_HELD)
		return l->command;
	return error_set(err, STATUS_FAILED, "cannot start a process for %s: %s", launch->argv[0],
			 l->outcome.is_unknown	 ? SUPERVISOR_KILLED
			 : l->outcome.exec_errno ? strerror(l->outcome.exec_errno)
						 : "it was killed");
}

void launcher_plan(struct launcher *l, const struct command_plan *launch)
{
	write_order(l, launch, true);
	for (size_t i = 0; i < l->fd_count; i++)
		l->fds[i] = fcntl(l->fds[i], F_DUPFD_CLOEXEC, 0);
	l->command = 0;
	l->state = PLANNED;
}

static void let_go(struct launcher *l, char go)
{
	if (l->state == HELD) {
		supervisor_send(l->socket, &go, 1);
		l->state = RUNNING;
	} else if (l->state == PLANNED) {
		l->outcome.exec_errno = go ? 0 : ECANCELED;
		l->state = go && send_order(l) ? RUNNING : IDLE;
		for (size_t i = 0; i < l->fd_count; i++)
			close(l->fds[i]);
	}
}

void launcher_release(struct launcher *l)
{
	let_go(l, 1);
}

void launcher_cancel(struct launcher *l)
{
	if (l->state != HELD && l->state != PLANNED)
		return;
	let_go(l, 0);
	launcher_wait(l);
}

bool launcher_is_running(const struct launcher *l)
{
	return l->state != IDLE;
}

bool launcher_has_started(const struct launcher *l)
{
	return l->shared->started;
}

struct tree_root launcher_tree_root(const struct launcher *l)
{
	return (struct tree_root){ l->command, true, l->supervisor, &l->shared->reaped_ns };
}

int launcher_fd(const struct launcher *l)
{
	return l->socket;
}

const struct outcome *launcher_wait(struct launcher *l)
{
	while (l->state == RUNNING)
		receive_reply(l);
	return &l->outcome;
}

void launcher_signal(struct launcher *l, int signal)
{
	if (l->state == RUNNING)
		supervisor_send(
			l->socket,
			&(struct supervisor_request){ .kind = REQUEST_SIGNAL, .signal = signal },
			sizeof(struct supervisor_request));
}

bool launcher_end_all(struct launcher *l, int64_t grace_ns)
{
	launcher_cancel(l);
	if (l->state == IDLE && !l->has_descendants)
		return false;
	supervisor_send(
		l->socket,
		&(struct supervisor_request){ .kind = REQUEST_END_ALL, .grace_ns = grace_ns },
		sizeof(struct supervisor_request));
	while (receive_reply(l) != REPLY_ALL_ENDED)
		continue;
	return true;
}
