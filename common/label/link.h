/* A process's connection to the recorder: see protocol.h. */
#pragma once

#include <sys/types.h>

#include "common/label/protocol.h"

struct label_address {
	uint64_t id, secret;
};

/* It never changes once it is open, so threads share it without a lock. */
struct label_link {
	int fds[WELCOME_GROUPS + LABEL_MAX_GROUPS];
	size_t fd_count;
	dev_t pipe_device;
	ino_t pipe_inode;
	struct label_page *page;
	uint32_t wake_bytes;
	int64_t clock_offset_ns; /* to add to ours, in a time namespace */
	struct perf_group groups[LABEL_MAX_GROUPS];
	size_t group_count, word_count;
};

/* Returns false if the environment names no recorder. */
bool label_address_find(struct label_address *address);
/* Sends a message to the socket, without waiting. Returns 0, or -1 with errno. */
int label_datagram_send(const struct label_address *address, const struct message *message);

/*
 * Returns NULL with errno: ECONNREFUSED if the recorder is gone, ETIMEDOUT if it does not answer.
 */
struct label_link *label_link_open(const struct label_address *address);
void label_link_close(struct label_link *link);
/* False once the program has closed our descriptors, whose numbers may then be its own files'. */
bool label_link_is_intact(const struct label_link *link);

/* Waits for poll(2) events until a time on CLOCK_MONOTONIC. Returns false with errno. */
bool label_wait(int fd, short events, int64_t deadline_ns);
