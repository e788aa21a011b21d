/* The name in -o, where %h is the host, %r the rank, %t the log's start and %% a percent sign. */
#pragma once

#include <stdbool.h>
#include <time.h>

#include "common/base/error.h"

/* The caller frees it. NULL if the pattern is wrong. */
char *log_name_at(const char *pattern, time_t start, struct error *err);
/* Is that the pattern's name for some time? */
bool log_name_matches(const char *pattern, const char *path);
/* Where the pattern's first %t is, or NULL. */
const char *log_name_find_time(const char *pattern);
