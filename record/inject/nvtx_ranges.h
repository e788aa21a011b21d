/*
 * Turns NVTX's ranges into labels. A label's end names its range and NVTX's does not, so the names
 * of open ranges are kept here. An end with no beginning is ignored, and what a thread or a process
 * leaves open ends with it. A domain is its name, which is kept in one place, or NULL.
 */
#pragma once

#include <stdint.h>

#define NVTX_MAX_DEPTH 4096    /* of one thread's pushed ranges; past it the oldest ends */
#define NVTX_MAX_STARTED 32768 /* ranges that are started and not ended; likewise */

/* Call this before the rest, any number of times. */
void ranges_prepare(void);

/* These two give the range's depth in its domain, counted from 0, or -1. */
int range_push(const char *domain, const char *text);
int range_pop(const char *domain);

uint64_t range_start(const char *domain, const char *text);
void range_end(uint64_t id);
void range_mark(const char *domain, const char *text);
