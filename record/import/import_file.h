/* Imports one input: finds its format, reads it, and reports what was left out. */
#pragma once

#include "record/import/import.h"

/* Imports what fd holds. It stays the caller's. Input that gives no run is a failure. */
int import_fd(int fd, const char *name, const struct import_options *options,
	      struct log_writer *log, struct error *err);
