#include "common/label/link.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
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

static void close_keeping_errno(int fd)
{
	int cause = errno;

	close(fd);
	errno = cause;
}

static unsigned recorder_pid(const struct label_address *address)
{
	return address->id & ((1u << LABEL_ID_PID_BITS) - 1);
}

/* Its letter in proc_pid_stat(5), or '?' if this process cannot see it. */
static char recorder_state(const struct label_address *address)
{
	char path[32], text[64] = "";

	snprintf(path, sizeof(path), "/proc/%u/stat", recorder_pid(address));

	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return '?';

	const char *name_end = read(fd, text, sizeof(text) - 3) > 0 ? strrchr(text, ')') : NULL;
	close(fd);
	return name_end ? name_end[2] : '?';
}

bool label_keep_waiting(const struct label_address *address, struct label_patience *patience)
{
	char state = recorder_state(address);

	if (state == 'T' || state == 'Z')
		return false;
	if (state == 'R')
		return patience->busy_pauses++ < LABEL_BUSY_PAUSES;
	return patience->idle_pauses++ < LABEL_IDLE_PAUSES;
}

/* Waits for poll(2) events. Returns false with errno. */
static bool await_socket(int fd, short events, const struct label_address *address,
			 struct label_patience *patience)
{
	do {
		if (poll(&(struct pollfd){ fd, events, 0 }, 1, LABEL_PAUSE_NS / NS_PER_MS) > 0)
			return true;
	} while (label_keep_waiting(address, patience));
	errno = ETIMEDOUT;
	return false;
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

void label_wake_recorder(const struct label_address *address)
{
	struct message wake;

	wake.head = (struct message_head){ .kind = MESSAGE_WAKE };
	message_set_texts(&wake.head, "", "");
	label_datagram_send(address, &wake);
}

static int say_hello(int fd, const struct label_address *address)
{
	struct label_patience patience = { 0 };
	/* With no path, the kernel picks a name for the answer to come to. */
	struct sockaddr_un own = { .sun_family = AF_UNIX };
	struct message hello;

	hello.head = (struct message_head){ .kind = MESSAGE_HELLO };
	message_set_texts(&hello.head, "", "");
	if (bind(fd, (struct sockaddr *)&own, sizeof(own.sun_family)) < 0)
		return -1;
	while (send_on(fd, address, &hello) < 0)
		if (errno != EAGAIN || !await_socket(fd, POLLOUT, address, &patience))
			return -1;
	return await_socket(fd, POLLIN, address, &patience) ? 0 : -1;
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
	if (got != sizeof(*welcome) || !link->fd_count ||
	    link->fd_count - 1 != welcome->group_count)
		return -1;
	return 0;
}

static int map_memory(struct label_link *link, int fd)
{
	struct stat file;

	errno = EPROTO;
	if (fstat(fd, &file) < 0 || file.st_size != sizeof(*link->memory))
		return -1;

	void *memory = mmap(NULL, sizeof(*link->memory), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		return -1;
	/* A core dump would fill in every page. */
	madvise(memory, sizeof(*link->memory), MADV_DONTDUMP);
	if (link->memory)
		munmap(link->memory, sizeof(*link->memory));
	link->memory = memory;
	link->memory_device = file.st_dev;
	link->memory_inode = file.st_ino;
	return 0;
}

/* The name is checked first, since the process id may be another's, and its file a device. */
static void open_through_proc(struct label_link *link)
{
	unsigned number = (link->address.id >> LABEL_ID_PID_BITS) & ((1u << LABEL_ID_FD_BITS) - 1);
	char path[48], expected[48], target[48] = "";

	snprintf(path, sizeof(path), "/proc/%u/fd/%u", recorder_pid(&link->address), number);
	snprintf(expected, sizeof(expected), "/memfd:" LABEL_NAME_FORMAT, link->address.id);
	if (readlink(path, target, strlen(expected)) < 0 || strcmp(target, expected) != 0)
		return;

	int fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return;
	map_memory(link, fd);
	close(fd);
}

static int take_welcome(struct label_link *link, const struct welcome *welcome)
{
	for (size_t i = 0; i < welcome->group_count; i++)
		link->groups[i] = (struct perf_group){ link->fds[1 + i], welcome->group_sizes[i] };

	size_t word_count = perf_groups_words(link->groups, welcome->group_count);
	errno = EPROTO;
	if (word_count > LABEL_MAX_WORDS || map_memory(link, link->fds[0]) < 0)
		return -1;
	link->group_count = welcome->group_count;
	link->word_count = word_count;
	return 0;
}

static int greet(int fd, struct label_link *link)
{
	int64_t asked_ns = clock_ns(CLOCK_MONOTONIC);
	struct welcome welcome;

	if (say_hello(fd, &link->address) < 0 || receive_welcome(fd, &welcome, link) < 0)
		return -1;

	/* The least clock offset that fits, so that no stamp lies in the recorder's future. */
	int64_t answered_ns = clock_ns(CLOCK_MONOTONIC);
	if (welcome.now_ns < asked_ns || welcome.now_ns > answered_ns)
		link->clock_offset_ns = welcome.now_ns - answered_ns;
	return take_welcome(link, &welcome);
}

void label_link_close_descriptors(struct label_link *link)
{
	while (link->fd_count)
		close_keeping_errno(link->fds[--link->fd_count]);
}

static void open_through_socket(struct label_link *link)
{
	int fd = connect_socket(&link->address);

	if (fd < 0)
		return;
	if (greet(fd, link) < 0 || !link->group_count)
		label_link_close_descriptors(link);
	close_keeping_errno(fd);
}

struct label_link *label_link_open(const struct label_address *address)
{
	/* Not malloc(), which a signal handler or a program's own allocator may not call. */
	struct label_link *link = mmap(NULL, sizeof(*link), PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (link == MAP_FAILED)
		return NULL;
	link->address = *address;
	open_through_proc(link);
	if (!link->memory || link->memory->has_events ||
	    link->memory->time_namespace != label_namespace("time"))
		open_through_socket(link);
	if (!link->memory) {
		label_link_close(link);
		return NULL;
	}
	link->memory->has_senders = true;
	return link;
}

void label_link_close(struct label_link *link)
{
	label_link_close_descriptors(link);
	if (link->memory)
		munmap(link->memory, sizeof(*link->memory));
	munmap(link, sizeof(*link));
}

bool label_link_is_intact(const struct label_link *link)
{
	struct stat now;

	return !link->group_count ||
	       (fstat(link->fds[0], &now) == 0 && now.st_ino == link->memory_inode &&
		now.st_dev == link->memory_device);
}
