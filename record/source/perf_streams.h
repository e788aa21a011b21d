/* The streams of some perf events: their units and forms, and the readings that counts become. */
#pragma once

#include "common/perf/counters.h"
#include "record/source/core/source_api.h"

struct perf_streams;

/* Adds a stream to src for each event. Open the events once first, which settles their names. */
struct perf_streams *perf_streams_new(struct setup *setup, struct source *src,
				      const struct perf_events *events, bool of_processes);
/* Accepts NULL. */
void perf_streams_free(struct perf_streams *streams);

/* Starts a run, with every count at 0. */
void perf_streams_begin(struct perf_streams *streams);
/* Takes reads in the order of their stamps. A stamp is taken after its read, so a count can be
 * stale but never ahead of its time. One below the count before it is therefore raised to that. */
void perf_streams_put(struct perf_streams *streams, int64_t time_ns,
		      const struct perf_count *counts);

/* The unit of an event's total in a log, and the scale that leads there. */
const char *perf_stream_unit(const struct perf_event *event, struct number *scale);
