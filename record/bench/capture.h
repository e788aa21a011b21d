/* What a command prints, kept in a temporary file. A pipe would need reading during the run. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "common/base/error.h"

/* Set fd to -1 for one that is not open. */
struct capture {
	int fd;
	off_t size; /* as of capture_measure() */
};

/* Opens it, or empties it. */
int capture_reset(struct capture *c, struct error *err);
/*
 * A command may not notice that its writes failed, and a check would then pass on what is missing.
 * So around a command whose output is checked: the first sets room aside for the start of it, and
 * the second fails if the file can take no more.
 */
int capture_reserve(const struct capture *c, struct error *err);
int capture_check_whole(struct capture *c, struct error *err);
void capture_close(struct capture *c);
void capture_measure(struct capture *c);

/* At most `most` bytes from `start` on, with ? for each NUL. The caller frees it. */
char *capture_text(const struct capture *c, off_t start, size_t most);
/* Its end, for a message. */
char *capture_tail(const struct capture *c);
void capture_copy(const struct capture *c, int to_fd);

/* Where two first differ, by their first `size` bytes. */
struct difference {
	size_t line;	/* from 1; 0 if they are the same */
	char *texts[2]; /* around that place; the caller frees them */
};

struct difference capture_compare(const struct capture *a, const struct capture *b);
