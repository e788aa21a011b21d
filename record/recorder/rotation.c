#include "record/recorder/rotation.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/io.h"
#include "common/base/log_lock.h"
#include "record/session/log_name.h"

struct old_log {
	char *path;
	int64_t modified_ns;
};

struct old_logs {
	ARRAY(struct old_log) list;
};

int rotation_check(const struct rotation *r, struct error *err)
{
	const struct record_options *o = r->options;
	const char *time = o->output ? log_name_find_time(o->output) : NULL;

	if (!r->period_ns)
		return r->keep ? error_set(err, STATUS_USAGE, "--keep needs --rotate") : 0;
	if (!time || strchr(time, '/'))
		return error_set(err, STATUS_USAGE,
				 "--rotate needs a file name with the time in it, as in -o "
				 "logs/gpu-%%t.gpr");
	if (r->period_ns < max_ns(NS_PER_S, o->interval_ns))
		return error_set(err, STATUS_USAGE,
				 "--rotate: a log lasts at least 1s, and at least -I");
	if (o->scan)
		return error_set(err, STATUS_USAGE,
				 "--rotate and --scan exclude each other, since a scanned line may "
				 "come long after its time");
	if (o->kernels)
		return error_set(err, STATUS_USAGE,
				 "--rotate and -K exclude each other, since a launch is reported "
				 "long after its call");
	return 0;
}

/* Not a link, nor another kind of file with such a name, nor a log that is being recorded. */
static bool is_old_log(const char *path, struct stat *st)
{
	if (lstat(path, st) < 0 || !S_ISREG(st->st_mode))
		return false;

	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;

	char start[FRAME_HEADER_SIZE];
	ssize_t size = read_some(fd, start, sizeof(start));
	bool is_log = !size || (size > 0 && frame_is_recognized(start, (size_t)size));
	bool is_old = is_log && !log_lock_is_held(fd);

	close(fd);
	return is_old;
}

static void find_old_logs(const struct rotation *r, struct old_logs *found)
{
	const char *current = r->destination->path, *slash = strrchr(current, '/');
	AUTO_FREE char *prefix = xstrndup(current, slash ? (size_t)(slash + 1 - current) : 0);
	DIR *folder = opendir(*prefix ? prefix : ".");

	if (!folder) {
		cli_warn("--keep: cannot list the folder of %s: %s", current, strerror(errno));
		return;
	}
	for (const struct dirent *entry; (entry = readdir(folder));) {
		AUTO_FREE char *path = xasprintf("%s%s", prefix, entry->d_name);
		struct stat st;

		if (strcmp(path, current) != 0 && log_name_matches(r->options->output, path) &&
		    is_old_log(path, &st))
			*ARRAY_ADD(found->list) =
				(struct old_log){ xstrdup(path), st.st_mtim.tv_sec * NS_PER_S +
									 st.st_mtim.tv_nsec };
	}
	closedir(folder);
}

/* Names alone would mislead, since local time steps back each autumn. */
static int newest_first(const void *left, const void *right)
{
	const struct old_log *a = left, *b = right;

	return COMPARE(b->modified_ns, a->modified_ns) ?: strcmp(b->path, a->path);
}

void rotation_prune(const struct rotation *r)
{
	struct old_logs found = { 0 };

	if (!r->keep)
		return;
	find_old_logs(r, &found);
	ARRAY_SORT(found.list, newest_first);
	for (size_t i = 0; i < found.list.count; i++) {
		AUTO_FREE char *path = found.list.items[i].path;

		if (i + 1 >= (size_t)r->keep && unlink(path) < 0 && errno != ENOENT)
			cli_warn("--keep: cannot delete %s: %s", path, strerror(errno));
	}
	free(found.list.items);
}

struct out *rotation_next_file(void *rotation, struct error *err)
{
	const struct rotation *r = rotation;
	struct destination next, done = *r->destination;
	int rc = destination_open(&next, "gpurec", r->options, NULL, 0, err);

	if (rc < 0)
		done = next;
	else
		*r->destination = next;
	rc = destination_close(&done, rc, err);
	free(done.path);
	if (rc < 0)
		return NULL;
	rotation_prune(r);
	return next.out;
}
