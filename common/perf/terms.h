/* What stands between the slashes of pmu/.../. */
#pragma once

#include "common/perf/event_types.h"

/* Where the config of a hardware or cache event names its PMU on a hybrid CPU. */
#define PERF_CORE_TYPE_SHIFT 32

/* Reads a raw event's name, rHEX. */
bool perf_parse_raw(const char *name, uint64_t *config);
/* Whether the PMU has an event of that name in sysfs. */
bool perf_pmu_has_event(int root_fd, const struct perf_pmu *pmu, const char *name);
/* Fills `encoding`, whose PMU is set, from comma-separated terms. They may also set the event's
 * scale, unit and name. Returns 0, or -1. */
int perf_terms_apply(int root_fd, const char *terms, struct perf_event *event,
		     struct perf_encoding *encoding, struct error *err);
