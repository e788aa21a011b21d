/*
 * Runs calls that may block away from the recording loop. One thread does them all while they are
 * quick. Whenever the queue stalls, another joins in, so a slow call delays nothing but itself.
 * All of these functions are for the loop's thread.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/error.h"

struct job_pool;

/* The first member of the caller's struct. The pool owns it from queueing until collection. */
struct job {
	void (*run)(struct job *job);
	int64_t started_ns, ended_ns; /* CLOCK_MONOTONIC */
	bool is_awaited;	      /* by job_pool_wait() */
	bool is_out;		      /* with the job pool; only the loop's thread uses this */
	struct job *next;
};

/* `stall_ns` is how long queued jobs wait for each further thread. Returns NULL on failure. */
struct job_pool *job_pool_new(int64_t stall_ns, struct error *err);
/* Returns false, having freed nothing, if a job is stuck: what that uses must then stay. */
bool job_pool_free(struct job_pool *job_pool);

/* Readable when job_pool_collect() has work to do. */
int job_pool_wake_fd(const struct job_pool *job_pool);
/* Queues a job that is not already running. job_pool_start() sets it going. */
void job_pool_add(struct job_pool *job_pool, struct job *job);
/*
 * Without `wakes`, neither the jobs' end nor a stall makes the descriptor readable before the next
 * job_pool_collect(). That saves a wake-up and a timer, for a caller that soon collects anyway.
 */
void job_pool_start(struct job_pool *job_pool, bool wakes);
/* The jobs that have ended, linked by `next`. All other jobs will end after this call began. */
struct job *job_pool_collect(struct job_pool *job_pool);
/* Waits for the jobs that are awaited, but no longer than `most_ns`. */
void job_pool_wait(struct job_pool *job_pool, int64_t most_ns);
