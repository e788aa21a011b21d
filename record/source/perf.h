/* What the label source needs of the perf events, so that a program can read them at a label. */
#pragma once

#include "common/perf/group.h"
#include "record/source/core/source_api.h"

struct perf_source;

/* The events that count the recorded processes, or NULL if there are none. */
struct perf_source *perf_source_of_processes(const struct setup *setup);
/* This run's groups. From now until its end, all reads wait for perf_source_settle(). */
const struct perf_group *perf_source_share(struct perf_source *p, size_t *group_count);
/* Takes a perf_groups_read() that was done just before time_ns, unless that time is settled. */
void perf_source_take(struct perf_source *p, int64_t time_ns, const uint64_t *words,
		      size_t word_count);
/* No more reads from before until_ns will be taken. */
void perf_source_settle(struct perf_source *p, int64_t until_ns);
