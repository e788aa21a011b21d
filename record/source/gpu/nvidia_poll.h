/* An NVIDIA GPU and its polls, each of which is one call to NVML or a few that belong together. */
#pragma once

#include "record/source/gpu/job_pool.h"
#include "record/source/gpu/nvml.h"

#define NVIDIA_MAX_MIG 32
/* From a call that has nothing to record this time, and no failure either. */
#define NVIDIA_NO_READING (-1)

struct nvidia_mig {
	struct nvml_device *device;
	unsigned index, instance;
};

struct nvidia_polls {
	struct nvidia_poll **items;
	size_t count, capacity;
};

struct nvidia_gpu {
	struct gpu gpu; /* with no handle if it was asleep at the start: nothing can be tried out */
	struct setup *setup;
	struct source *src;
	struct nvml *nv;
	struct nvidia_polls *polls; /* of all the GPUs */
	int capability;		    /* 86 for 8.6; 0 if unknown */
	bool uses_mig;
	struct nvidia_mig migs[NVIDIA_MAX_MIG];
	size_t mig_count;

	struct nvml_device *_Atomic device;
	int power_state_fd;
	bool is_asleep, told_lost;
};

struct nvidia_poll_ops {
	/* Before each call. Returns false to leave it out. May be NULL. */
	bool (*prepare)(struct nvidia_poll *poll, int64_t now_ns);
	/* On one of the job pool's threads. Returns an nv_status, or NVIDIA_NO_READING. */
	int (*call)(struct nvidia_poll *poll, struct nvml_device *device);
	/* Records what the call got, if `missing` is MISSING_NO. */
	void (*put)(struct nvidia_poll *poll, int64_t time_ns, enum missing missing);
	void (*release)(struct nvidia_poll *poll); /* may be NULL */
};

/* The first member of a struct from malloc. One call to NVML, or a few that belong together. */
struct nvidia_poll {
	struct job job;
	const struct nvidia_poll_ops *ops;
	struct nvidia_gpu *gpu;
	char name[GPU_NAME_SIZE]; /* for messages */
	int64_t period_ns;
	bool is_first; /* no call of this run has been made yet */
	int64_t due_ns;
	int64_t run_zero_ns, tick_ns; /* of the run and the tick that queued it */
	int status;
	bool told_slow;
};

/* Takes the poll, whose ops, gpu, name and period are set. */
static inline void nvidia_add_poll(struct nvidia_poll *poll)
{
	*ARRAY_ADD(*poll->gpu->polls) = poll;
}
