/*
 * Reads perf's event syntax: instructions:u, LLC-load-misses, r10c7, sched:sched_switch, msr/tsc/,
 * cpu/event=0xc7,umask=0x10/k, {cycles,instructions}:u. See counters.h to count what it gives.
 */
#ifndef COMMON_PERF_EVENT_H
#define COMMON_PERF_EVENT_H

#include <linux/perf_event.h>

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

/* All zeros is an empty list. */
struct perf_events {
	struct perf_event *items;
	size_t count;
};

/* Appends a comma-separated list. Returns 0, or -1 and leaves `events` as it was. */
int perf_events_parse(struct perf_events *events, int root_fd, const char *text, struct error *err);
/* Leaves an empty list. */
void perf_events_clear(struct perf_events *events);

/* The length of a list's first item: commas between braces or a PMU's slashes do not end it. */
size_t perf_item_length(const char *list);
/* Whether an item is meant as an event, be it a valid one or not. */
bool perf_item_is_event(int root_fd, const char *item);

/* Appends modifiers to an event's name: "cycles:u", "cycles:pu", "msr/tsc/u". */
void perf_add_modifiers(char *name, size_t size, const char *letters);
/* One of the kernel's own counts, which needs no hardware counter and is never multiplexed. */
bool perf_event_is_software(const struct perf_event *event);
/* It happens in the kernel, which is left out, so it would always read 0. */
bool perf_event_is_blind(const struct perf_event *event);

#endif
