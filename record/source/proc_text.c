#include "record/source/proc_text.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/base/strings.h"

ssize_t text_read(int fd, char *text, size_t size)
{
	ssize_t got = pread(fd, text, size - 1, 0);

	text[got < 0 ? 0 : got] = '\0';
	return got;
}

ssize_t text_read_at(int dir_fd, const char *path, char *text, size_t size)
{
	int fd = openat(dir_fd, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	*text = '\0';
	if (fd < 0)
		return -1;

	ssize_t got = text_read(fd, text, size);
	int cause = errno;
	close(fd);
	errno = cause;
	return got;
}

size_t text_scan_uints(const char *text, uint64_t *values, size_t most)
{
	for (size_t count = 0; count < most; count++) {
		uint64_t value = 0;

		while (*text == ' ' || *text == '\t')
			text++;
		if (!is_digit(*text))
			return count;
		for (; is_digit(*text); text++)
			if (__builtin_mul_overflow(value, 10, &value) ||
			    __builtin_add_overflow(value, *text - '0', &value))
				return count;
		values[count] = value;
	}
	return most;
}
