/*
 * Serves programs that were linked with release 1.0's library. They speak protocol 1: a hello gets
 * them a pipe, a shared page and the perf events, and each message is one write to the pipe.
 */
#pragma once

#include "record/source/label_message.h"

/* The descriptors of a welcome, before those of the groups. */
enum { PIPE_WRITER, PIPE_READER, PIPE_PAGE, PIPE_FDS };

struct label_pipe {
	int fds[PIPE_FDS];
	uint32_t wake_bytes; /* the backlog at which the recorder wants a wake */
	struct pipe_page *page;
};

/* For one run. Returns NULL with errno. */
struct label_pipe *label_pipe_open(const struct inbox_handlers *handlers);
/* Processes that outlive the run send no more. Accepts NULL. */
void label_pipe_close(struct label_pipe *pipe);
/* Takes the messages that have come, and adds to the news. now_ns is from before the call. */
void label_pipe_drain(struct label_pipe *pipe, const struct inbox_handlers *handlers,
		      int64_t now_ns, struct inbox_news *news);
