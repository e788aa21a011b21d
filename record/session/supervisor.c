#include "record/session/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/io.h"
#include "record/source/core/process_tree.h"

#define LAST_GRACE_NS NS_PER_S
/* For a process that even SIGKILL does not end, as in a driver call or under another user. */
#define KILL_PATIENCE_NS (5 * NS_PER_S)
#define RECHECK_MS 20

struct supervisor {
	int socket, child_signals;
	enum launcher_kind kind;
	struct supervisor_shared *shared;
	pid_t command; /* 0 once it is reaped */
};

struct command {
	struct supervisor_request request;
	int fds[3];
	char *strings; /* the program comes first */
	char **argv, **environment;
};

bool supervisor_send(int socket, const void *data, size_t size)
{
	for (ssize_t sent; size; size -= (size_t)sent, data = (const char *)data + sent)
		if ((sent = send(socket, data, size, MSG_NOSIGNAL)) <= 0)
			return false;
	return true;
}

bool supervisor_receive(int socket, void *data, size_t size)
{
	for (ssize_t got; size; size -= (size_t)got, data = (char *)data + got)
		if ((got = read_some(socket, data, size)) <= 0)
			return false;
	return true;
}

static bool receive_order(const struct supervisor *k, struct command *c)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(c->fds))];
	} control = { 0 };
	struct iovec part = { &c->request, sizeof(c->request) };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	if (recvmsg(k->socket, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof(c->request) ||
	    (message.msg_flags & MSG_CTRUNC))
		return false;

	const unsigned char *next = CMSG_DATA(&control.header);
	for (int i = 0; i < 3; i++) {
		c->fds[i] = -1;
		if (c->request.has_fd[i]) {
			memcpy(&c->fds[i], next, sizeof(int));
			next += sizeof(int);
		}
	}
	return true;
}

static bool is_overridden(const struct command *c, const char *variable)
{
	size_t name_size = strcspn(variable, "=") + 1;

	for (size_t i = 0; i < c->request.variable_count; i++)
		if (!strncmp(c->environment[i], variable, name_size))
			return true;
	return false;
}

static void unpack_strings(struct command *c)
{
	size_t inherited = 0, count = 0;
	char *at = c->strings;

	while (environ[inherited])
		inherited++;
	c->argv = xcalloc(c->request.argument_count + 1, sizeof(char *));
	c->environment = xcalloc(c->request.variable_count + inherited + 1, sizeof(char *));
	for (size_t i = 0; i < c->request.argument_count; i++)
		c->argv[i] = at += strlen(at) + 1;
	for (; count < c->request.variable_count; count++)
		c->environment[count] = at += strlen(at) + 1;
	for (size_t i = 0; i < inherited; i++)
		if (!is_overridden(c, environ[i]))
			c->environment[count++] = environ[i];
}

static bool prepare_self(const struct supervisor *k, const struct command *c)
{
	if (k->kind == LAUNCHER_ISOLATED)
		setpgid(0, 0);
	for (int i = 0; i < 3; i++)
		if (c->fds[i] >= 0 && dup2(c->fds[i], i) < 0)
			return false;
	return !c->request.has_cpus ||
	       sched_setaffinity(0, sizeof(cpu_set_t), &c->request.cpus) == 0;
}

static bool await_release(const struct supervisor *k)
{
	struct supervisor_reply held = { .kind = REPLY_HELD, .pid = getpid() };
	char go = 0;

	return supervisor_send(k->socket, &held, sizeof(held)) &&
	       supervisor_receive(k->socket, &go, 1) && go;
}

/* In the child, which borrows the supervisor's memory. Returns only if the command cannot start. */
static int become_command(const struct supervisor *k, const struct command *c)
{
	int cause = prepare_self(k, c) ? 0 : errno;
	sigset_t none;

	k->shared->command = getpid();
	if (!c->request.goes_at_once && !await_release(k))
		return ECANCELED;
	if (cause)
		return cause;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	k->shared->exec_ns = clock_ns(CLOCK_MONOTONIC);
	execvpe(c->strings, c->argv, c->environment);
	return errno;
}

/* ThreadSanitizer and qemu-user make a fork() of vfork(), which then returns early. The socket is
 * the child's until it runs its program or ends, and either closes the pipe. */
static void await_exec(const int ends[2], bool has_waited)
{
	char nothing;

	close(ends[1]);
	if (!has_waited)
		read_some(ends[0], &nothing, 1);
	close(ends[0]);
}

static void start_command(struct supervisor *k, const struct command *c)
{
	volatile bool shares_memory = false;
	int ends[2] = { -1, -1 };

	k->shared->reaped_ns = 0;
	k->shared->exec_errno = 0;

	/* posix_spawn() cannot hold the child, and fork() would add its page faults to the run. */
	/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
	pid_t pid = pipe2(ends, O_CLOEXEC) < 0 ? -1 : vfork();
	if (pid == 0) {
		shares_memory = true;
		k->shared->exec_errno = become_command(k, c);
		_exit(127);
	}
	/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
	struct supervisor_reply failure = { .kind = REPLY_EXITED, .outcome.exec_errno = errno };

	await_exec(ends, shares_memory);
	if (pid < 0) {
		supervisor_send(k->socket, &failure, sizeof(failure));
		return;
	}
	k->command = pid;
	k->shared->started = !k->shared->exec_errno;
}

static bool hold(struct supervisor *k, struct command *c)
{
	c->strings = xcalloc(c->request.strings_size, 1);

	bool is_whole = supervisor_receive(k->socket, c->strings, c->request.strings_size);
	if (is_whole) {
		unpack_strings(c);
		start_command(k, c);
	}
	for (int i = 0; i < 3; i++)
		if (c->fds[i] >= 0)
			close(c->fds[i]);
	free(c->strings);
	free(c->argv);
	free(c->environment);
	return is_whole;
}

static int64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * NS_PER_S + time.tv_usec * NS_PER_US;
}

static struct outcome outcome_of(const struct supervisor *k, int status, const struct rusage *usage,
				 int64_t end_ns)
{
	int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	return (struct outcome){ .exec_errno = k->shared->exec_errno,
				 .status = signal ? 128 + signal : WEXITSTATUS(status),
				 .signal = signal,
				 .wall_ns = end_ns - k->shared->exec_ns,
				 .max_rss_kib = usage->ru_maxrss };
}

/* Reaps all that have ended, and reports the command if it has. Returns whether any are left. */
static bool reap(struct supervisor *k)
{
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	struct supervisor_reply exited = { .kind = REPLY_EXITED };
	struct signalfd_siginfo ignored;
	struct rusage usage;
	int status;
	pid_t pid;

	while (read(k->child_signals, &ignored, sizeof(ignored)) < 0 && errno == EINTR)
		continue;
	while ((pid = wait4(-1, &status, WNOHANG | __WALL, &usage)) > 0) {
		k->shared->reaped_ns += timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime);
		if (pid == k->command) {
			exited.pid = pid;
			exited.outcome = outcome_of(k, status, &usage, now_ns);
			k->shared->command = 0;
			k->command = 0;
		}
		now_ns = clock_ns(CLOCK_MONOTONIC);
	}
	exited.has_descendants = pid == 0;
	exited.outcome.cpu_ns = k->shared->reaped_ns;
	if (exited.pid)
		supervisor_send(k->socket, &exited, sizeof(exited));
	return exited.has_descendants;
}

static void signal_all(const struct supervisor *k, int signal)
{
	int proc_fd = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct tree *tree = tree_new(proc_fd);
	struct pid_list list = { 0 };
	pid_t group = k->kind == LAUNCHER_ISOLATED ? k->command : 0;

	tree_follow(tree, &(struct tree_root){ .adopter = getpid() });
	tree_pids(tree, 0, &list);
	if (k->command)
		kill(group ? -group : k->command, signal);
	for (size_t i = 0; i < list.pids.count; i++) {
		pid_t pid = list.pids.items[i];

		if (group ? getpgid(pid) != group : pid != k->command)
			kill(pid, signal);
	}
	free(list.pids.items);
	tree_free(tree);
	close(proc_fd);
}

static void end_all(struct supervisor *k, int64_t grace_ns)
{
	int64_t kill_ns = clock_ns(CLOCK_MONOTONIC) + grace_ns;

	if (!reap(k))
		return;
	signal_all(k, SIGTERM);
	signal_all(k, SIGCONT);
	while (reap(k) && clock_ns(CLOCK_MONOTONIC) < kill_ns + KILL_PATIENCE_NS) {
		if (clock_ns(CLOCK_MONOTONIC) >= kill_ns)
			signal_all(k, SIGKILL);
		poll(&(struct pollfd){ k->child_signals, POLLIN, 0 }, 1, RECHECK_MS);
	}
}

void supervisor_end_orphan(pid_t command, enum launcher_kind kind)
{
	int64_t kill_ns = clock_ns(CLOCK_MONOTONIC) + LAST_GRACE_NS;
	int proc_fd = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct tree *tree = tree_new(proc_fd);
	struct pid_list list = { 0 };
	static const int signals[] = { SIGTERM, SIGKILL };

	tree_follow(tree, &(struct tree_root){ .pid = command });
	for (size_t i = 0; i < COUNT_OF(signals); i++) {
		tree_pids(tree, 0, &list);
		if (kind == LAUNCHER_ISOLATED)
			kill(-command, signals[i]);
		for (size_t k = 0; k < list.pids.count; k++)
			kill(list.pids.items[k], signals[i]);
		while (tree_measure(tree).living && clock_ns(CLOCK_MONOTONIC) < kill_ns)
			poll(NULL, 0, RECHECK_MS);
		kill_ns += LAST_GRACE_NS;
	}
	free(list.pids.items);
	tree_free(tree);
	close(proc_fd);
}

static bool obey(struct supervisor *k)
{
	struct command c = { 0 };

	if (!receive_order(k, &c))
		return false;
	if (c.request.kind == REQUEST_HOLD)
		return hold(k, &c);
	if (c.request.kind == REQUEST_SIGNAL) {
		signal_all(k, c.request.signal);
		/* A stopped process would never act on it. */
		signal_all(k, SIGCONT);
		return true;
	}
	end_all(k, c.request.grace_ns);
	return supervisor_send(k->socket, &(struct supervisor_reply){ .kind = REPLY_ALL_ENDED },
			       sizeof(struct supervisor_reply));
}

/* Signals for the process group must not end the supervisor, nor be ignored by its commands. */
static int arrange_signals(void)
{
	sigset_t set;

	sigfillset(&set);
	sigprocmask(SIG_SETMASK, &set, NULL);
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP },
		  NULL);
	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

_Noreturn void supervisor_run(int socket, enum launcher_kind kind, struct supervisor_shared *shared)
{
	struct supervisor k = { socket, arrange_signals(), kind, shared, 0 };
	struct pollfd fds[] = { { k.child_signals, POLLIN, 0 }, { socket, POLLIN, 0 } };

	prctl(PR_SET_NAME, SUPERVISOR_NAME);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	/* So that it is there to clean up even after SIGKILL to the recorder's whole group. */
	if (kind == LAUNCHER_ISOLATED)
		setpgid(0, 0);
	while (k.child_signals >= 0) {
		if (poll(fds, COUNT_OF(fds), -1) < 0)
			continue;
		if (fds[0].revents)
			reap(&k);
		if (fds[1].revents && !obey(&k))
			break;
	}
	if (kind != LAUNCHER_LOOSE)
		end_all(&k, LAST_GRACE_NS);
	_exit(0);
}
