/*
 * Ctrl-C reaches a whole pipeline at once. A tool that reads a pipe outlives it, so that it can
 * finish with what the tool before it still sends. A second Ctrl-C ends it at once.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Does nothing unless fd is a pipe or a socket. */
void interrupt_outlive(int fd);
/* For a tool that would otherwise go on waiting: it asks interrupt_was_seen(), and finishes. */
void interrupt_catch(void);
bool interrupt_was_seen(void);
/* As read_some(). A SIGINT from kill(1) may not have reached the writer, so three seconds after one
 * the input counts as ended. */
ssize_t interrupt_read(int fd, void *data, size_t size);
