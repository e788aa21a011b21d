#include "record/inject/nvtx_ranges.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/label/client.h"

/* A range's label, which is sent at its beginning and again at its end. */
struct range_label {
	struct message_head head;
	char texts[MESSAGE_TEXT_ROOM];
};

/* The label's memory is used again by the next range in that place. */
struct pushed_range {
	const char *domain;
	struct range_label *label;
	int depth;
};

struct range_stack {
	size_t count;
	struct pushed_range ranges[NVTX_MAX_DEPTH];
};

struct started_range {
	uint64_t id; /* 0 if the place is free */
	struct range_label *label;
};

static pthread_key_t stack_key;

/* A range's id, modulo the size of the table, is its place there. */
static struct {
	pthread_mutex_t lock;
	uint64_t last_id;
	size_t count;
	struct started_range ranges[NVTX_MAX_STARTED];
} started;

/* The name is "DOMAIN:TEXT", or the text alone. */
static void set_name(struct range_label *label, const char *domain, const char *text)
{
	/* It is longer than a label's limit, so that a name that is cut is seen to be. */
	char joined[LABEL_MAX_TEXT + 1];

	if (domain) {
		char *end = mempcpy(joined, domain, strnlen(domain, LABEL_MAX_TEXT - 1));

		*end++ = ':';
		end = mempcpy(end, text, strnlen(text, LABEL_MAX_TEXT - (size_t)(end - joined)));
		*end = '\0';
	}
	label->head = (struct message_head){ 0 };
	message_set_texts(&label->head, domain ? joined : text, "");
}

static void send_label(struct range_label *label, enum message_kind kind)
{
	label->head.kind = kind;
	label_send_ready(&label->head);
}

/* Returns false if there is no memory. */
static bool begin_range(struct range_label **label, const char *domain, const char *text)
{
	if (!*label && !(*label = malloc(sizeof(**label))))
		return false;
	set_name(*label, domain, text);
	send_label(*label, MESSAGE_BEGIN);
	return true;
}

static struct range_stack *own_stack(void)
{
	struct range_stack *stack = pthread_getspecific(stack_key);

	if (!stack && (stack = calloc(1, sizeof(*stack))))
		pthread_setspecific(stack_key, stack);
	return stack;
}

static struct pushed_range *innermost(struct range_stack *stack, const char *domain)
{
	for (size_t i = stack->count; i--;)
		if (stack->ranges[i].domain == domain)
			return &stack->ranges[i];
	return NULL;
}

/* Returns its depth. */
static int end_pushed(struct range_stack *stack, struct pushed_range *range)
{
	struct pushed_range ended = *range, *last = &stack->ranges[--stack->count];

	send_label(ended.label, MESSAGE_END);
	if (range != last) {
		memmove(range, range + 1, (size_t)(last - range) * sizeof(*range));
		*last = ended;
	}
	return ended.depth;
}

int range_push(const char *domain, const char *text)
{
	struct range_stack *stack = own_stack();

	if (!stack)
		return -1;
	if (stack->count == NVTX_MAX_DEPTH)
		end_pushed(stack, stack->ranges);

	const struct pushed_range *outer = innermost(stack, domain);
	struct pushed_range *range = &stack->ranges[stack->count];
	if (!begin_range(&range->label, domain, text))
		return -1;
	range->domain = domain;
	range->depth = outer ? outer->depth + 1 : 0;
	stack->count++;
	return range->depth;
}

int range_pop(const char *domain)
{
	struct range_stack *stack = pthread_getspecific(stack_key);
	struct pushed_range *range = stack ? innermost(stack, domain) : NULL;

	return range ? end_pushed(stack, range) : -1;
}

static void end_all_pushed(struct range_stack *stack)
{
	while (stack && stack->count)
		end_pushed(stack, &stack->ranges[stack->count - 1]);
}

static void end_thread(void *own)
{
	struct range_stack *stack = own;

	end_all_pushed(stack);
	for (size_t i = 0; i < NVTX_MAX_DEPTH && stack->ranges[i].label; i++)
		free(stack->ranges[i].label);
	free(stack);
}

/* The end goes on the track of the start, so that it closes that range and no other of its name. */
static void end_started(struct started_range *range)
{
	send_label(range->label, MESSAGE_END);
	free(range->label);
	range->label = NULL;
	range->id = 0;
	started.count--;
}

uint64_t range_start(const char *domain, const char *text)
{
	struct started_range *range;

	pthread_mutex_lock(&started.lock);
	do
		range = &started.ranges[++started.last_id % NVTX_MAX_STARTED];
	while (range->id && started.count < NVTX_MAX_STARTED);
	if (range->id)
		end_started(range);

	uint64_t id = started.last_id;
	if (begin_range(&range->label, domain, text)) {
		range->id = id;
		started.count++;
	}
	pthread_mutex_unlock(&started.lock);
	return id;
}

void range_end(uint64_t id)
{
	struct started_range *range = &started.ranges[id % NVTX_MAX_STARTED];

	pthread_mutex_lock(&started.lock);
	if (id && range->id == id)
		end_started(range);
	pthread_mutex_unlock(&started.lock);
}

void range_mark(const char *domain, const char *text)
{
	struct range_label label;

	set_name(&label, domain, text);
	send_label(&label, MESSAGE_MARK);
}

/* It does not wait for the lock, since a signal handler may have called exit() under it. */
static void end_process(void)
{
	end_all_pushed(pthread_getspecific(stack_key));
	if (pthread_mutex_trylock(&started.lock) != 0)
		return;
	for (size_t i = 0; i < NVTX_MAX_STARTED && started.count; i++)
		if (started.ranges[i].id)
			end_started(&started.ranges[i]);
	pthread_mutex_unlock(&started.lock);
}

/* The ranges that are open at a fork are the parent's to end. If another thread held the lock, the
 * count may be wrong. */
static void forget_parent(void)
{
	struct range_stack *stack = pthread_getspecific(stack_key);
	bool was_locked = pthread_mutex_trylock(&started.lock) != 0;

	if (stack)
		stack->count = 0;
	if (was_locked || started.count)
		memset(started.ranges, 0, sizeof(started.ranges));
	started.count = 0;
	pthread_mutex_init(&started.lock, NULL);
}

static void prepare(void)
{
	pthread_mutex_init(&started.lock, NULL);
	pthread_key_create(&stack_key, end_thread);
	pthread_atfork(NULL, NULL, forget_parent);
	atexit(end_process);
}

void ranges_prepare(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, prepare);
}
