#include "common/cli/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"

#define GRACE_NS (3 * NS_PER_S)
/* timeout(1) signals the child and then its group, which is not a second Ctrl-C. */
#define SAME_INTERRUPT_NS (100 * NS_PER_MS)

static _Atomic int64_t interrupted_ns, deadline_ns;

static void on_interrupt(int number, siginfo_t *info, void *context)
{
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	(void)context;
	if (!interrupted_ns) {
		interrupted_ns = now_ns;
		deadline_ns = info->si_code == SI_KERNEL ? 0 : now_ns + GRACE_NS;
	} else if (now_ns - interrupted_ns > SAME_INTERRUPT_NS) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

void interrupt_catch(void)
{
	struct sigaction action = { .sa_sigaction = on_interrupt, .sa_flags = SA_SIGINFO }, before;

	if (sigaction(SIGINT, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
		sigaction(SIGINT, &action, NULL);
}

bool interrupt_was_seen(void)
{
	return interrupted_ns;
}

void interrupt_outlive(int fd)
{
	struct stat st;

	if (fstat(fd, &st) == 0 && (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode)))
		interrupt_catch();
}

ssize_t interrupt_read(int fd, void *data, size_t size)
{
	for (int must_wait = 0;; must_wait = 1) {
		int64_t left_ns =
			deadline_ns ? deadline_ns - clock_ns(CLOCK_MONOTONIC) : -NS_PER_MS;

		if (deadline_ns && left_ns <= 0)
			return 0;
		if ((must_wait || deadline_ns) &&
		    poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1,
			 (int)(left_ns / NS_PER_MS)) <= 0)
			continue;

		ssize_t got = read(fd, data, size);
		if (got >= 0 || (errno != EINTR && errno != EAGAIN))
			return got;
	}
}
