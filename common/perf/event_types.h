/* A perf event as it was typed, and as the kernel must be asked for it. */
#pragma once

#include "common/perf/pmu.h"

#define PERF_MAX_EVENTS 256
#define PERF_EVENT_NAME_SIZE 256

/* An event on one PMU, whose name is "" for the kernel's fixed types. */
struct perf_encoding {
	struct perf_pmu pmu;
	uint32_t type;
	uint64_t config[PERF_CONFIG_WORDS];
};

enum perf_modifier {
	PERF_MOD_USER = 1,
	PERF_MOD_KERNEL = 2,
	PERF_MOD_HYPERVISOR = 4,
	PERF_MOD_GUEST = 8,
	PERF_MOD_HOST = 16,
	PERF_MOD_NOT_IDLE = 32,
	PERF_MOD_PINNED = 64,
	PERF_MOD_MODES = PERF_MOD_USER | PERF_MOD_KERNEL | PERF_MOD_HYPERVISOR,
};

struct perf_event {
	char typed[PERF_EVENT_NAME_SIZE];    /* with its group's modifiers; or its name= term */
	char name[PERF_EVENT_NAME_SIZE + 2]; /* the same, until opening it adds ":u" */
	unsigned group;			     /* the same within one pair of braces; else 0 */
	unsigned modifiers, precision;
	char scale[64], unit[32]; /* as sysfs words them, or "". The clocks' unit is "ns". */
	bool lacks_pmu;		  /* it needs the CPU's PMU, and sysfs shows none */
	bool on_some_cores;	  /* not on every core type of a hybrid CPU */
	size_t encoding_count;	  /* 1, or one for each core type */
	struct perf_encoding *encodings;
};
