/* Runs another of our tools, looking beside this program first and then on PATH. */
#pragma once

#include <sys/types.h>

#include "common/base/error.h"

/* argv[0] is the tool's name. It gets the descriptors as its standard input and output. Returns its
 * pid, or -1. */
pid_t sibling_start(char *const *argv, int input_fd, int output_fd, struct error *err);
/* Returns its exit status, or -1 if a signal ended it. It has printed its own errors. */
int sibling_wait(pid_t pid, const char *name, struct error *err);
