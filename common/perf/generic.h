/* The events that have one name on every CPU: hardware, cache and software. */
#pragma once

#include "common/perf/pmu.h"

/* Gives perf_event_attr's type and config for a name, in any of perf's spellings. */
bool perf_generic_find(const char *name, uint32_t *type, uint64_t *config);
/* Calls `take` with the usual name of each, whether or not this machine can count it. */
void perf_generic_each(perf_name_fn *take, void *context);
