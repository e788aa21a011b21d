#include "common/output/out.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/io.h"
#include "common/base/log_lock.h"

static bool is_same_file(const struct stat *output, const char *input)
{
	struct stat st;

	return (strcmp(input, "-") ? stat(input, &st) : fstat(STDIN_FILENO, &st)) == 0 &&
	       st.st_dev == output->st_dev && st.st_ino == output->st_ino;
}

static int check_not_input(const struct out *o, char *const *inputs, size_t count,
			   struct error *err)
{
	struct stat st;

	if (!inputs || (o->path ? stat(o->path, &st) : fstat(o->fd, &st)) < 0 ||
	    !S_ISREG(st.st_mode))
		return 0;
	for (size_t i = 0; i < (count ? count : 1); i++)
		if (is_same_file(&st, count ? inputs[i] : "-"))
			return error_set(err, STATUS_USAGE,
					 "%s is also an input; write to another file", o->name);
	return 0;
}

int out_refuse_locked(const struct out *o, struct error *err)
{
	return error_set(err, STATUS_FAILED,
			 "%s is being recorded by another process; write to another file (in "
			 "gpurec -o, %%r gives each rank its own)",
			 o->name);
}

static int check_not_locked(const struct out *o, struct error *err)
{
	int fd = open(o->path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return 0;

	bool is_locked = log_lock_is_held(fd);
	close(fd);
	return is_locked ? out_refuse_locked(o, err) : 0;
}

/* Finds out now what would otherwise show only after the work. */
static int check_writable(struct out *o, struct error *err)
{
	struct stat st;

	if (stat(o->path, &st) == 0 && !S_ISREG(st.st_mode)) {
		o->fd = open(o->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		return o->fd < 0 ? error_errno(err, "cannot write %s", o->path) : 0;
	}
	if (access(o->path, W_OK) == 0)
		return check_not_locked(o, err);

	AUTO_FREE char *copy = xstrdup(o->path);
	bool can_create = errno == ENOENT && access(dirname(copy), W_OK | X_OK) == 0;
	int rc = can_create ? 0 : error_errno(err, "cannot write %s", o->path);
	return rc;
}

size_t out_measure_width(const struct out *o)
{
	struct winsize size;

	return ioctl(o->fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

struct out *out_open(const char *path, char *const *inputs, size_t input_count, struct error *err)
{
	struct out *o = xcalloc(1, sizeof(*o));
	const char *no_colour = getenv("NO_COLOR"), *term = getenv("TERM");

	o->path = path && strcmp(path, "-") != 0 ? path : NULL;
	o->name = o->path ? path : "standard output";
	o->fd = o->path ? -1 : STDOUT_FILENO;
	if (check_not_input(o, inputs, input_count, err) < 0 ||
	    (o->path && check_writable(o, err) < 0)) {
		free(o);
		return NULL;
	}
	o->is_terminal = isatty(o->fd);
	o->width = out_measure_width(o);
	o->colour =
		o->is_terminal && !(no_colour && *no_colour) && !(term && !strcmp(term, "dumb"));
	return o;
}

struct out *out_open_log(const char *path, char *const *inputs, size_t input_count,
			 struct error *err)
{
	struct out *o = out_open(path, inputs, input_count, err);

	if (!o || !o->is_terminal)
		return o;
	out_close(
		o,
		error_set(
			err, STATUS_USAGE,
			"a log is not written to a terminal; use -o FILE, or pipe it into another tool"),
		err);
	return NULL;
}

static void write_through(struct out *o, const void *data, size_t size)
{
	if (o->failure)
		return;
	if (o->fd < 0)
		o->fd = open(o->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (o->fd < 0 || write_all(o->fd, data, size) < 0)
		o->failure = errno;
}

void out_drain(struct out *o)
{
	if (o->used)
		write_through(o, o->buffer, o->used);
	o->used = 0;
}

int out_flush(struct out *o, struct error *err)
{
	out_drain(o);
	/* SIGPIPE is ignored or blocked, but a closed pipe is still nothing to complain of. */
	if (o->failure == EPIPE)
		return error_set(err, STATUS_FAILED, "%s", "");
	errno = o->failure;
	return o->failure ? error_errno(err, "cannot write %s", o->name) : 0;
}

int out_write_frame(void *out, const void *data, size_t size, struct error *err)
{
	write_through(out, data, size);
	return out_flush(out, err);
}

int out_close(struct out *o, int rc, struct error *err)
{
	if (!o)
		return rc;

	/* What came before a failure still counts, and failing to write it is the worse error. */
	if (rc >= 0 || o->fd >= 0 || err->status > STATUS_USAGE) {
		write_through(o, o->buffer, o->used);
		o->used = 0;
	}
	if (o->path && o->fd >= 0 && close(o->fd) < 0 && !o->failure)
		o->failure = errno;
	o->used = 0;
	if (out_flush(o, err) < 0)
		rc = -1;
	free(o);
	return rc;
}

void out_bytes(struct out *o, const void *data, size_t size)
{
	if (size > OUT_BUFFER_SIZE) {
		out_drain(o);
		write_through(o, data, size);
	} else if (size) {
		memcpy(out_room(o, size), data, size);
		o->used += size;
	}
}

void out_printf(struct out *o, const char *fmt, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(fmt);
	out_text(o, text);
}
