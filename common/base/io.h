/* File descriptors, without the short counts and interruptions. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

#include "common/base/error.h"

/* One read, which waits even on a non-blocking descriptor. Returns as read(2) does. */
ssize_t read_some(int fd, void *data, size_t size);
/* Returns 0, or -1 with errno. */
int write_all(int fd, const void *data, size_t size);
/* A file with no name under $TMPDIR, open to read and write. Returns its descriptor, or -1. */
int temp_file_open(struct error *err);
