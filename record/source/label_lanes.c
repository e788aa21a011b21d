#include "record/source/label_lanes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/alloc.h"

/* A sender that holds its lane for longer was stopped, and no longer holds the watermark back. */
#define LONGEST_HOLD_NS (5 * NS_PER_S)
/* We cannot ask whether a thread of another PID namespace lives, so after this it is dead. */
#define FOREIGN_HOLD_NS (600 * NS_PER_S)

/* The recorder's own record of a lane, since a program can write anything to the shared one. */
struct cursor {
	struct lane *lane;
	const char *bytes;
	uint32_t owner, written, taken; /* as of the last drain */
	int64_t changed_ns;		/* the drain that first saw that owner and count */
	int64_t settled_ns;		/* nothing earlier will be written to it */
	int64_t next_ns;		/* of the message at `taken` */
};

struct label_lanes {
	const struct inbox_handlers *handlers;
	struct label_memory *memory;
	struct cursor cursors[LABEL_LANES];
	uint64_t message[LANE_MAX_MESSAGE / sizeof(uint64_t)];
};

struct label_lanes *label_lanes_open(const struct inbox_handlers *handlers, uint64_t id, int fd)
{
	AUTO_FREE char *name = xasprintf(LABEL_NAME_FORMAT, id);
	int new_fd;
	struct label_memory *memory = label_memory_new(name, sizeof(*memory), &new_fd);

	if (!memory)
		return NULL;
	memory->time_namespace = label_namespace("time");
	memory->pid_namespace = label_namespace("pid");
	memory->has_events = handlers->has_events;
	memory->recorder_reads = handlers->reads_at_labels;
	dup3(new_fd, fd, O_CLOEXEC);
	close(new_fd);

	struct label_lanes *lanes = xcalloc(1, sizeof(*lanes));
	lanes->handlers = handlers;
	lanes->memory = memory;
	for (int i = 0; i < LABEL_LANES; i++)
		lanes->cursors[i] =
			(struct cursor){ .lane = &memory->lanes[i], .bytes = memory->bytes[i] };
	return lanes;
}

static void wake_waiters(struct label_memory *memory)
{
	memory->progress++;
	if (atomic_exchange(&memory->has_waiters, false))
		syscall(SYS_futex, &memory->progress, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void label_lanes_close(struct label_lanes *lanes)
{
	if (!lanes)
		return;
	lanes->memory->run_is_over = true;
	wake_waiters(lanes->memory);
	munmap(lanes->memory, sizeof(*lanes->memory));
	free(lanes);
}

bool label_lanes_are_used(const struct label_lanes *lanes)
{
	return lanes->memory->has_senders;
}

static bool owner_is_dead(const struct cursor *c, int64_t now_ns)
{
	if (c->owner > INT_MAX)
		return now_ns - c->changed_ns > FOREIGN_HOLD_NS;
	return kill((pid_t)c->owner, 0) < 0 && errno == ESRCH;
}

/* The owner is read first: if there is none, whatever is written after that has a later stamp. */
static void look_at_lane(struct cursor *c, int64_t now_ns)
{
	uint32_t owner = c->lane->owner, written = c->lane->written;

	if (owner != c->owner || written != c->written)
		c->changed_ns = now_ns;
	else if (owner && owner_is_dead(c, now_ns))
		atomic_compare_exchange_strong(&c->lane->owner, &(uint32_t){ owner }, 0);
	c->owner = owner;
	c->written = written;
	if (!owner || now_ns - c->changed_ns > LONGEST_HOLD_NS)
		c->settled_ns = now_ns;
}

static const struct message_head *next_head(const struct cursor *c)
{
	return (const struct message_head *)(c->bytes + (c->taken % LANE_BYTES & ~7u));
}

/*
 * Whether the lane has a message to take now. Those from now_ns on wait for the next drain, since
 * an earlier one of the same thread may have gone into a lane that we had already looked at. A
 * stamp far in the future is from another clock, and would block the lane.
 */
static bool has_message(struct cursor *c, int64_t now_ns, int64_t future_ns)
{
	if (c->taken == c->written)
		return false;
	c->next_ns = next_head(c)->time_ns;
	c->settled_ns = max_ns(c->settled_ns, min_ns(c->next_ns, now_ns));
	return c->next_ns < now_ns || c->next_ns > future_ns;
}

/* The message is checked in a copy, which no program can change. */
static void take_message(struct label_lanes *lanes, struct cursor *c)
{
	uint32_t size = next_head(c)->size, backlog = c->written - c->taken;

	if (!size || size > LANE_MAX_MESSAGE || size > backlog || backlog > LANE_BYTES) {
		size = 1; /* which the parser reports */
		c->taken = c->written;
	} else {
		memcpy(lanes->message, next_head(c), size);
		c->taken += size;
	}
	atomic_store_explicit(&c->lane->taken, c->taken, memory_order_release);
	label_messages_parse(lanes->handlers, LABEL_PROTOCOL, lanes->message, size);
}

/* Adds to a queue that has the earliest message last. */
static void enqueue(struct cursor **queue, size_t *count, struct cursor *c)
{
	size_t at = (*count)++;

	for (; at && queue[at - 1]->next_ns < c->next_ns; at--)
		queue[at] = queue[at - 1];
	queue[at] = c;
}

/* Returns whether there were any. */
static bool take_messages(struct label_lanes *lanes, int64_t now_ns)
{
	int64_t future_ns = clock_ns(CLOCK_MONOTONIC) + NS_PER_MS;
	struct cursor *queue[LABEL_LANES];
	size_t count = 0;

	for (int i = 0; i < LABEL_LANES; i++)
		if (has_message(&lanes->cursors[i], now_ns, future_ns))
			enqueue(queue, &count, &lanes->cursors[i]);
	if (!count)
		return false;
	while (count) {
		struct cursor *c = queue[--count];

		take_message(lanes, c);
		if (has_message(c, now_ns, future_ns))
			enqueue(queue, &count, c);
	}
	return true;
}

void label_lanes_drain(struct label_lanes *lanes, int64_t now_ns, struct inbox_news *news)
{
	struct label_memory *memory = lanes->memory;

	if (!memory->has_senders)
		return;
	/* This order ensures that a label lost from here on is reported by the next drain. */
	memory->stalled = false;
	inbox_news_add_loss(news, atomic_exchange(&memory->losses.first_label_ns, 0));
	for (int i = 0; i < LOSS_KINDS; i++)
		news->lost[i] += atomic_exchange(&memory->losses.counts[i], 0);

	for (int i = 0; i < LABEL_LANES; i++)
		look_at_lane(&lanes->cursors[i], now_ns);
	if (take_messages(lanes, now_ns))
		wake_waiters(memory);
	for (int i = 0; i < LABEL_LANES; i++)
		news->complete_ns = min_ns(news->complete_ns, lanes->cursors[i].settled_ns);
	news->asks_for_read |= atomic_exchange(&memory->read_is_asked, false);
	news->trouble |= atomic_exchange(&memory->trouble, 0);
}
