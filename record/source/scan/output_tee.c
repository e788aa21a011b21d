#include "record/source/scan/output_tee.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/io.h"

#define CHUNK_BYTES 65536
#define MAX_LINE_BYTES 65536
#define WAKE_BYTES 65536
#define MAX_WAITING_BYTES (64u << 20)

struct tee_channel {
	int from_fd, command_fd, to_fd;
	struct bytes line; /* the unfinished one */
};

struct output_tee {
	const char *mark;
	struct tee_channel channels[2];
	int wake_fd, stop_fd;
	pthread_t thread;
	pthread_mutex_t lock; /* for the next two */
	struct bytes lines;
	uint64_t left_out;
};

static const uint8_t *find_mark(const struct output_tee *r, const struct bytes *line)
{
	return line->size ? memmem(line->data, line->size, r->mark, strlen(r->mark)) : NULL;
}

static void end_line(struct output_tee *r, struct bytes *line, bool is_whole)
{
	const uint8_t *mark = find_mark(r, line);

	if (mark) {
		size_t size = (size_t)(line->data + line->size - mark);

		pthread_mutex_lock(&r->lock);
		size_t before = r->lines.size;
		if (is_whole && size <= MAX_LINE_BYTES && before < MAX_WAITING_BYTES) {
			bytes_add(&r->lines, mark, size);
			bytes_add(&r->lines, "", 1);
		} else {
			r->left_out++;
		}
		if (before < WAKE_BYTES && r->lines.size >= WAKE_BYTES)
			eventfd_write(r->wake_fd, 1);
		pthread_mutex_unlock(&r->lock);
	}
	line->size = 0;
}

/* Keeps only what may still matter of a line that goes on and on. */
static void shorten_line(struct output_tee *r, struct bytes *line)
{
	const uint8_t *mark = find_mark(r, line);
	size_t kept = mark ? (size_t)(line->data + line->size - mark) : strlen(r->mark);

	memmove(line->data, line->data + line->size - kept, kept);
	line->size = kept;
	if (kept > MAX_LINE_BYTES)
		end_line(r, line, false);
}

static void split_lines(struct output_tee *r, struct bytes *line, const char *text, size_t size)
{
	for (const char *at = text, *end = text + size; at < end; at++) {
		size_t length = strcspn(at, "\r\n");

		bytes_add(line, at, length);
		at += length;
		if (at < end)
			end_line(r, line, true);
	}
	if (line->size > MAX_LINE_BYTES)
		shorten_line(r, line);
}

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* Returns how many bytes it passed on. */
static size_t pass_chunk(struct output_tee *r, struct tee_channel *c)
{
	char text[CHUNK_BYTES + 1];
	ssize_t got = read_some(c->from_fd, text, CHUNK_BYTES);

	if (got <= 0) {
		close_fd(&c->from_fd);
		return 0;
	}
	text[got] = '\0';
	split_lines(r, &c->line, text, (size_t)got);
	/* The command then finds its output closed, as it would have without us. */
	if (write_all(c->to_fd, text, (size_t)got) < 0 && errno == EPIPE)
		close_fd(&c->from_fd);
	return (size_t)got;
}

/* Does not wait for the end of the file, since a process left behind by the command may hold it
 * open. */
static void pass_rest(struct output_tee *r, struct tee_channel *c)
{
	int waiting = 0;

	if (c->from_fd >= 0)
		ioctl(c->from_fd, FIONREAD, &waiting);
	while (waiting > 0 && c->from_fd >= 0)
		waiting -= (int)pass_chunk(r, c);
}

static void *pass_on(void *tee)
{
	struct output_tee *r = tee;

	for (bool stopping = false; !stopping;) {
		struct pollfd fds[] = { { r->channels[0].from_fd, POLLIN, 0 },
					{ r->channels[1].from_fd, POLLIN, 0 },
					{ r->stop_fd, POLLIN, 0 } };

		poll(fds, COUNT_OF(fds), -1);
		stopping = fds[2].revents;
		for (size_t i = 0; i < COUNT_OF(r->channels); i++) {
			if (stopping)
				pass_rest(r, &r->channels[i]);
			else if (fds[i].revents)
				pass_chunk(r, &r->channels[i]);
		}
	}
	return NULL;
}

static void free_relay(struct output_tee *r)
{
	output_tee_close_command_ends(r);
	for (size_t i = 0; i < COUNT_OF(r->channels); i++) {
		close_fd(&r->channels[i].from_fd);
		free(r->channels[i].line.data);
	}
	close_fd(&r->stop_fd);
	free(r->lines.data);
	free(r);
}

struct output_tee *output_tee_start(int fds[3], const char *mark, int wake_fd, struct error *err)
{
	struct output_tee *r = xcalloc(1, sizeof(*r));

	*r = (struct output_tee){ .mark = mark,
				  .wake_fd = wake_fd,
				  .stop_fd = eventfd(0, EFD_CLOEXEC) };
	pthread_mutex_init(&r->lock, NULL);

	bool is_ready = r->stop_fd >= 0;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		int ends[2] = { -1, -1 };

		is_ready = is_ready && pipe2(ends, O_CLOEXEC) == 0;
		r->channels[fd - 1] = (struct tee_channel){ .from_fd = ends[0],
							    .command_fd = ends[1],
							    .to_fd = fds[fd] < 0 ? fd : fds[fd] };
		fds[fd] = ends[1];
	}
	if (is_ready) {
		errno = pthread_create(&r->thread, NULL, pass_on, r);
		if (!errno)
			return r;
	}
	error_errno(err, "--scan: cannot read the command's output");
	free_relay(r);
	return NULL;
}

void output_tee_close_command_ends(struct output_tee *r)
{
	for (size_t i = 0; i < COUNT_OF(r->channels); i++)
		close_fd(&r->channels[i].command_fd);
}

void output_tee_take(struct output_tee *r, struct bytes *lines)
{
	struct bytes spare = { .data = lines->data, .capacity = lines->capacity };

	pthread_mutex_lock(&r->lock);
	*lines = r->lines;
	r->lines = spare;
	pthread_mutex_unlock(&r->lock);
}

uint64_t output_tee_finish(struct output_tee *r, bool is_complete, struct bytes *lines)
{
	eventfd_write(r->stop_fd, 1);
	pthread_join(r->thread, NULL);
	for (size_t i = 0; i < COUNT_OF(r->channels); i++)
		end_line(r, &r->channels[i].line, is_complete);
	output_tee_take(r, lines);

	uint64_t left_out = r->left_out;
	free_relay(r);
	return left_out;
}
