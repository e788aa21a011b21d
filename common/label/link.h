/* A process's connection to the recorder: see protocol.h. */
#pragma once

#include <sys/types.h>

#include "common/label/protocol.h"

/*
 * A program waits for the recorder in pauses. It gives up at once on one that is stopped, after
 * 250 ms on one that sleeps, and after 10 s on one that is only short of CPU time.
 */
#define LABEL_PAUSE_NS (50 * NS_PER_MS)
#define LABEL_IDLE_PAUSES 5
#define LABEL_BUSY_PAUSES 200

struct label_address {
	uint64_t id, secret;
};

/* The pauses since the last sign of life. */
struct label_patience {
	unsigned idle_pauses, busy_pauses;
};

/* It never changes once it is open, so threads share it without a lock. */
struct label_link {
	struct label_address address;
	struct label_memory *memory;
	int64_t clock_offset_ns; /* to add to ours, in a time namespace */
	size_t group_count, word_count;
	struct perf_group groups[LABEL_MAX_GROUPS];
	/* These are kept only with perf events: the memory's, and then each group's. */
	int fds[1 + LABEL_MAX_GROUPS];
	size_t fd_count;
	dev_t memory_device;
	ino_t memory_inode;
};

/* Returns false if the environment names no recorder. */
bool label_address_find(struct label_address *address);
/* Sends a message to the socket, without waiting. Returns 0, or -1 with errno. */
int label_datagram_send(const struct label_address *address, const struct message *message);
void label_wake_recorder(const struct label_address *address);
/* Whether the recorder is worth one more pause, which this counts. */
bool label_keep_waiting(const struct label_address *address, struct label_patience *patience);

/* Returns NULL if the recorder is gone, or cannot be reached without an answer and gives none. */
struct label_link *label_link_open(const struct label_address *address);
void label_link_close(struct label_link *link);
void label_link_close_descriptors(struct label_link *link);
/* False once the program has closed our descriptors, whose numbers may then be its own files'. */
bool label_link_is_intact(const struct label_link *link);
