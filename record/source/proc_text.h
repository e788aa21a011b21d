/* The small text files of proc and sysfs. */
#pragma once

#include <sys/types.h>

#include "common/base/number.h"

#define MIB_PER_KIB number_decimal(9765625, -10)

/* Reads from the file's start, and ends the text with a NUL. Returns its length, or -1 and "". */
ssize_t text_read(int fd, char *text, size_t size);
/* The same for a file that is not kept open. */
ssize_t text_read_at(int dir_fd, const char *path, char *text, size_t size);
/* Reads up to `most` whole numbers with blanks before each. Returns how many there were. */
size_t text_scan_uints(const char *text, uint64_t *values, size_t most);
