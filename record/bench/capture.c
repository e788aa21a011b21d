#include "record/bench/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/io.h"

#define CHUNK_BYTES 32768
#define TAIL_BYTES 4096
#define CONTEXT_BYTES 60
#define BLOCK_BYTES 4096

int capture_reset(struct capture *c, struct error *err)
{
	if (c->fd < 0) {
		c->fd = temp_file_open(err);
		if (c->fd < 0)
			return -1;
		fcntl(c->fd, F_SETFL, O_APPEND);
	}
	capture_measure(c);
	if (c->size && ftruncate(c->fd, 0) < 0)
		return error_errno(err, "cannot empty a temporary file");
	c->size = 0;
	return 0;
}

static int report_no_room(struct error *err)
{
	return error_errno(err, "cannot keep what a command prints in a temporary file (TMPDIR "
				"chooses the folder)");
}

int capture_reserve(const struct capture *c, struct error *err)
{
	/* Not every file system can do this, and on those the check afterwards must serve. */
	if (fallocate(c->fd, FALLOC_FL_KEEP_SIZE, 0, BLOCK_BYTES) < 0 &&
	    (errno == ENOSPC || errno == EDQUOT))
		return report_no_room(err);
	return 0;
}

int capture_check_whole(struct capture *c, struct error *err)
{
	static const char block[BLOCK_BYTES];

	capture_measure(c);
	if (write_all(c->fd, block, sizeof(block)) < 0 || ftruncate(c->fd, c->size) < 0)
		return report_no_room(err);
	return 0;
}

void capture_close(struct capture *c)
{
	if (c->fd >= 0)
		close(c->fd);
	*c = (struct capture){ .fd = -1 };
}

void capture_measure(struct capture *c)
{
	struct stat st;

	c->size = c->fd >= 0 && fstat(c->fd, &st) == 0 ? st.st_size : 0;
}

static size_t read_part(const struct capture *c, off_t start, char *bytes, size_t most)
{
	if (start >= c->size)
		return 0;

	size_t left = (size_t)(c->size - start);
	ssize_t got = pread(c->fd, bytes, left < most ? left : most, start);
	return got < 0 ? 0 : (size_t)got;
}

char *capture_text(const struct capture *c, off_t start, size_t most)
{
	size_t room = (size_t)c->size < most ? (size_t)c->size : most;
	char *text = xcalloc(room + 1, 1);
	size_t size = read_part(c, start, text, room);

	for (size_t i = 0; i < size; i++)
		if (!text[i])
			text[i] = '?';
	return text;
}

char *capture_tail(const struct capture *c)
{
	bool is_cut = c->size > TAIL_BYTES;
	AUTO_FREE char *text = capture_text(c, is_cut ? c->size - TAIL_BYTES : 0, TAIL_BYTES);
	size_t size = strlen(text);

	while (size && text[size - 1] == '\n')
		size--;

	return xasprintf("%s%.*s", is_cut ? "..." : "", (int)size, text);
}

void capture_copy(const struct capture *c, int to_fd)
{
	char bytes[CHUNK_BYTES];
	size_t size;

	for (off_t at = 0; (size = read_part(c, at, bytes, sizeof(bytes))); at += (off_t)size)
		if (write_all(to_fd, bytes, size) < 0)
			return;
}

static char *excerpt(const struct capture *c, off_t line_start, off_t place)
{
	off_t start = place - line_start > CONTEXT_BYTES ? place - CONTEXT_BYTES : line_start;
	AUTO_FREE char *text = capture_text(c, start, (size_t)2 * CONTEXT_BYTES);
	size_t size = strcspn(text, "\n");
	return start >= c->size ? xstrdup("(nothing)")
				: xasprintf("%s%.*s%s", start > line_start ? "..." : "", (int)size,
					    text, place == c->size ? " (the end)" : "");
}

struct difference capture_compare(const struct capture *a, const struct capture *b)
{
	char bytes_a[CHUNK_BYTES], bytes_b[CHUNK_BYTES];
	off_t at = 0, line_start = 0;
	size_t line = 1, same;

	do {
		size_t size_a = read_part(a, at, bytes_a, CHUNK_BYTES);
		size_t size_b = read_part(b, at, bytes_b, CHUNK_BYTES);

		for (same = 0; same < size_a && same < size_b && bytes_a[same] == bytes_b[same];
		     same++) {
			if (bytes_a[same] == '\n') {
				line++;
				line_start = at + (off_t)same + 1;
			}
		}
		at += (off_t)same;
	} while (same == CHUNK_BYTES);
	if (at == a->size && at == b->size)
		return (struct difference){ 0 };
	return (struct difference){ line,
				    { excerpt(a, line_start, at), excerpt(b, line_start, at) } };
}
