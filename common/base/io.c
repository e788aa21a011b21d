#include "common/base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* After a failed call: is it worth another try? Waits until it is. */
static bool may_retry(int fd, short events)
{
	if (errno != EAGAIN)
		return errno == EINTR;
	poll(&(struct pollfd){ .fd = fd, .events = events }, 1, -1);
	return true;
}

ssize_t read_some(int fd, void *data, size_t size)
{
	ssize_t got;

	do
		got = read(fd, data, size);
	while (got < 0 && may_retry(fd, POLLIN));
	return got;
}

int write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = write(fd, (const char *)data + done, size - done);

		if (put >= 0)
			done += (size_t)put;
		else if (!may_retry(fd, POLLOUT))
			return -1;
	}
	return 0;
}

int temp_file_open(struct error *err)
{
	const char *dir = getenv("TMPDIR");
	char path[PATH_MAX];

	if (!dir || !*dir)
		dir = "/tmp";
	snprintf(path, sizeof(path), "%s/gpurec.XXXXXX", dir);
	int fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return error_errno(
			err, "cannot make a temporary file in %s (TMPDIR chooses the folder)", dir);
	unlink(path);
	return fd;
}
