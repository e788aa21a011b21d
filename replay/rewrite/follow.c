#include "replay/rewrite/follow.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/io.h"
#include "common/cli/cli.h"
#include "common/cli/input.h"
#include "common/cli/interrupt.h"

/* Polling, because inotify does not see what another node writes to a shared file system. */
#define POLL_NS (20 * NS_PER_MS)
#define CREATION_WAIT_NS (3 * NS_PER_S)
#define QUIET_NS NS_PER_S
#define RECOGNIZABLE_SIZE 8

struct follower {
	const char *path;
	int fd;
	off_t position;
	struct sink *sink;
	bool between_runs, is_benchmark, saw_writer, was_stopped;
};

enum writer { WRITER_UNKNOWN, WRITER_PRESENT, WRITER_GONE };

static void nap(void)
{
	struct timespec pause = timespec_from_ns(POLL_NS);

	nanosleep(&pause, NULL);
}

/* The kernel grants a read lease only on a file that nobody has open for writing. */
static enum writer find_writer(int fd)
{
	if (fcntl(fd, F_SETLEASE, F_RDLCK) < 0)
		return errno == EAGAIN ? WRITER_PRESENT : WRITER_UNKNOWN;
	fcntl(fd, F_SETLEASE, F_UNLCK);
	return WRITER_GONE;
}

static bool is_finished(struct follower *f, int64_t quiet_ns)
{
	enum writer writer = find_writer(f->fd);

	f->saw_writer |= writer == WRITER_PRESENT;
	if (writer == WRITER_PRESENT || quiet_ns < QUIET_NS)
		return false;
	if (writer == WRITER_UNKNOWN)
		return f->between_runs && !f->is_benchmark;
	/* In mid-run, a writer that was never seen may be on another node. */
	return f->between_runs || f->saw_writer;
}

static int check_file(const struct follower *f, struct error *err)
{
	struct stat st;

	if (fstat(f->fd, &st) < 0)
		return error_errno(err, "cannot read %s", f->path);
	if (!S_ISREG(st.st_mode))
		return error_set(err, STATUS_USAGE,
				 "%s is not a plain file; a pipe is followed without --follow",
				 f->path);
	if (st.st_size < f->position)
		return error_set(err, STATUS_FAILED, "%s was overwritten while it was followed",
				 f->path);
	return 0;
}

static ssize_t read_growing(void *follower, void *data, size_t size, struct error *err)
{
	struct follower *f = follower;
	int64_t since_ns = clock_ns(CLOCK_MONOTONIC);

	for (bool is_last_look = false; !(f->was_stopped = interrupt_was_seen()); nap()) {
		if (check_file(f, err) < 0)
			return -1;

		ssize_t got = read_some(f->fd, data, size);
		if (got < 0)
			return error_errno(err, "cannot read %s", f->path);
		if (!f->position && got >= RECOGNIZABLE_SIZE &&
		    !frame_is_recognized(data, (size_t)got))
			return error_set(
				err, STATUS_FAILED,
				"%s is not a log; to follow text, pipe it in from tail -n +1 -f",
				f->path);
		f->position += got;
		if (got || is_last_look)
			return got;
		if (sink_flush(f->sink, err) < 0)
			return -1;
		is_last_look = is_finished(f, clock_ns(CLOCK_MONOTONIC) - since_ns);
	}
	return 0;
}

/* The recorder may have been started only just now. */
static int open_when_there(const char *path, struct error *err)
{
	int64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + CREATION_WAIT_NS;

	for (;; nap()) {
		int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

		if (fd >= 0)
			return fd;
		if (errno != ENOENT || interrupt_was_seen() ||
		    clock_ns(CLOCK_MONOTONIC) > deadline_ns)
			return error_errno(err, "cannot read %s", path);
	}
}

int follow_log(const char *path, struct sink *sink, struct error *err)
{
	struct follower f = { .path = path, .fd = open_when_there(path, err), .sink = sink };
	struct log_event event;
	int rc;

	if (f.fd < 0)
		return -1;
	/* SIGIO would come if a writer opened the file while we held the lease. */
	signal(SIGIO, SIG_IGN);

	struct log_reader *reader = log_reader_new(path, read_growing, &f, 0);
	while ((rc = log_next(reader, &event, err)) > 0) {
		if (event.type == LOG_DAMAGE && f.was_stopped)
			continue;
		if (event.type == LOG_DAMAGE)
			cli_warn_partial("%s", event.damage);
		else
			f.between_runs = event.type == LOG_RUN_END;
		if (event.type == LOG_RUN_END)
			f.is_benchmark = run_info(event.run, INFO_BENCHMARK);
		if ((rc = sink_put(sink, &event, err)) < 0)
			break;
	}
	warn_of_unknown_records(reader, path);
	log_reader_free(reader);
	close(f.fd);
	return rc;
}
