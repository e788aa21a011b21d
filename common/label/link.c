#include "common/label/link.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool label_address_find(struct label_address *address)
{
	const char *text = secure_getenv(LABEL_VARIABLE);
	char *end;

	if (!text)
		return false;
	address->id = strtoull(text, &end, 16);
	if (*end != ':')
		return false;
	address->secret = strtoull(end + 1, &end, 16);
	return !*end;
}

bool label_wait(int fd, short events, int64_t deadline_ns)
{
	for (int64_t left_ns; (left_ns = deadline_ns - clock_ns(CLOCK_MONOTONIC)) > 0;) {
		struct timespec timeout = timespec_from_ns(left_ns);
		int ready =
			ppoll(&(struct pollfd){ .fd = fd, .events = events }, 1, &timeout, NULL);

		if (ready > 0 || (ready < 0 && errno != EINTR))
			return ready > 0;
	}
	errno = ETIMEDOUT;
	return false;
}

static void close_keeping_errno(int fd)
{
	int cause = errno;

	close(fd);
	errno = cause;
}

static int connect_socket(const struct label_address *address)
{
	struct sockaddr_un peer;
	socklen_t length = label_socket_address(address->id, &peer);
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0 || connect(fd, (struct sockaddr *)&peer, length) == 0)
		return fd;
	close_keeping_errno(fd);
	return -1;
}

static int send_on(int fd, const struct label_address *address, const struct message *message)
{
	uint64_t prefix[] = { address->secret, LABEL_PROTOCOL };
	struct iovec parts[] = { { prefix, sizeof(prefix) },
				 { (void *)message, message->head.size } };
	struct msghdr header = { .msg_iov = parts, .msg_iovlen = 2 };

	return sendmsg(fd, &header, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

int label_datagram_send(const struct label_address *address, const struct message *message)
{
	int fd = connect_socket(address);

	if (fd < 0)
		return -1;
	int rc = send_on(fd, address, message);
	close_keeping_errno(fd);
	return rc;
}

static int say_hello(int fd, const struct label_address *address, int64_t deadline_ns)
{
	/* With no path, the kernel picks a name for the answer to come to. */
	struct sockaddr_un own = { .sun_family = AF_UNIX };
	struct message hello;

	hello.head = (struct message_head){ .kind = MESSAGE_HELLO };
	message_set_texts(&hello, "", "");
	if (bind(fd, (struct sockaddr *)&own, sizeof(own.sun_family)) < 0)
		return -1;
	while (send_on(fd, address, &hello) < 0)
		if (errno != EAGAIN || !label_wait(fd, POLLOUT, deadline_ns))
			return -1;
	return label_wait(fd, POLLIN, deadline_ns) ? 0 : -1;
}

static int receive_welcome(int fd, struct welcome *welcome, struct label_link *link)
{
	union welcome_descriptors control;
	struct msghdr header = { .msg_iov = &(struct iovec){ welcome, sizeof(*welcome) },
				 .msg_iovlen = 1,
				 .msg_control = control.bytes,
				 .msg_controllen = CMSG_LEN(sizeof(link->fds)) };
	ssize_t got = recvmsg(fd, &header, MSG_CMSG_CLOEXEC);

	if (got < 0)
		return -1;

	const struct cmsghdr *rights = CMSG_FIRSTHDR(&header);
	if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS) {
		link->fd_count = (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(link->fds, CMSG_DATA(rights), link->fd_count * sizeof(int));
	}
	errno = header.msg_flags & MSG_CTRUNC ? EMFILE : EPROTO;
	if (got != sizeof(*welcome) || link->fd_count < WELCOME_GROUPS ||
	    link->fd_count - WELCOME_GROUPS != welcome->group_count)
		return -1;
	return 0;
}

static int take_welcome(struct label_link *link, const struct welcome *welcome)
{
	struct stat pipe;

	link->wake_bytes = welcome->wake_bytes;
	link->group_count = welcome->group_count;
	for (size_t i = 0; i < link->group_count; i++)
		link->groups[i] = (struct perf_group){ link->fds[WELCOME_GROUPS + i],
						       welcome->group_sizes[i] };
	link->word_count = perf_groups_words(link->groups, link->group_count);
	errno = EPROTO;
	if (link->word_count > LABEL_MAX_WORDS || fstat(link->fds[WELCOME_PIPE], &pipe) < 0)
		return -1;
	link->pipe_device = pipe.st_dev;
	link->pipe_inode = pipe.st_ino;

	void *page = mmap(NULL, sizeof(*link->page), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_POPULATE, link->fds[WELCOME_PAGE], 0);
	if (page == MAP_FAILED)
		return -1;
	link->page = page;
	return 0;
}

static int greet(int fd, const struct label_address *address, struct label_link *link)
{
	int64_t asked_ns = clock_ns(CLOCK_MONOTONIC);
	struct welcome welcome;

	if (say_hello(fd, address, asked_ns + LABEL_PATIENCE_NS) < 0 ||
	    receive_welcome(fd, &welcome, link) < 0)
		return -1;

	/*
	 * Takes the least clock offset that fits, so that no stamp lies in the recorder's future.
	 */
	int64_t answered_ns = clock_ns(CLOCK_MONOTONIC);
	if (welcome.now_ns < asked_ns || welcome.now_ns > answered_ns)
		link->clock_offset_ns = welcome.now_ns - answered_ns;
	return take_welcome(link, &welcome);
}

struct label_link *label_link_open(const struct label_address *address)
{
	int fd = connect_socket(address);

	if (fd < 0)
		return NULL;

	/* Not malloc(), which a signal handler or a program's own allocator may not call. */
	struct label_link *link = mmap(NULL, sizeof(*link), PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (link == MAP_FAILED) {
		link = NULL;
	} else if (greet(fd, address, link) < 0) {
		label_link_close(link);
		link = NULL;
	}
	close_keeping_errno(fd);
	return link;
}

void label_link_close(struct label_link *link)
{
	for (size_t i = 0; i < link->fd_count; i++)
		close_keeping_errno(link->fds[i]);
	if (link->page)
		munmap(link->page, sizeof(*link->page));
	munmap(link, sizeof(*link));
}

bool label_link_is_intact(const struct label_link *link)
{
	struct stat now;

	return fstat(link->fds[WELCOME_PIPE], &now) == 0 && now.st_ino == link->pipe_inode &&
	       now.st_dev == link->pipe_device;
}
