/* Opens one event, and says why that failed. counters.h opens and reads a whole list. */
#pragma once

#include <sys/types.h>

#include "common/perf/event.h"

/* As perf_event_open(2) takes them: pid 0 is the calling thread, and -1 is any task or CPU. */
struct perf_place {
	pid_t pid;
	int cpu;
};

/*
 * Opens one of the event's encodings, close-on-exec. `how` has the rest: inherit, sampling, the
 * read format. Where the kernel may not be counted and the event names no mode, it becomes
 * user-only, and its name gains ":u". Returns a descriptor; or -1, with errno, and cause and cure
 * in err.
 */
int perf_event_open_one(struct perf_event *event, const struct perf_encoding *encoding,
			const struct perf_event_attr *how, struct perf_place place, int group_fd,
			struct error *err);

/* A failed perf_event_open(2). */
struct perf_refusal {
	int cause; /* its errno */
	const struct perf_event *event;
	struct perf_place place;
	bool needs_kernel, in_group, samples;
	int paranoid; /* kernel.perf_event_paranoid, or PERF_PARANOID_UNKNOWN */
	bool privileged;
};

#define PERF_PARANOID_UNKNOWN (-100)

/* Words the cause and the cure, and returns -1. */
int perf_explain(const struct perf_refusal *refusal, struct error *err);
