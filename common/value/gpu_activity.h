/* Works out from a device's launches when it was busy, and with what, and when it was starved. */
#pragma once

#include "common/base/time_heap.h"
#include "common/log/launch.h"

/* The first three are also the classes of launches, and each hides those after it. */
enum activity { BUSY_COMPUTE, BUSY_COLLECTIVE, BUSY_COPY, BUSY, STARVED, ACTIVITIES };

/* Gets an activity's total so far, wherever it starts or stops. So between two of these it either
 * held throughout or did not hold at all. Each activity's times rise. */
typedef void activity_total_fn(void *context, enum activity activity, int64_t time_ns,
			       int64_t total_ns);

struct gpu_activity {
	activity_total_fn *give;
	void *context;
	int64_t now_ns;
	struct time_heap edges; /* the starts and ends still to come */
	uint64_t running[BUSY], waiting;
	unsigned held; /* a bit for each activity that held just before now_ns */
	int64_t total_ns[ACTIVITIES], given_ns[ACTIVITIES];
};

/* BUSY_COMPUTE, or BUSY_COLLECTIVE for a kernel that passes data between GPUs. */
enum activity kernel_activity(const char *name);

/* The device has had nothing to do until now_ns. */
void gpu_activity_init(struct gpu_activity *a, int64_t now_ns, activity_total_fn *give,
		       void *context);
/* Gives one total as it stands. */
void gpu_activity_give(struct gpu_activity *a, enum activity activity);
/* Takes launches in the log's order. */
void gpu_activity_add(struct gpu_activity *a, const struct launch *launch, enum activity class);
/* Gives every total at time_ns, before which no further launch will come. */
void gpu_activity_settle(struct gpu_activity *a, int64_t time_ns);
void gpu_activity_free(struct gpu_activity *a);
