#include "record/source/core/deadline.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"

#define SIGNAL_CHECK_NS (50 * NS_PER_MS)

struct attempt {
	void (*call)(void *data);
	void *data;
	atomic_bool has_one_user; /* the second of the two threads to let go frees it */
};

static void attempt_free(struct attempt *a)
{
	free(a->data);
	free(a);
}

static void let_go(struct attempt *a)
{
	if (atomic_exchange(&a->has_one_user, true))
		attempt_free(a);
}

static void *run(void *attempt)
{
	struct attempt *a = attempt;

	a->call(a->data);
	let_go(a);
	return NULL;
}

/* The recorder blocks these signals, and takes them later. */
static bool is_asked_to_stop(void)
{
	sigset_t pending;

	return !sigpending(&pending) &&
	       (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
		sigismember(&pending, SIGHUP));
}

/* It counts its waits and not the clock, so that a stop of the process uses up only one. */
static bool join_within(pthread_t thread, int64_t most_ns)
{
	for (int64_t waited_ns = 0; waited_ns < most_ns; waited_ns += SIGNAL_CHECK_NS) {
		struct timespec until =
			timespec_from_ns(clock_ns(CLOCK_REALTIME) + SIGNAL_CHECK_NS);

		if (!pthread_timedjoin_np(thread, NULL, &until))
			return true;
		if (is_asked_to_stop())
			break;
	}
	pthread_detach(thread);
	return false;
}

bool call_with_deadline(void (*call)(void *data), void *data, size_t size, int64_t most_ns)
{
	struct attempt *a = xcalloc(1, sizeof(*a));
	pthread_t thread;

	a->call = call;
	a->data = xmemdup(data, size);
	if (pthread_create(&thread, NULL, run, a)) {
		call(a->data);
	} else if (!join_within(thread, most_ns)) {
		let_go(a);
		return false;
	}
	memcpy(data, a->data, size);
	attempt_free(a);
	return true;
}
