/*
 * Reads perf's event syntax: instructions:u, LLC-load-misses, r10c7, sched:sched_switch, msr/tsc/,
 * cpu/event=0xc7,umask=0x10/k, {cycles,instructions}:u. See counters.h to count what it gives.
 */
#pragma once

#include <linux/perf_event.h>

#include "common/perf/event_types.h"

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
