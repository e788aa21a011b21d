/* file:PATH: the first number in a file, as a level. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "record/source/core/source_api.h"
#include "record/source/proc_text.h"

#define MAX_BYTES 4096
/* Some sensors take a second to answer, and so may a network's file system. So each file is read on
 * a thread of its own, until there are this many. Further files share those. */
#define MAX_THREADS 32
/* A file that had to wait this long for those before it gets a stamp of its own. */
#define STAMP_SLACK_NS NS_PER_MS

struct file {
	const char *path;
	int stream;
};

struct file_source {
	struct source source;
	ARRAY(struct file) files;
};

struct found {
	struct number value;
	bool ends_at_comma; /* as in 41,5 or 1,234: it may have gone on */
};

/* A number that is part of a word, as in "gpu0: 41", does not count. */
static bool find_number(const char *text, size_t size, struct found *found)
{
	for (size_t at = 0; at < size; at++) {
		if (at && (isalnum((unsigned char)text[at - 1]) || strchr("_.", text[at - 1])))
			continue;
		if (!strncmp(text + at, "0x", 2) && isxdigit((unsigned char)text[at + 2])) {
			char *after;

			errno = 0;
			found->value = number_from_uint(strtoull(text + at, &after, 16));
			return !errno && after < text + MAX_BYTES;
		}

		size_t end = at + number_scan(text + at, size - at, &found->value);
		if (end > at) {
			found->ends_at_comma =
				text[end] == ',' && isdigit((unsigned char)text[end + 1]);
			return end < MAX_BYTES;
		}
	}
	return false;
}

/* By name each time, since a program may replace the file. errno is 0 if it has no number. */
static bool read_number(const char *path, struct found *found)
{
	char text[MAX_BYTES + 1];
	ssize_t size = text_read_at(AT_FDCWD, path, text, sizeof(text));

	if (size < 0)
		return false;
	while (size && !text[size - 1])
		size--;

	/* UTF-16 or binary data would give a digit or two, and not the number. */
	bool has_number = strlen(text) == (size_t)size && find_number(text, (size_t)size, found);
	errno = 0;
	return has_number;
}

static void read_file(struct source *src, const struct file *f, int64_t now_ns)
{
	struct found found = { 0 };

	if (!read_number(f->path, &found)) {
		source_put_missing(src, f->stream, now_ns,
				   errno == EACCES ? MISSING_DENIED : MISSING_FAILED);
		return;
	}
	if (found.ends_at_comma)
		source_warn(src, "%s: the number is read only up to its comma", f->path);
	source_put_value(src, f->stream, now_ns, found.value);
}

static void file_read(struct source *src, int64_t now_ns)
{
	const struct file_source *s = (struct file_source *)src;

	for (size_t i = 0; i < s->files.count; i++) {
		if (i && source_now_ns(src) - now_ns > STAMP_SLACK_NS)
			now_ns = source_now_ns(src);
		read_file(src, &s->files.items[i], now_ns);
	}
}

static void file_close(struct source *src)
{
	free(((struct file_source *)src)->files.items);
	free(src);
}

static int check_file(struct setup *setup, const char *path, struct error *err)
{
	struct found found;
	struct stat st = { 0 };

	if (stat(path, &st) == 0 && !S_ISREG(st.st_mode))
		return error_set(err, STATUS_FAILED,
				 "cannot record " FILE_PREFIX "%s: it is not a plain file", path);
	if (read_number(path, &found))
		return 0;
	if (errno == ENOENT || errno == ENOTDIR)
		return error_set(err, STATUS_FAILED,
				 "cannot record " FILE_PREFIX
				 "%s: %s; it must exist at the start, if only empty",
				 path, strerror(errno));
	if (errno == EACCES)
		return error_set(err, STATUS_FAILED,
				 "cannot record " FILE_PREFIX
				 "%s: %s; run as a user who may read it",
				 path, strerror(errno));
	/*
	 * A program may be about to fill the file, or a device about to wake, so this is no error.
	 */
	if (errno)
		setup_warn(setup, "%s cannot be read for now: %s", path, strerror(errno));
	else if (st.st_size)
		return error_set(
			err, STATUS_FAILED,
			"cannot record " FILE_PREFIX
			"%s: it is not ASCII or UTF-8 text with a number in its first %d bytes",
			path, MAX_BYTES);
	return 0;
}

source_open_fn file_open;
int file_open(struct setup *setup, struct error *err)
{
	static const struct source_ops ops = { .name = "file",
					       .read = file_read,
					       .close = file_close };
	struct file_source *sources[MAX_THREADS] = { 0 };
	size_t count = 0;

	setup_list(setup, FILE_PREFIX "PATH", NULL, "the first number in any file");
	for (size_t i = 0; i < setup->requests.count; i++) {
		const char *name = setup->requests.items[i].text;

		if (strncmp(name, FILE_PREFIX, strlen(FILE_PREFIX)) != 0)
			continue;
		if (check_file(setup, name + strlen(FILE_PREFIX), err) < 0)
			return -1;

		struct file_source **s = &sources[count++ % MAX_THREADS];
		if (!*s) {
			*s = xcalloc(1, sizeof(**s));
			setup_add_source(setup, &(*s)->source, &ops);
			(*s)->source.has_thread = true;
		}

		int stream = source_add_stream(&(*s)->source, &(struct stream){ .name = name },
					       OFFER_ALWAYS);
		*ARRAY_ADD((*s)->files) = (struct file){ name + strlen(FILE_PREFIX), stream };
	}
	return 0;
}
