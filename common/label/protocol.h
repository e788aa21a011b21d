/*
 * How labels and launches reach the recorder. All the processes of a run share one piece of memory
 * with it, which is divided into lanes. A lane is a ring buffer with one writer at a time: a thread
 * claims a free lane, stamps and writes one message, and lets the lane go. So a thread that is
 * preempted, stopped or killed holds up nobody else. The recorder merges the lanes by time when it
 * next writes its log, or when it is woken because a lane is filling.
 *
 * A process opens that memory through the recorder's /proc/PID/fd, which needs no answer and so
 * works while the recorder is busy or stopped. Where it cannot, or if there are perf events for it
 * to read at each label, it says hello on the recorder's datagram socket and is sent descriptors.
 *
 * Programs link this statically, so a change of layout needs a new LABEL_PROTOCOL, and the recorder
 * must keep serving the old ones: record/source/label_pipe.c serves protocol 1.
 */
#pragma once

#include <inttypes.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "common/base/clock.h"
#include "common/perf/group.h"

/* "ID:SECRET" in hex. Any user can see the socket's name, so the secret is what lets one in. */
#define LABEL_VARIABLE "GPUREC_LABELS"
#define LABEL_PROTOCOL 2
/* Of the socket and of the memory, with the ID. */
#define LABEL_NAME_FORMAT "gpurec-%016" PRIx64

#define LABEL_MAX_TEXT 1024 /* a name and a tag's value, with the NULs */
#define MESSAGE_TEXT_ROOM (LABEL_MAX_TEXT + 8)
#define LABEL_MAX_GROUPS 64
#define LABEL_MAX_WORDS 320
#define LABEL_LANES 128
#define LANE_BYTES (128u << 10)
#define LANE_MAX_MESSAGE (32u << 10)
/* The events are read at up to this many labels a second, after a burst of LABEL_READ_BURST. */
#define LABEL_READ_RATE 10000
#define LABEL_READ_BURST 2000
/* The same limit for waking the recorder, which costs both sides far more than a read. */
#define LABEL_WAKE_RATE 50
#define LABEL_WAKE_BURST 50

enum message_kind {
	MESSAGE_PHASE,
	MESSAGE_BEGIN,
	MESSAGE_END,
	MESSAGE_COUNT,
	MESSAGE_RESULT,
	MESSAGE_TAG,
	MESSAGE_HELLO,
	MESSAGE_WAKE,
	MESSAGE_LEVEL,
	MESSAGE_MARK,	  /* a range of no length */
	MESSAGE_LAUNCHES, /* its words are the items of launch_items.h */
};

/* What the recorder should note. */
enum label_trouble {
	TROUBLE_TEXT_CUT = 1,
	TROUBLE_TOO_FAST = 2, /* to read the events each time */
	TROUBLE_WAITED = 4,
	TROUBLE_LOST_VALUES = 8, /* only in protocol 1, which does not count them */
};

/* A value is a count, a level, a result or a tag. */
enum loss_kind { LOST_LABELS, LOST_VALUES, LOST_LAUNCHES, LOSS_KINDS };

/* What the senders could not deliver since the recorder last looked. */
struct label_losses {
	_Atomic uint64_t counts[LOSS_KINDS];
	_Atomic int64_t first_label_ns; /* or 0 */
};

struct message_head {
	int64_t time_ns; /* CLOCK_MONOTONIC, taken after the read of the events */
	double value;
	uint32_t track;
	uint16_t size; /* with the head: a multiple of 8 */
	uint16_t word_count;
	uint16_t kind;
	uint16_t trouble;
	uint32_t process;
};

/* Only head.size bytes are sent. The words of perf_groups_read() come first, then the two texts. */
struct message {
	struct message_head head;
	uint64_t body[LABEL_MAX_WORDS + MESSAGE_TEXT_ROOM / 8];
};

/* What the socket takes: a hello, a wake, or the message of a process that has no lanes. */
struct datagram {
	uint64_t secret;
	uint64_t protocol;
	struct message message;
};

/* The answer to a hello. It comes with the memory's descriptor, and then with each group's. */
struct welcome {
	int64_t now_ns;
	uint32_t wake_bytes; /* only in protocol 1 */
	uint32_t group_count;
	uint32_t group_sizes[LABEL_MAX_GROUPS];
};

#define WELCOME_MAX_FDS (3 + LABEL_MAX_GROUPS) /* protocol 1 has three before the groups */

union welcome_descriptors {
	char bytes[CMSG_SPACE(WELCOME_MAX_FDS * sizeof(int))];
	size_t alignment;
};

/* Rate limiter: the earliest time at which the next read or wake is free. */
struct label_allowance {
	_Atomic int64_t next_read_ns, next_wake_ns;
};

/* The owner of a lane whose thread id means nothing in the recorder's PID namespace. */
#define LANE_OWNER_FOREIGN UINT32_MAX

/* The counts of bytes wrap around. Each side has a cache line of its own. */
struct lane {
	alignas(64) _Atomic uint32_t owner; /* a thread id, or 0 */
	_Atomic uint32_t written;
	alignas(64) _Atomic uint32_t taken;
};

/* Only the pages that are used take up memory. */
struct label_memory {
	/* These are set before any sender comes. */
	uint64_t time_namespace, pid_namespace; /* the recorder's */
	uint32_t has_events;			/* which a hello gets */
	uint32_t recorder_reads;		/* its own counters at labels, when asked */

	struct label_allowance phases, ranges; /* so busy ranges leave phases theirs */
	struct label_losses losses;
	_Atomic uint32_t has_senders, read_is_asked, trouble, run_is_over;
	_Atomic uint32_t progress, has_waiters; /* a futex, raised when the recorder makes room */
	_Atomic uint32_t stalled; /* nothing is written until the recorder clears it */

	struct lane lanes[LABEL_LANES];
	/* A message that starts near the end of a lane runs on past it, and so is in one piece. */
	char bytes[LABEL_LANES][LANE_BYTES + LANE_MAX_MESSAGE];
};

/* An ID holds the recorder's process id and its descriptor of the memory, under random bits. */
#define LABEL_ID_PID_BITS 22
#define LABEL_ID_FD_BITS 16

/* The identity of this process's "time" or "pid" namespace, or 0 if it cannot be told. */
uint64_t label_namespace(const char *kind);

/* Gives the length of the address, which is in the abstract namespace and so leaves no file. */
socklen_t label_socket_address(uint64_t id, struct sockaddr_un *address);

/* Fills in the rest of a message whose head has its word_count. Texts that are too long are cut.
 * After the words there must be room for MESSAGE_TEXT_ROOM bytes. */
void message_set_texts(struct message_head *head, const char *name, const char *text);
/* Whether `size` bytes start with a whole message. If so, gives its texts. */
bool message_check(const struct message_head *head, size_t size, const char **name,
		   const char **text);
