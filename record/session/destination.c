#include "record/session/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/cli/sibling.h"
#include "record/session/provenance.h"

/* It creates the file, so that two recorders that start in one second get two names. */
static char *claim_dated_name(const char *tool, struct error *err)
{
	const char *rank = provenance_rank();
	time_t now = time(NULL);
	struct tm local;
	char date[32] = "";

	if (localtime_r(&now, &local))
		strftime(date, sizeof(date), "%Y%m%d-%H%M%S", &local);

	AUTO_FREE char *stem =
		xasprintf("%s-%s%s%s", tool, date, rank ? "-rank" : "", rank ? rank : "");
	char *name = xasprintf("%s.gpr", stem);
	int fd;
	for (int copy = 2; (fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0 &&
			   errno == EEXIST;
	     copy++) {
		free(name);
		name = xasprintf("%s-%d.gpr", stem, copy);
	}
	if (fd >= 0) {
		close(fd);
	} else {
		error_set(err, STATUS_FAILED, "cannot create %s here: %s; name a file with -o",
			  name, strerror(errno));
		free(name);
		name = NULL;
	}
	return name;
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

	struct out *out = out_open_log(path, count ? all : NULL, count, err);
	return out;
}

int destination_open(struct destination *d, const char *tool, const struct record_options *o,
		     char *const *inputs, size_t input_count, struct error *err)
{
	const char *pattern = o->output;
	bool is_named = pattern && strcmp(pattern, "-") != 0;

	*d = (struct destination){ .is_dated = !is_named && isatty(STDOUT_FILENO) };
	if (is_named || d->is_dated) {
		d->path = is_named ? provenance_expand(pattern, err) : claim_dated_name(tool, err);
		if (!d->path)
			return -1;
	}
	d->out = open_guarded(d->path, o, inputs, input_count, err);
	find_kind(d);
	return d->out ? 0 : -1;
}

int destination_close(struct destination *d, int rc, struct error *err)
{
	struct stat st;

	rc = out_close(d->out, rc, err);
	d->out = NULL;
	if (d->is_dated && d->path && stat(d->path, &st) == 0 && !st.st_size)
		d->is_dated = unlink(d->path) < 0;
	d->is_dated &= d->path != NULL;
	return rc;
}

int destination_report(const struct destination *d, const char *tool, struct error *err)
{
	char *const argv[] = { (char *)tool, d->path, NULL };
	pid_t pid = sibling_start(argv, STDIN_FILENO, STDOUT_FILENO, err);

	return pid < 0 ? -1 : sibling_wait(pid, tool, err);
}
