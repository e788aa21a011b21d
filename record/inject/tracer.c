/*
 * Traces the launches of a CUDA process with CUPTI's activity API. The program comes first: there
 * is no signal handler, no device sync, no lock held across a call to CUPTI or CUDA, and no such
 * call in a forked child, where it would hang. cuptiFinalize() is never called, since it races with
 * the program's threads.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/label/client.h"
#include "record/inject/buffers.h"
#include "record/inject/cupti_load.h"
#include "record/inject/outbox.h"

#define RECORDS_AT_ONCE 512
/* The timer looks this often for the end of cuInit(), until it has asked the driver for devices. */
#define DEVICE_POLL_MS 10
#define EXIT_PATIENCE_MS 2000 /* for a flush of the timer's to end */

static struct cupti cupti;
static pid_t traced_process;
static int64_t clock_offset_ns;
static bool clock_tells_owner;
static atomic_bool has_told_devices, timer_is_busy, is_ending, is_displaced;

static int64_t now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC) + clock_offset_ns;
}

static uint64_t cupti_clock(void)
{
	return (uint64_t)now_ns();
}

static void sleep_ms(int ms)
{
	struct timespec pause = timespec_from_ns(ms * NS_PER_MS);

	nanosleep(&pause, NULL);
}

/* `flush_ns` is when a flush that has just ended began, or 0. */
static void report(enum tracer_state state, int64_t flush_ns, const char *text)
{
	struct buffer_counts buffers = buffers_count();

	outbox_send_status(state,
			   &(struct status_item){ .settled_ns = min_ns(flush_ns, buffers.oldest_ns),
						  .buffers_given = buffers.given,
						  .buffers_returned = buffers.returned,
						  .has_told_devices = has_told_devices },
			   text);
}

/* A buffer is refused only for want of memory, since that can crash CUPTI before 12.9. */
static void give_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
	*buffer = NULL;
	*size = *max_records = 0;
	if (getpid() != traced_process)
		return;
	*buffer = buffer_give(now_ns(), size);
	/* So the recorder knows that there is something to lose if the process dies now. */
	if (!outbox_has_launches())
		report(TRACER_RUNNING, 0, "");
}

/* Returns whether any were. */
static bool count_dropped(void *context, uint32_t stream)
{
	size_t dropped = 0;

	cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
	outbox_count_loss(TRACER_DROPPED, dropped);
	return dropped;
}

static void take_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
	void *records[RECORDS_AT_ONCE], *record = NULL;
	int result = used ? CUPTI_OK : CUPTI_NO_MORE_RECORDS;

	(void)size;
	if (getpid() != traced_process || !buffer_is_ours(buffer))
		return;
	while (result == CUPTI_OK) {
		size_t count = 0;

		while (count < RECORDS_AT_ONCE && (result = cupti.cuptiActivityGetNextRecord(
							   buffer, used, &record)) == CUPTI_OK)
			records[count++] = record;
		outbox_send_records(records, count, is_ending);
	}
	buffer_return(buffer);
	/* A broken record hides the rest of its buffer, so at least one is lost. */
	if (result != CUPTI_NO_MORE_RECORDS)
		outbox_count_loss(TRACER_DROPPED, 1);
	if (count_dropped(context, stream) || result != CUPTI_NO_MORE_RECORDS)
		report(TRACER_RUNNING, 0, "");
}

/* CUPTI's records of devices have no address, and the driver answers only once cuInit() is over.
 * The first cuDeviceGetUuid() gives a MIG instance the UUID of its GPU. Returns whether it is done.
 */
static bool tell_devices(void)
{
	int count = 0, device;

	if (!cupti.has_driver)
		return buffers_count().returned;
	if (cupti.cuDeviceGetCount(&count) != 0)
		return false;
	for (int number = 0; number < count; number++) {
		struct device_item item = { .head = { ITEM_DEVICE, sizeof(item),
						      (uint32_t)number } };

		if (cupti.cuDeviceGet(&device, number) != 0)
			return false;
		cupti.cuDeviceGetUuid(item.uuid, device);
		cupti.cuDeviceGetPCIBusId(item.address, sizeof(item.address), device);
		if (!outbox_send_device(&item))
			return false;
	}
	return true;
}

static bool clock_is_ours(void)
{
	int64_t before_ns = now_ns();
	uint64_t stamp = 0;

	return cupti.cuptiGetTimestamp && cupti.cuptiGetTimestamp(&stamp) == CUPTI_OK &&
	       (int64_t)stamp > before_ns - NS_PER_S && (int64_t)stamp < now_ns() + NS_PER_S;
}

/* CUPTI has one clock and one pair of callbacks, and does not tell when a profiler replaces them.
 * PyTorch's replaces both, and from then on a flush of ours would disturb it. */
static bool still_owns_cupti(void)
{
	if (clock_tells_owner && !is_displaced && !clock_is_ours())
		is_displaced = true;
	return !is_displaced;
}

static void flush_on_timer(void)
{
	int64_t flush_ns = now_ns();

	if (still_owns_cupti())
		cupti.cuptiActivityFlushAll(0);
	report(is_displaced ? TRACER_DISPLACED : TRACER_RUNNING, is_displaced ? 0 : flush_ns, "");
}

/* CUPTI's own timer returns only full buffers. */
static void *run_timer(void *unused)
{
	int64_t due_ns = now_ns() + TRACER_FLUSH_MS * NS_PER_MS;

	for (int turns = 0; !is_ending && !is_displaced && !label_client_is_off; turns++) {
		bool polls = cupti.has_driver && !has_told_devices && turns < 1000;

		sleep_ms(polls ? DEVICE_POLL_MS : TRACER_FLUSH_MS);
		timer_is_busy = true;
		if (!is_ending && !has_told_devices)
			has_told_devices = tell_devices();
		if (!is_ending && (!polls || now_ns() >= due_ns)) {
			flush_on_timer();
			due_ns = now_ns() + TRACER_FLUSH_MS * NS_PER_MS;
		}
		timer_is_busy = false;
	}
	return unused;
}

/* The timer is not joined, since it may be asleep, and joins have hung other tracers' exits. */
static void finish(void)
{
	if (getpid() != traced_process)
		return;
	is_ending = true;
	for (int ms = 0; timer_is_busy && ms < EXIT_PATIENCE_MS; ms++)
		sleep_ms(1);
	if (label_client_is_off)
		return;
	if (!has_told_devices)
		tell_devices();

	int64_t flush_ns = now_ns();
	if (still_owns_cupti()) {
		/* Without a last flush that worked, the recorder must not be told that all is in.
		 */
		if (cupti.cuptiActivityFlushAll(CUPTI_FLUSH_FORCED) != CUPTI_OK &&
		    buffers_count().oldest_ns < flush_ns)
			return;
		count_dropped(NULL, 0);
	}
	/* A forced flush returns every buffer, so one that is still out went to another profiler.
	 */
	bool is_whole = !is_displaced && buffers_count().oldest_ns >= flush_ns;
	report(is_whole ? TRACER_ENDED : TRACER_DISPLACED, 0, "");
}

static bool accepted(int result, const char *call)
{
	const char *meaning = NULL;
	char text[256];

	if (result == CUPTI_OK)
		return true;
	if (result != CUPTI_HAS_SUBSCRIBER && cupti.cuptiGetResultString)
		cupti.cuptiGetResultString(result, &meaning);
	snprintf(text, sizeof(text), "%s gave error %d%s%s", call, result, meaning ? ", " : "",
		 meaning ?: "");
	outbox_send_status(TRACER_REFUSED, &(struct status_item){ .code = (uint32_t)result }, text);
	return false;
}

#define ACCEPTS(function, ...) accepted(cupti.function(__VA_ARGS__), #function)

static void ignore_callback(void *data, int domain, uint32_t function, const void *details)
{
	(void)data;
	(void)domain;
	(void)function;
	(void)details;
}

/* Subscribing shows whether another profiler was here first. We need no subscription, and keeping
 * it would shut out one that the program starts later. */
static bool cupti_is_free(void)
{
	void *subscriber = NULL;

	if (!cupti.cuptiSubscribe || !cupti.cuptiUnsubscribe)
		return true;

	int result = cupti.cuptiSubscribe(&subscriber, ignore_callback, NULL);
	if (result == CUPTI_OK)
		cupti.cuptiUnsubscribe(subscriber);
	return result != CUPTI_HAS_SUBSCRIBER || accepted(result, "cuptiSubscribe");
}

static bool can_launch(const char *function)
{
	return strstr(function, "Launch") || strstr(function, "Memcpy") ||
	       strstr(function, "Memset");
}

/* Each traced call costs the program time, so all are traced only where CUPTI cannot pick. */
static bool enable_calls(int domain, enum cupti_kind kind, int (*enable_one)(uint32_t, uint8_t))
{
	int enabled = 0;

	for (uint32_t id = 1;
	     enable_one && cupti.cuptiGetCallbackName && id < CUPTI_MAX_FUNCTION_ID; id++) {
		const char *name = NULL;

		if (cupti.cuptiGetCallbackName(domain, id, &name) == CUPTI_OK && name &&
		    can_launch(name))
			enabled += enable_one(id, 1) == CUPTI_OK;
	}
	return enabled || ACCEPTS(cuptiActivityEnable, kind);
}

/* The kind of thread id and the clock must be set before anything is enabled. */
static bool start_cupti(void)
{
	if (!cupti_is_free() || !ACCEPTS(cuptiSetThreadIdType, CUPTI_SYSTEM_THREAD_IDS) ||
	    !ACCEPTS(cuptiActivityRegisterTimestampCallback, cupti_clock) ||
	    !ACCEPTS(cuptiActivityRegisterCallbacks, give_buffer, take_buffer))
		return false;
	/* Launches can do without the devices, and without the copies between them. */
	cupti.cuptiActivityEnable(CUPTI_DEVICE);
	if (!ACCEPTS(cuptiActivityEnable, CUPTI_KERNEL) ||
	    !ACCEPTS(cuptiActivityEnable, CUPTI_COPY) || !ACCEPTS(cuptiActivityEnable, CUPTI_FILL))
		return false;
	cupti.cuptiActivityEnable(CUPTI_PEER_COPY);
	return enable_calls(CUPTI_DOMAIN_RUNTIME, CUPTI_RUNTIME_CALL,
			    cupti.cuptiActivityEnableRuntimeApi) &&
	       enable_calls(CUPTI_DOMAIN_DRIVER, CUPTI_DRIVER_CALL,
			    cupti.cuptiActivityEnableDriverApi);
}

/* The timer blocks every signal, so that the program's own threads get them all. */
static void start_timer(void)
{
	sigset_t all, programs;
	pthread_t timer;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &programs);
	if (pthread_create(&timer, NULL, run_timer, NULL) == 0) {
		pthread_setname_np(timer, "gpurec-flush");
		pthread_detach(timer);
	}
	pthread_sigmask(SIG_SETMASK, &programs, NULL);
}

static void start(void)
{
	traced_process = getpid();
	report(TRACER_STARTING, 0, program_invocation_short_name);
	if (label_client_is_off)
		return;
	clock_offset_ns = label_clock_offset_ns();
	if (!cupti_load(&cupti)) {
		report(TRACER_NO_CUPTI, 0, cupti.about);
		return;
	}
	report(TRACER_RUNNING, 0, cupti.about);
	if (!start_cupti())
		return;
	clock_tells_owner = clock_is_ours();
	start_timer();
	atexit(finish);
}

/* It always succeeds, since the program must run whether or not it can be traced. */
int InitializeInjection(void)
{
	static atomic_flag has_run = ATOMIC_FLAG_INIT;
	int programs_errno = errno;

	if (!atomic_flag_test_and_set(&has_run))
		start();
	errno = programs_errno;
	return 1;
}
