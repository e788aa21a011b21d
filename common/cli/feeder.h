/* A pipe cannot be rewound, so a child passes on what was read from it, and then the rest. */
#pragma once

#include <sys/types.h>

#include "common/base/bytes.h"
#include "common/base/error.h"

/* Replaces *fd with a pipe that gives `peeked` first. Returns the child's pid, or -1. */
pid_t feeder_start(int *fd, const struct bytes *peeked, struct error *err);
