/*
 * How labels reach the recorder. The environment names its datagram socket. A process says hello
 * there once, and is sent a pipe, a shared page and the run's perf events. From then on a label is
 * a read of those events and one write to the pipe, which wakes nobody: the recorder empties it
 * when it next writes its log, or when it is told that the pipe is filling. If it has counters that
 * only it can read, such as proc.cpu, a label also wakes it to do so, and goes on without waiting.
 *
 * Programs link this statically, so a change of layout needs a new LABEL_PROTOCOL.
 */
#pragma once

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "common/base/clock.h"
#include "common/perf/group.h"

/* "ID:SECRET" in hex. Any user can see the socket's name, so the secret is what lets one in. */
#define LABEL_VARIABLE "GPUREC_LABELS"
#define LABEL_PROTOCOL 1

#define LABEL_MAX_TEXT 1024 /* a name and a tag's value, with the NULs */
#define LABEL_MAX_GROUPS 64
#define LABEL_MAX_WORDS 320
#define LABEL_SLOTS 64
/* The events are read at up to this many labels a second, after a burst of LABEL_READ_BURST. */
#define LABEL_READ_RATE 10000
#define LABEL_READ_BURST 2000
/* The same limit for waking the recorder, which costs both sides far more than a read. */
#define LABEL_WAKE_RATE 50
#define LABEL_WAKE_BURST 50
/* The longest that a program waits: for the answer to its hello, or for room in a full pipe. */
#define LABEL_PATIENCE_NS (250 * NS_PER_MS)

enum message_kind {
	MESSAGE_PHASE,
	MESSAGE_BEGIN,
	MESSAGE_END,
	MESSAGE_COUNT,
	MESSAGE_RESULT,
	MESSAGE_TAG,
	MESSAGE_HELLO,
	MESSAGE_WAKE,
};

/* What the recorder should note. */
enum label_trouble {
	TROUBLE_TEXT_CUT = 1,
	TROUBLE_TOO_FAST = 2, /* to read the events each time */
	TROUBLE_WAITED = 4,
	TROUBLE_LOST_VALUES = 8, /* counts, results or tags */
};

struct message_head {
	int64_t time_ns; /* CLOCK_MONOTONIC, taken after the read of the events */
	double value;
	uint32_t track;
	uint16_t size; /* with the head: a multiple of 8 */
	uint16_t word_count;
	uint32_t kind;
	uint32_t trouble;
};

/* Only head.size bytes are sent. The words of perf_groups_read() come first, then the two texts. */
struct message {
	struct message_head head;
	uint64_t body[LABEL_MAX_WORDS + LABEL_MAX_TEXT / 8];
};

_Static_assert(sizeof(struct message) <= PIPE_BUF, "writes to the pipe must not interleave");

/* What the socket takes: a hello, a wake, or the message of a process that has no pipe. */
struct datagram {
	uint64_t secret;
	uint64_t protocol;
	struct message message;
};

/* The answer to a hello. It comes with these descriptors, and then with each group's. */
enum { WELCOME_PIPE, WELCOME_PIPE_READER, WELCOME_PAGE, WELCOME_GROUPS };

struct welcome {
	int64_t now_ns;
	uint32_t wake_bytes; /* the backlog at which the recorder wants a wake */
	uint32_t group_count;
	uint32_t group_sizes[LABEL_MAX_GROUPS];
};

union welcome_descriptors {
	char bytes[CMSG_SPACE((WELCOME_GROUPS + LABEL_MAX_GROUPS) * sizeof(int))];
	size_t alignment;
};

/* Rate limiter: the earliest time at which the next read or wake is free. */
struct label_allowance {
	_Atomic int64_t next_read_ns, next_wake_ns;
};

struct label_page {
	/* The start time of each message being sent, or 0. The watermark must not pass these. */
	_Atomic int64_t pending_ns[LABEL_SLOTS];
	struct label_allowance phases, ranges;		/* so busy ranges leave phases theirs */
	_Atomic int64_t first_lost_ns;			/* of a label, or 0 */
	_Atomic uint32_t recorder_reads, read_is_asked; /* of its own counters, at labels */
	_Atomic uint32_t backlog_bytes;
	_Atomic uint32_t trouble;
	_Atomic uint32_t stalled; /* nothing is written until the recorder clears it */
	_Atomic uint32_t run_is_over;
};

/* Gives the length of the address, which is in the abstract namespace and so leaves no file. */
socklen_t label_socket_address(uint64_t id, struct sockaddr_un *address);

/* Fills in the rest of a message whose head has its word_count. Texts that are too long are cut. */
void message_set_texts(struct message *message, const char *name, const char *text);
/* Whether `size` bytes start with a whole message. If so, gives its texts. */
bool message_check(const struct message_head *head, size_t size, const char **name,
		   const char **text);
