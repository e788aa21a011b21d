/*
 * Joins one process's launches to their calls, their names and their GPUs. CUPTI delivers these in
 * any order, and a call may have no launch, or many. So the latest calls are kept, and a launch
 * waits for a while for what it lacks.
 */
#pragma once

#include "record/source/kernels/output.h"

#define JOIN_CALLS (1u << 18) /* a call is kept until so many later ids have come */
#define JOIN_MAX_WAITING                                                        \
	(1u << 16) /* launches; past that, the oldest go on with what they have \
		    */

/* Set the first two members, and zero the rest. Times are on CLOCK_MONOTONIC. */
struct join {
	struct launch_output *output;
	uint32_t process;

	bool has_all_devices; /* so a launch waits for no more of them */
	struct joined_device {
		bool is_known;
		uint32_t gpu;
	} devices[TRACER_MAX_DEVICES];
	const char **names;	 /* by slot */
	struct kept_call *calls; /* by id, modulo JOIN_CALLS */
	ARRAY(struct traced_launch) waiting;
	uint32_t calls_since_sweep;
	int64_t earliest_waiting_ns; /* if any launch waits */
};

void join_add_device(struct join *j, const struct device_item *device);
void join_add_name(struct join *j, uint32_t slot, const char *name);
void join_add_call(struct join *j, const struct call_item *call);
/* Returns false if its name or device cannot be had. */
bool join_add_launch(struct join *j, const struct launch_item *item);
/* Puts out the waiting launches that are whole now, and all that ended before expired_ns. */
void join_sweep(struct join *j, int64_t expired_ns);
void join_free(struct join *j);
