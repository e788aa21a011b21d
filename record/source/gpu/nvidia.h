/* The source of all NVIDIA GPUs, as its three kinds of poll see it. */
#ifndef RECORD_SOURCE_GPU_NVIDIA_H
#define RECORD_SOURCE_GPU_NVIDIA_H

#include "record/source/gpu/crew.h"
#include "record/source/gpu/nvml.h"

#define NVIDIA_MAX_MIG 32
/* From a call that has nothing to record this time, and no failure either. */
#define NVIDIA_NO_READING (-1)

struct nvidia_mig {
	struct nvml_device *device;
	unsigned index, instance;
};

struct nvidia_gpu {
	struct gpu gpu; /* with no handle if it was asleep at the start: nothing can be tried out */
	struct setup *setup;
	struct source *src;
	struct nvml *nv;
	int capability; /* 86 for 8.6; 0 if unknown */
	bool uses_mig;
	struct nvidia_mig migs[NVIDIA_MAX_MIG];
	size_t mig_count;

	struct nvml_device *_Atomic device;
	int power_state_fd;
	bool is_asleep, told_lost;
};

struct nvidia_poll;

struct nvidia_poll_ops {
	/* Before each call. Returns false to leave it out. May be NULL. */
	bool (*prepare)(struct nvidia_poll *poll, int64_t now_ns);
	/* On one of the crew's threads. Returns an nv_status, or NVIDIA_NO_READING. */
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

/* Takes `nv`, and records those of the list's GPUs that it serves. */
int nvidia_open(struct setup *setup, struct nvml *nv, const struct gpu_list *list,
		struct error *err);

/* Takes the poll, whose ops, gpu, name and period are set. */
void nvidia_add_poll(struct nvidia_poll *poll);

/* These add a GPU's streams and polls. */
void nvidia_add_readings(struct nvidia_gpu *gpu);
void nvidia_add_gpm(struct nvidia_gpu *gpu);
void nvidia_add_processes(struct nvidia_gpu *gpu);

#endif
