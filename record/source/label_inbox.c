#include "record/source/label_inbox.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "record/source/label_lanes.h"
#include "record/source/label_pipe.h"

/* More than the kernel queues, yet a flood cannot keep the loop from its ticks. */
#define DATAGRAMS_PER_DRAIN 1024

struct label_inbox {
	struct inbox_handlers handlers;
	int socket;
	int memory_fd; /* the ID holds this number, so each run's memory gets it in turn */
	uint64_t id, secret;
	struct label_lanes *lanes; /* NULL if they could not be made */
	struct label_pipe *pipe;   /* from a run's first hello in protocol 1 */
};

static int open_socket(struct label_inbox *inbox)
{
	struct sockaddr_un address;
	uint64_t random[2];

	inbox->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (inbox->socket < 0)
		return -1;
	inbox->memory_fd = fcntl(inbox->socket, F_DUPFD_CLOEXEC, 0);
	if (inbox->memory_fd < 0 || getrandom(random, sizeof(random), 0) != sizeof(random))
		return -1;
	inbox->id = (random[0] << LABEL_ID_FD_BITS | (uint64_t)inbox->memory_fd)
			    << LABEL_ID_PID_BITS |
		    (uint64_t)getpid();
	inbox->secret = random[1];

	socklen_t length = label_socket_address(inbox->id, &address);
	return bind(inbox->socket, (struct sockaddr *)&address, length);
}

static bool open_lanes(struct label_inbox *inbox)
{
	if (!inbox->lanes)
		inbox->lanes = label_lanes_open(&inbox->handlers, inbox->id, inbox->memory_fd);
	return inbox->lanes;
}

struct label_inbox *label_inbox_open(const struct inbox_handlers *handlers)
{
	struct label_inbox *inbox = xcalloc(1, sizeof(*inbox));

	*inbox = (struct label_inbox){ .handlers = *handlers, .memory_fd = -1 };
	if (open_socket(inbox) == 0) {
		/* A failure is reported if a program has labels to send, and so says hello. */
		open_lanes(inbox);
		return inbox;
	}

	int cause = errno;
	label_inbox_close(inbox);
	errno = cause;
	return NULL;
}

char *label_inbox_address(const struct label_inbox *inbox)
{
	return xasprintf("%016" PRIx64 ":%016" PRIx64, inbox->id, inbox->secret);
}

int label_inbox_fd(const struct label_inbox *inbox)
{
	return inbox->socket;
}

void label_inbox_end_run(struct label_inbox *inbox)
{
	label_pipe_close(inbox->pipe);
	inbox->pipe = NULL;
	if (inbox->lanes && label_lanes_are_used(inbox->lanes)) {
		label_lanes_close(inbox->lanes);
		inbox->lanes = NULL;
		open_lanes(inbox);
	}
}

void label_inbox_close(struct label_inbox *inbox)
{
	label_pipe_close(inbox->pipe);
	label_lanes_close(inbox->lanes);
	if (inbox->memory_fd >= 0)
		close(inbox->memory_fd);
	if (inbox->socket >= 0)
		close(inbox->socket);
	free(inbox);
}

static void warn(const struct label_inbox *inbox, const char *text)
{
	inbox->handlers.warn(inbox->handlers.context, text);
}

static int send_welcome(const struct label_inbox *inbox, const struct msghdr *hello,
			const int *own_fds, size_t own_count)
{
	size_t count;
	const struct perf_group *groups = inbox->handlers.share(inbox->handlers.context, &count);

	if (count > LABEL_MAX_GROUPS || perf_groups_words(groups, count) > LABEL_MAX_WORDS) {
		warn(inbox, "there are too many events to read at each label, so phases are only "
			    "as sharp as the ticks");
		count = 0;
	}

	struct welcome welcome = { .wake_bytes = inbox->pipe ? inbox->pipe->wake_bytes : 0,
				   .group_count = (uint32_t)count };
	int fds[WELCOME_MAX_FDS];
	memcpy(fds, own_fds, own_count * sizeof(*fds));
	for (size_t i = 0; i < count; i++) {
		fds[own_count + i] = groups[i].fd;
		welcome.group_sizes[i] = groups[i].size;
	}

	size_t fds_size = (own_count + count) * sizeof(*fds);
	union welcome_descriptors control = { 0 };
	struct msghdr header = { .msg_name = hello->msg_name,
				 .msg_namelen = hello->msg_namelen,
				 .msg_iov = &(struct iovec){ &welcome, sizeof(welcome) },
				 .msg_iovlen = 1,
				 .msg_control = control.bytes,
				 .msg_controllen = CMSG_SPACE(fds_size) };
	struct cmsghdr *rights = CMSG_FIRSTHDR(&header);
	*rights = (struct cmsghdr){ .cmsg_len = CMSG_LEN(fds_size),
				    .cmsg_level = SOL_SOCKET,
				    .cmsg_type = SCM_RIGHTS };
	memcpy(CMSG_DATA(rights), fds, fds_size);
	welcome.now_ns = clock_ns(CLOCK_MONOTONIC);
	return sendmsg(inbox->socket, &header, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

static int welcome(struct label_inbox *inbox, const struct msghdr *hello, uint64_t protocol)
{
	if (protocol == LABEL_PROTOCOL)
		return open_lanes(inbox) ? send_welcome(inbox, hello, &inbox->memory_fd, 1) : -1;
	if (!inbox->pipe)
		inbox->pipe = label_pipe_open(&inbox->handlers);
	return inbox->pipe ? send_welcome(inbox, hello, inbox->pipe->fds, PIPE_FDS) : -1;
}

static void answer_hello(struct label_inbox *inbox, const struct msghdr *hello, uint64_t protocol)
{
	if (welcome(inbox, hello, protocol) == 0)
		return;

	AUTO_FREE char *text = xasprintf(
		"a process could not be given its channel for labels (%s), so they "
		"may be incomplete, and only as sharp as the ticks",
		errno == ECONNREFUSED ? "the recorder answered too late" : strerror(errno));
	warn(inbox, text);
}

static bool is_hello(const struct datagram *datagram)
{
	uint32_t wide_kind;

	memcpy(&wide_kind, (const char *)&datagram->message + offsetof(struct message_head, kind),
	       sizeof(wide_kind));
	return (datagram->protocol == 1 ? wide_kind : datagram->message.head.kind) == MESSAGE_HELLO;
}

static bool receive_datagram(struct label_inbox *inbox)
{
	const size_t prefix_size = offsetof(struct datagram, message);
	struct datagram datagram;
	struct sockaddr_un sender;
	struct msghdr header = { .msg_name = &sender,
				 .msg_namelen = sizeof(sender),
				 .msg_iov = &(struct iovec){ &datagram, sizeof(datagram) },
				 .msg_iovlen = 1 };
	ssize_t got = recvmsg(inbox->socket, &header, 0);

	if (got < (ssize_t)(prefix_size + sizeof(datagram.message.head)) ||
	    datagram.secret != inbox->secret)
		return got >= 0;
	if (!datagram.protocol || datagram.protocol > LABEL_PROTOCOL)
		warn(inbox,
		     "a program's labels were left out, as its libgpurec is newer than gpurec");
	else if (is_hello(&datagram))
		answer_hello(inbox, &header, datagram.protocol);
	else
		label_messages_parse(&inbox->handlers, datagram.protocol,
				     (uint64_t *)&datagram.message, (size_t)got - prefix_size);
	return true;
}

struct inbox_news label_inbox_drain(struct label_inbox *inbox, int64_t now_ns)
{
	struct inbox_news news = { .complete_ns = now_ns };

	for (int i = 0; i < DATAGRAMS_PER_DRAIN && receive_datagram(inbox); i++)
		continue;
	if (inbox->pipe)
		label_pipe_drain(inbox->pipe, &inbox->handlers, now_ns, &news);
	if (inbox->lanes)
		label_lanes_drain(inbox->lanes, now_ns, &news);
	return news;
}
