/* What the recorder gets from its programs, by whichever way it came. */
#pragma once

#include "common/label/protocol.h"

struct inbox_handlers {
	void *context;
	/* The words, if it has any, follow the head. */
	void (*take)(void *context, const struct message_head *head, const char *name,
		     const char *text);
	/* The perf events that a new process is to read at its labels. */
	const struct perf_group *(*share)(void *context, size_t *group_count);
	void (*warn)(void *context, const char *text);
	bool has_events;      /* to share */
	bool reads_at_labels; /* so they are to set asks_for_read in the news */
};

/* What a drain found, beside messages. Its times are on CLOCK_MONOTONIC. */
struct inbox_news {
	int64_t complete_ns;   /* every message from before this has been taken */
	int64_t first_lost_ns; /* labels were lost from then until now; or 0 */
	uint64_t lost[LOSS_KINDS];
	unsigned trouble;
	bool asks_for_read;
};

static inline void inbox_news_add_loss(struct inbox_news *news, int64_t first_lost_ns)
{
	if (first_lost_ns && (!news->first_lost_ns || first_lost_ns < news->first_lost_ns))
		news->first_lost_ns = first_lost_ns;
}

/* Passes the messages in some bytes to the handlers. It rewrites the heads of protocol 1. */
void label_messages_parse(const struct inbox_handlers *handlers, uint64_t protocol, uint64_t *data,
			  size_t size);

/* Makes sealed memory for the senders to map too. Returns NULL with errno. */
void *label_memory_new(const char *name, size_t size, int *fd);
