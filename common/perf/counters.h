/*
 * Counts a list of events on some threads, or on every CPU, and adds up the parts. Software events
 * share one group, so that one read gets them all. So do the events within a pair of braces.
 */
#pragma once

#include "common/perf/event.h"
#include "common/perf/group.h"
#include "common/perf/open.h"

struct perf_counters;

/* The events of a device's PMU, such as i915 or power, count that device whatever the target. */
struct perf_target {
	const pid_t *threads; /* 0 is the calling one. With none, every CPU is counted. */
	size_t thread_count;
	bool inherit;	     /* also the threads and processes that they start later */
	bool enable_on_exec; /* in place of perf_counters_enable(), which then starts only devices
			      */
};

enum perf_count_state {
	PERF_READ_OK,
	PERF_READ_EVICTED, /* a pinned event lost its counter */
	PERF_READ_FAILED,
};

/*
 * Unscaled, and cumulative since the opening. With running below enabled, the event had a counter
 * for only that part of the time; or, if it is on_some_cores, the threads ran on the other cores.
 */
struct perf_count {
	uint64_t value, enabled_ns, running_ns;
	enum perf_count_state state;
};

/* Opens the events, disabled. It may change their names and on_some_cores, and keeps no pointer to
 * them. Threads that have ended are passed over. Returns NULL, with errno, on failure. */
struct perf_counters *perf_counters_open(struct perf_events *events,
					 const struct perf_target *target, struct error *err);
/* Accepts NULL. */
void perf_counters_close(struct perf_counters *counters);

/* These return 0, or -1 with errno. */
int perf_counters_enable(struct perf_counters *counters);
int perf_counters_disable(struct perf_counters *counters);
/* Fills one count for each event. */
void perf_counters_read(struct perf_counters *counters, struct perf_count *counts);

/* The two halves of a read, so that another process can do the first: see perf_groups_read(). */
const struct perf_group *perf_counters_groups(const struct perf_counters *counters, size_t *count);
void perf_counters_decode(const struct perf_counters *counters, const uint64_t *words,
			  struct perf_count *counts);
