/*
 * A stand-in libcupti. With OLD_CUPTI it is version 12.1, which cannot enable single calls.
 * STANDIN_REFUSE=FUNCTION=RESULT makes a function fail. It aborts where the real one would hang or
 * give wrong times.
 */
#include "tests/cuda/cupti_standin.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"

#define MAX_BUFFERS 64
#define CUPTI_BAD_PARAMETER 1

CUPTI_NEEDED_FUNCTIONS(DECLARE_FUNCTION)
CUPTI_OPTIONAL_FUNCTIONS(DECLARE_FUNCTION)

struct queue {
	size_t count;
	struct buffer {
		uint8_t *data;
		size_t size, used;
	} buffers[MAX_BUFFERS];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct queue queues[STANDIN_QUEUES];
static cupti_request_fn *request;
static cupti_complete_fn *complete;
static uint64_t (*_Atomic timestamp)(void);
static uint32_t enabled_kinds;
static bool has_system_threads;
static pid_t owner;
static atomic_size_t dropped;
static _Atomic int64_t callback_ns;

static int result_of(const char *function)
{
	const char *refusal = getenv("STANDIN_REFUSE");
	size_t size = strlen(function);

	if (!refusal || strncmp(refusal, function, size) != 0 || refusal[size] != '=')
		return CUPTI_OK;
	return (int)strtol(refusal + size + 1, NULL, 10);
}

static size_t size_of(uint32_t kind)
{
	if (kind == CUPTI_DRIVER_CALL || kind == CUPTI_RUNTIME_CALL)
		return 40;
	return kind == CUPTI_KERNEL || kind == CUPTI_DEVICE ? sizeof(union record) : 88;
}

static void complete_all(struct queue *queue)
{
	int64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	for (struct buffer *b = queue->buffers; b < queue->buffers + queue->count; b++)
		complete(NULL, 0, b->data, b->size, b->used);
	queue->count = 0;
	callback_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
}

static struct buffer *buffer_with_room(struct queue *queue, size_t size)
{
	struct buffer *last = queue->buffers + (queue->count ? queue->count - 1 : 0);
	size_t max_records;

	if (queue->count && last->used + size <= last->size)
		return last;
	if (queue == queues)
		complete_all(queue);
	if (queue->count == MAX_BUFFERS)
		abort();
	last = &queue->buffers[queue->count++];
	last->used = 0;
	request(&last->data, &last->size, &max_records);
	return last;
}

static void add(unsigned queue, const union record *record)
{
	size_t size = size_of(record->kind);

	if (!(enabled_kinds >> record->kind & 1))
		return;
	pthread_mutex_lock(&lock);

	struct buffer *buffer = buffer_with_room(&queues[queue], size);
	memcpy(buffer->data + buffer->used, record, size);
	buffer->used += size;
	pthread_mutex_unlock(&lock);
}

static void hand_over(unsigned queue)
{
	pthread_mutex_lock(&lock);
	complete_all(&queues[queue]);
	pthread_mutex_unlock(&lock);
}

static void drop(size_t count)
{
	dropped += count;
}

static void request_for_other(uint8_t **buffer, size_t *size, size_t *max_records)
{
	static uint64_t only[4096];

	*buffer = (uint8_t *)only;
	*size = sizeof(only);
	*max_records = 0;
}

static void complete_for_other(void *context, uint32_t stream, uint8_t *buffer, size_t size,
			       size_t used)
{
}

static uint64_t wall_clock(void)
{
	return (uint64_t)clock_ns(CLOCK_REALTIME);
}

static void take_over(bool with_clock)
{
	cuptiActivityRegisterCallbacks(request_for_other, complete_for_other);
	if (with_clock)
		timestamp = wall_clock;
}

static int64_t tell_callback_ns(void)
{
	return callback_ns;
}

const struct cupti_standin cupti_standin = { add, hand_over, drop, take_over, tell_callback_ns };

int cuptiGetVersion(uint32_t *version)
{
#ifdef OLD_CUPTI
	*version = 18;
#else
	*version = 130001;
#endif
	return CUPTI_OK;
}

int cuptiSetThreadIdType(int type)
{
	has_system_threads = type == CUPTI_SYSTEM_THREAD_IDS;
	return result_of(__func__);
}

int cuptiActivityRegisterTimestampCallback(uint64_t (*now)(void))
{
	timestamp = now;
	return CUPTI_OK;
}

int cuptiGetTimestamp(uint64_t *now)
{
	*now = timestamp();
	return CUPTI_OK;
}

int cuptiActivityRegisterCallbacks(cupti_request_fn *new_request, cupti_complete_fn *new_complete)
{
	pthread_mutex_lock(&lock);
	request = new_request;
	complete = new_complete;
	pthread_mutex_unlock(&lock);
	return result_of(__func__);
}

int cuptiActivityEnable(int kind)
{
	if (!timestamp || !has_system_threads || !request)
		abort();
	owner = getpid();
	enabled_kinds |= (uint32_t)(result_of(__func__) == CUPTI_OK) << kind;
	return result_of(__func__);
}

int cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, void **record)
{
	uint8_t *next = *record ? (uint8_t *)*record + size_of(*(uint32_t *)*record) : buffer;

	if (next >= buffer + used)
		return CUPTI_NO_MORE_RECORDS;
	*record = next;
	return CUPTI_OK;
}

int cuptiActivityGetNumDroppedRecords(void *context, uint32_t stream, size_t *count)
{
	*count = atomic_exchange(&dropped, 0);
	return CUPTI_OK;
}

int cuptiActivityFlushAll(uint32_t flags)
{
	if (getpid() != owner)
		abort();
	for (unsigned i = 0; i < (flags == CUPTI_FLUSH_FORCED ? STANDIN_QUEUES : 1); i++)
		hand_over(i);
	return CUPTI_OK;
}

int cuptiSubscribe(void **subscriber, cupti_callback_fn *callback, void *data)
{
	return result_of(__func__);
}

int cuptiUnsubscribe(void *subscriber)
{
	return CUPTI_OK;
}

int cuptiGetCallbackName(int domain, uint32_t function, const char **name)
{
	*name = function == STANDIN_CU_LAUNCH_KERNEL ? "cuLaunchKernel" : "cuInit";
	return function == STANDIN_CU_LAUNCH_KERNEL || function == STANDIN_CU_INIT
		       ? CUPTI_OK
		       : CUPTI_BAD_PARAMETER;
}

#ifndef OLD_CUPTI
int cuptiActivityEnableDriverApi(uint32_t function, uint8_t enable)
{
	if (function != STANDIN_CU_LAUNCH_KERNEL)
		abort();
	return cuptiActivityEnable(CUPTI_DRIVER_CALL);
}

int cuptiActivityEnableRuntimeApi(uint32_t function, uint8_t enable)
{
	return cuptiActivityEnable(CUPTI_RUNTIME_CALL);
}
#endif
