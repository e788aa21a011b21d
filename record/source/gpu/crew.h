/*
 * Runs calls that may block away from the recording loop. One thread does them all while they are
 * quick. Whenever the queue stalls, another joins in, so a slow call delays nothing but itself.
 * All of these functions are for the loop's thread.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/error.h"

struct crew;

/* The first member of the caller's struct, which is the crew's from queueing until collection. */
struct job {
	void (*run)(struct job *job);
	int64_t started_ns, ended_ns; /* CLOCK_MONOTONIC */
	bool is_awaited;	      /* by crew_wait() */
	bool is_out;		      /* with the crew; only the loop's thread uses this */
	struct job *next;
};

/* `stall_ns` is how long queued jobs wait for each further thread. Returns NULL on failure. */
struct crew *crew_new(int64_t stall_ns, struct error *err);
/* Returns false, having freed nothing, if a job is stuck: what that uses must then stay. */
bool crew_free(struct crew *crew);

/* Readable when crew_collect() has work to do. */
int crew_wake_fd(const struct crew *crew);
/* Takes a job that is not out, for crew_start() to set going. */
void crew_add(struct crew *crew, struct job *job);
void crew_start(struct crew *crew);
/* The jobs that have ended, linked by `next`. Every other will end later than this call began. */
struct job *crew_collect(struct crew *crew);
/* Waits for the jobs that are awaited, but no longer than `most_ns`. */
void crew_wait(struct crew *crew, int64_t most_ns);
