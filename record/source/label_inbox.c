#include "record/source/label_inbox.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "common/base/alloc.h"

#define PIPE_BYTES (1 << 20) /* the most that an ordinary user gets */
#define WAKES_PER_PIPE 16
/* More than the kernel queues, yet a flood cannot keep the loop from its ticks. */
#define DATAGRAMS_PER_DRAIN 1024
/* A sender that takes longer was killed or stopped on its way. */
#define LONGEST_PENDING_NS NS_PER_S

struct label_inbox {
	struct inbox_handlers handlers;
	int socket;
	uint64_t id, secret;
	ARRAY(uint64_t) buffer;

	/* From a run's first hello. */
	struct label_page *page;
	int fds[WELCOME_GROUPS];
	uint32_t wake_bytes;
};

struct label_inbox *label_inbox_open(const struct inbox_handlers *handlers)
{
	struct sockaddr_un address;
	uint64_t random[2];

	if (getrandom(random, sizeof(random), 0) != sizeof(random))
		return NULL;

	socklen_t length = label_socket_address(random[0], &address);
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return NULL;
	if (bind(fd, (struct sockaddr *)&address, length) < 0) {
		close(fd);
		return NULL;
	}

	struct label_inbox *inbox = xcalloc(1, sizeof(*inbox));
	*inbox = (struct label_inbox){ .handlers = *handlers,
				       .socket = fd,
				       .id = random[0],
				       .secret = random[1],
				       .fds = { -1, -1, -1 } };
	return inbox;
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
	if (inbox->page) {
		inbox->page->run_is_over = true;
		munmap(inbox->page, sizeof(*inbox->page));
		inbox->page = NULL;
	}
	for (int i = 0; i < WELCOME_GROUPS; i++) {
		if (inbox->fds[i] >= 0)
			close(inbox->fds[i]);
		inbox->fds[i] = -1;
	}
}

void label_inbox_close(struct label_inbox *inbox)
{
	label_inbox_end_run(inbox);
	close(inbox->socket);
	free(inbox->buffer.items);
	free(inbox);
}

static void warn(const struct label_inbox *inbox, const char *text)
{
	inbox->handlers.warn(inbox->handlers.context, text);
}

static int open_pipe_and_page(struct label_inbox *inbox)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
		return -1;
	inbox->fds[WELCOME_PIPE] = ends[1];
	/* Senders hold the reading end too, so that our death cannot send them SIGPIPE. */
	inbox->fds[WELCOME_PIPE_READER] = ends[0];
	fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
	inbox->wake_bytes = (uint32_t)fcntl(ends[0], F_GETPIPE_SZ) / WAKES_PER_PIPE;

	int fd = memfd_create("gpurec-labels", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	inbox->fds[WELCOME_PAGE] = fd;
	if (fd < 0 || ftruncate(fd, sizeof(*inbox->page)) < 0 ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) < 0)
		return -1;

	void *page = mmap(NULL, sizeof(*inbox->page), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		return -1;
	inbox->page = page;
	inbox->page->recorder_reads = inbox->handlers.reads_at_labels;
	return 0;
}

static int send_welcome(const struct label_inbox *inbox, const struct msghdr *hello)
{
	size_t count;
	const struct perf_group *groups = inbox->handlers.share(inbox->handlers.context, &count);

	if (count > LABEL_MAX_GROUPS || perf_groups_words(groups, count) > LABEL_MAX_WORDS) {
		warn(inbox, "there are too many events to read at each label, so phases are only "
			    "as sharp as the ticks");
		count = 0;
	}

	struct welcome welcome = { .wake_bytes = inbox->wake_bytes,
				   .group_count = (uint32_t)count };
	int fds[WELCOME_GROUPS + LABEL_MAX_GROUPS];
	memcpy(fds, inbox->fds, sizeof(inbox->fds));
	for (size_t i = 0; i < count; i++) {
		fds[WELCOME_GROUPS + i] = groups[i].fd;
		welcome.group_sizes[i] = groups[i].size;
	}

	size_t fds_size = (WELCOME_GROUPS + count) * sizeof(*fds);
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

static void answer_hello(struct label_inbox *inbox, const struct msghdr *hello)
{
	if ((inbox->page || open_pipe_and_page(inbox) == 0) && send_welcome(inbox, hello) == 0)
		return;

	AUTO_FREE char *text = xasprintf(
		"a process could not be given its channel for labels (%s), so they "
		"may be incomplete, and only as sharp as the ticks",
		errno == ECONNREFUSED ? "the recorder answered too late" : strerror(errno));
	warn(inbox, text);
	if (!inbox->page)
		label_inbox_end_run(inbox);
}

void label_inbox_parse(const struct inbox_handlers *handlers, const uint64_t *data, size_t size)
{
	while (size) {
		const struct message_head *head = (const struct message_head *)data;
		const char *name, *text;

		if (!message_check(head, size, &name, &text)) {
			handlers->warn(handlers->context,
				       "labels were lost: something else wrote to their channel");
			return;
		}
		handlers->take(handlers->context, head, name, text);
		data += head->size / sizeof(*data);
		size -= head->size;
	}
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
	if (datagram.protocol != LABEL_PROTOCOL)
		warn(inbox,
		     "a program's labels were left out, as its libgpurec is of another version");
	else if (datagram.message.head.kind == MESSAGE_HELLO)
		answer_hello(inbox, &header);
	else
		label_inbox_parse(&inbox->handlers, (const uint64_t *)&datagram.message,
				  (size_t)got - prefix_size);
	return true;
}

/* One read of what is there now: writes are whole messages, and later ones can wait. */
static void empty_pipe(struct label_inbox *inbox)
{
	int fd = inbox->fds[WELCOME_PIPE_READER], size = 0;

	inbox->page->backlog_bytes = 0;
	if (ioctl(fd, FIONREAD, &size) < 0 || size <= 0)
		return;
	ARRAY_RESERVE(inbox->buffer, (size_t)size / sizeof(uint64_t) + 1);

	ssize_t got = read(fd, inbox->buffer.items, (size_t)size);
	if (got > 0)
		label_inbox_parse(&inbox->handlers, inbox->buffer.items, (size_t)got);
}

/* A sender claims its slot before it takes its stamp, and frees it after its write. */
static int64_t earliest_pending_ns(struct label_page *page, int64_t now_ns)
{
	int64_t earliest_ns = now_ns;

	for (int i = 0; i < LABEL_SLOTS; i++) {
		int64_t since_ns = page->pending_ns[i];

		if (since_ns && since_ns < now_ns - LONGEST_PENDING_NS)
			atomic_compare_exchange_strong(&page->pending_ns[i], &since_ns, 0);
		else if (since_ns)
			earliest_ns = min_ns(earliest_ns, since_ns);
	}
	return earliest_ns;
}

struct inbox_news label_inbox_drain(struct label_inbox *inbox, int64_t now_ns)
{
	struct inbox_news news = { .complete_ns = now_ns };

	for (int i = 0; i < DATAGRAMS_PER_DRAIN && receive_datagram(inbox); i++)
		continue;
	if (!inbox->page)
		return news;

	news.complete_ns = earliest_pending_ns(inbox->page, now_ns);
	empty_pipe(inbox);
	/* This order ensures that a label lost from here on is reported by the next drain. */
	inbox->page->stalled = false;
	news.first_lost_ns = atomic_exchange(&inbox->page->first_lost_ns, 0);
	news.asks_for_read = atomic_exchange(&inbox->page->read_is_asked, false);
	news.trouble = atomic_exchange(&inbox->page->trouble, 0);
	return news;
}
