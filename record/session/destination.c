#include "record/session/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/log_lock.h"
#include "common/cli/sibling.h"
#include "record/session/log_name.h"
#include "record/session/provenance.h"

static int create_new(struct destination *d)
{
	d->lock_fd = open(d->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	d->is_new = d->lock_fd >= 0;
	return d->lock_fd;
}

/* It creates the file, so that two recorders that start in one second get two names. */
static int choose_dated_name(struct destination *d, const char *tool, struct error *err)
{
	const char *rank = provenance_rank();
	time_t now = time(NULL);
	struct tm local;
	char date[32] = "";

	if (localtime_r(&now, &local))
		strftime(date, sizeof(date), "%Y%m%d-%H%M%S", &local);

	AUTO_FREE char *stem =
		xasprintf("%s-%s%s%s", tool, date, rank ? "-rank" : "", rank ? rank : "");
	d->path = xasprintf("%s.gpr", stem);
	for (int copy = 2; create_new(d) < 0 && errno == EEXIST; copy++) {
		free(d->path);
		d->path = xasprintf("%s-%d.gpr", stem, copy);
	}
	if (d->is_new)
		return 0;
	return error_set(err, STATUS_FAILED, "cannot create %s here: %s; name a file with -o",
			 d->path, strerror(errno));
}

/* A name with a time never replaces a file. If it is taken, as after a quick restart or in the
 * repeated hour of autumn, the next second serves. */
static int choose_name(struct destination *d, const char *pattern, struct error *err)
{
	for (time_t start = clock_ns(CLOCK_REALTIME) / NS_PER_S;; start++) {
		free(d->path);
		d->path = log_name_at(pattern, start, err);
		if (!d->path)
			return -1;
		if (!log_name_find_time(pattern) || create_new(d) >= 0 || errno != EEXIST)
			return 0;
	}
}

/* The file keeps its content until there is something to write. A pipe or device needs no lock. */
static int lock_file(struct destination *d, struct error *err)
{
	int fd = d->out->fd;
	struct stat st;

	if (fd < 0 && !d->is_new && create_new(d) < 0)
		d->lock_fd = open(d->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	if (fd < 0 && (fd = d->lock_fd) < 0)
		return error_errno(err, "cannot write %s", d->path);
	if (fstat(fd, &st) < 0 || !S_ISREG(st.st_mode) || log_lock_take(fd))
		return 0;
	d->is_new = false;
	return out_refuse_locked(d->out, err);
}

static void find_kind(struct destination *d)
{
	struct stat own, standard;

	if ((d->path ? stat(d->path, &own) : fstat(STDOUT_FILENO, &own)) < 0)
		return;
	d->is_pipe = S_ISFIFO(own.st_mode) || S_ISSOCK(own.st_mode);
	d->is_standard_output =
		!d->path || (fstat(STDOUT_FILENO, &standard) == 0 && !S_ISCHR(own.st_mode) &&
			     own.st_dev == standard.st_dev && own.st_ino == standard.st_ino);
}

static struct out *open_guarded(const char *path, const struct record_options *o,
				char *const *inputs, size_t count, struct error *err)
{
	AUTO_FREE char **all = xcalloc(count + o->requests.count + 1, sizeof(*all));

	for (size_t i = 0; i < count; i++)
		all[i] = inputs[i];
	for (size_t i = 0; i < o->requests.count; i++)
		if (!strncmp(o->requests.items[i], FILE_PREFIX, strlen(FILE_PREFIX)))
			all[count++] = o->requests.items[i] + strlen(FILE_PREFIX);

	return out_open_log(path, count ? all : NULL, count, err);
}

int destination_open(struct destination *d, const char *tool, const struct record_options *o,
		     char *const *inputs, size_t input_count, struct error *err)
{
	const char *pattern = o->output;
	bool is_named = pattern && strcmp(pattern, "-") != 0;

	*d = (struct destination){ .is_dated = !is_named && isatty(STDOUT_FILENO), .lock_fd = -1 };
	if ((is_named && choose_name(d, pattern, err) < 0) ||
	    (d->is_dated && choose_dated_name(d, tool, err) < 0))
		return -1;
	d->out = open_guarded(d->path, o, inputs, input_count, err);
	find_kind(d);
	return d->out ? lock_file(d, err) : -1;
}

int destination_close(struct destination *d, int rc, struct error *err)
{
	struct stat st;

	rc = out_close(d->out, rc, err);
	d->out = NULL;
	if (d->is_new && fstat(d->lock_fd, &st) == 0 && !st.st_size && unlink(d->path) == 0)
		d->is_new = false;
	if (d->path && d->lock_fd >= 0)
		close(d->lock_fd);
	d->is_dated &= d->is_new;
	return rc;
}

int destination_report(const struct destination *d, const char *tool, struct error *err)
{
	char *const argv[] = { (char *)tool, d->path, NULL };
	pid_t pid = sibling_start(argv, STDIN_FILENO, STDOUT_FILENO, err);

	return pid < 0 ? -1 : sibling_wait(pid, tool, err);
}
