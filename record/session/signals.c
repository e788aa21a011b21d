#include "record/session/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "common/cli/cli.h"
#include "record/source/core/thread.h"

#define WATCH_STEP_MS 100

static struct {
	int fd;
	_Atomic unsigned taken;
	_Atomic int64_t patience_ns;
	struct launcher *_Atomic launcher;
} watch = { .patience_ns = NS_PER_S };

/* Otherwise a descriptor of ours could pass for a closed standard one. */
static void fill_standard_fds(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY);
}

int signals_catch(struct error *err)
{
	struct sigaction hangup;
	sigset_t stopping;

	fill_standard_fds();
	sigemptyset(&stopping);
	sigaddset(&stopping, SIGINT);
	sigaddset(&stopping, SIGTERM);
	/* Under nohup it stays ignored. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
		sigaddset(&stopping, SIGHUP);

	sigset_t blocked = stopping;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, NULL);

	int fd = signalfd(-1, &stopping, SFD_NONBLOCK | SFD_CLOEXEC);
	return fd < 0 ? error_errno(err, "cannot watch for signals") : fd;
}

struct caught_signal signals_take(int fd)
{
	struct signalfd_siginfo info;

	if (read(fd, &info, sizeof(info)) != sizeof(info))
		return (struct caught_signal){ 0 };
	watch.taken++;
	return (struct caught_signal){ (int)info.ssi_signo,
				       info.ssi_signo == SIGINT && info.ssi_code == SI_KERNEL };
}

static bool is_ready(int fd, short events, int most_ms)
{
	return poll(&(struct pollfd){ fd, events, 0 }, 1, most_ms) > 0;
}

/* It counts its waits and not the clock, so that a stop of the process uses up only one. */
static bool is_signal_ignored(void)
{
	unsigned taken = watch.taken;

	if (!is_ready(watch.fd, POLLIN, -1))
		return false;
	for (int64_t waited_ms = 0; waited_ms * NS_PER_MS < watch.patience_ns;
	     waited_ms += WATCH_STEP_MS) {
		poll(NULL, 0, WATCH_STEP_MS);
		if (watch.taken != taken)
			return false;
	}
	return true;
}

static void *end_if_blocked(void *unused)
{
	struct caught_signal signal = { 0 };

	(void)unused;
	while (!signal.number)
		if (is_signal_ignored())
			signal = signals_take(watch.fd);

	struct launcher *launcher = watch.launcher;
	if (launcher && !signal.from_terminal)
		launcher_signal(launcher, signal.number);
	/* Standard error may be the very pipe that blocks. */
	if (is_ready(STDERR_FILENO, POLLOUT, 0))
		cli_say("ended by a signal while it waited for a driver, a file or a pipe");
	signals_die_by(signal.number);
	_exit(128 + signal.number);
}

void signals_watch(int fd)
{
	pthread_t thread;

	watch.fd = fd;
	if (!thread_start(&thread, end_if_blocked, NULL))
		pthread_detach(thread);
}

void signals_set_patience(int64_t patience_ns, struct launcher *launcher)
{
	watch.patience_ns = patience_ns;
	watch.launcher = launcher;
}

void signals_die_by(int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
}
