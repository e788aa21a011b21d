/* The recorder's end of common/label/protocol.h. A run in which nobody says hello costs nothing. */
#pragma once

#include "common/base/error.h"
#include "common/label/protocol.h"

struct label_inbox;

struct inbox_handlers {
	void *context;
	/* The words, if it has any, follow the head. */
	void (*take)(void *context, const struct message_head *head, const char *name,
		     const char *text);
	/* The perf events that a new process is to read at its labels. */
	const struct perf_group *(*share)(void *context, size_t *group_count);
	void (*warn)(void *context, const char *text);
	bool reads_at_labels; /* so they are to set asks_for_read in the news */
};

/* Its times are on CLOCK_MONOTONIC. */
struct inbox_news {
	int64_t complete_ns;   /* every message from before this has been taken */
	int64_t first_lost_ns; /* labels were lost from then until now; or 0 */
	unsigned trouble;
	bool asks_for_read;
};

/* Returns NULL with errno. */
struct label_inbox *label_inbox_open(const struct inbox_handlers *handlers);
void label_inbox_close(struct label_inbox *inbox);
/* The value of LABEL_VARIABLE, which the caller frees. */
char *label_inbox_address(const struct label_inbox *inbox);
/* Readable when a drain cannot wait. */
int label_inbox_fd(const struct label_inbox *inbox);

/* Answers hellos and takes the messages that have come. now_ns is from before the call. */
struct inbox_news label_inbox_drain(struct label_inbox *inbox, int64_t now_ns);
/* Processes that outlive the run send no more. */
void label_inbox_end_run(struct label_inbox *inbox);

/* Passes the messages in some bytes of the pipe to the handlers. */
void label_inbox_parse(const struct inbox_handlers *handlers, const uint64_t *data, size_t size);
