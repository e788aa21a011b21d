/*
 * Which phase was in force at a recent time, for a recorder, whose labels come out of time order.
 */
#pragma once

#include "common/base/alloc.h"
#include "common/log/model.h"

struct phase_start {
	int64_t time_ns;
	char *name;
};

/* In time order. All zeros is empty. */
struct phase_history {
	struct phase_start *items;
	size_t count, capacity;
};

/* Ignores a label that starts no phase. */
void phase_history_add(struct phase_history *h, const struct label *label);
const char *phase_history_at(const struct phase_history *h, int64_t time_ns);
void phase_history_forget_before(struct phase_history *h, int64_t time_ns);
void phase_history_clear(struct phase_history *h);
