/* One libFuzzer program holds every target; FUZZ_TARGET names the one to run. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/bytes.h"

#define REQUIRE(condition) \
	((condition) ? (void)0 : (fprintf(stderr, "not true: %s\n", #condition), abort()))

/* A NUL follows the data. */
typedef void fuzz_fn(const char *data, size_t size);

fuzz_fn fuzz_log, fuzz_values, fuzz_frames, fuzz_import, fuzz_detect;
fuzz_fn fuzz_events, fuzz_derive, fuzz_where, fuzz_keys, fuzz_report, fuzz_words, fuzz_labels,
	fuzz_launches, fuzz_fdinfo;

/* The log with its frames inflated and their sizes and checksums put right. The caller frees it. */
struct bytes fuzz_reframe(const void *data, size_t size);
/* Reads a log plainly and in bulk, which must agree. Returns whether it is whole. */
bool fuzz_read_log(const void *log, size_t size);
/* Gives the log to the tool that `choice` picks. */
void fuzz_use_log(const void *log, size_t size, unsigned choice);

/*
 * Runs a command of one of our tools in this process, with the data as its standard input: a file,
 * or a pipe that gives it in pieces. Returns the exit status. The output is good until the next
 * call, and is cut as a full disk would cut it.
 */
int fuzz_run_tool(const char *command, const void *data, size_t size, bool as_pipe,
		  struct cursor *output);
