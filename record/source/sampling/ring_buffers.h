/* A sampling event on some threads or on every CPU, with one ring buffer per CPU. */
#pragma once

#include "common/perf/counters.h"

/* What follows the header of a PERF_RECORD_SAMPLE. A call chain may come after it. */
struct ring_sample {
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time, period;
};

struct rings;

/* Opens it disabled. It may change the event's name. */
struct rings *rings_open(struct perf_event *event, const struct perf_target *target, int64_t hz,
			 bool call_graphs, struct error *err);
/* Accepts NULL. */
void rings_close(struct rings *r);

/* Readable when a ring is a quarter full. */
int rings_fd(const struct rings *r);
void rings_enable(struct rings *r);
void rings_disable(struct rings *r);

/* The record is whole and aligned, and good until this returns. Times are on CLOCK_MONOTONIC. */
typedef void ring_record_fn(void *context, const struct perf_event_header *record, size_t ring,
			    int64_t time_ns);
/* Gives the records of all rings from before a time, in order of time. */
void rings_drain(struct rings *r, int64_t before_ns, ring_record_fn *take, void *context);

struct ring_losses {
	uint64_t records; /* that found no room; 0 before Linux 6.0, which tells only in the ring */
	bool lost_counter; /* other events took the hardware counter */
};

struct ring_losses rings_losses(const struct rings *r);
