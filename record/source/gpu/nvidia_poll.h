/* An NVIDIA GPU and its polls, each of which is one call to NVML or a few that belong together. */
#pragma once

#include "record/source/core/budget.h"
#include "record/source/gpu/job_pool.h"
#include "record/source/gpu/nvml.h"

#define NVIDIA_MAX_MIG 32
/* From a call that has nothing to record this time, and no failure either. */
#define NVIDIA_NO_READING (-1)

struct nvidia_mig {
	struct nvml_device *device;
	unsigned index, instance;
	char model[NV_TEXT_SIZE + 1], uuid[NV_TEXT_SIZE + 1];
};

struct nvidia_polls {
	struct nvidia_poll **items;
	size_t count, capacity;
	int64_t end_ns; /* of the run; LOG_MAX_TIME_NS until that is known */
};

struct nvidia_gpu {
	struct gpu gpu; /* with no handle if it was asleep at the start: nothing can be tried out */
	struct setup *setup;
	struct source *src;
	struct nvml *nv;
	struct nvidia_polls *polls; /* of all the GPUs */
	int capability;		    /* 86 for 8.6; 0 if unknown */
	bool uses_mig, has_power_buffer;
	struct nvidia_mig migs[NVIDIA_MAX_MIG];
	size_t mig_count;
	int unanswered; /* calls that never returned from their trial */

	struct nvml_device *_Atomic device;
	int power_state_fd;
	bool is_asleep, told_lost;
};

/* Any but call and put may be NULL. */
struct nvidia_poll_ops {
	void (*begin)(struct nvidia_poll *poll);
	/* Before each call. Returns false to leave it out. */
	bool (*prepare)(struct nvidia_poll *poll, int64_t now_ns);
	/* On one of the job pool's threads. Returns an nv_status, or NVIDIA_NO_READING. */
	int (*call)(struct nvidia_poll *poll, struct nvml_device *device);
	/* Records what the call made at time_ns got, if `missing` is MISSING_NO. */
	void (*put)(struct nvidia_poll *poll, int64_t time_ns, enum missing missing);
	/* For one that may stamp a reading further back than its lag: how far back, at most. */
	int64_t (*settle)(struct nvidia_poll *poll, int64_t now_ns);
	/* After the last put of every poll. */
	void (*finish)(struct nvidia_poll *poll);
	void (*release)(struct nvidia_poll *poll);
};

/* The first member of a struct from malloc. */
struct nvidia_poll {
	struct job job;
	const struct nvidia_poll_ops *ops;
	struct nvidia_gpu *gpu;
	char name[GPU_NAME_SIZE]; /* for messages */
	struct budget budget;

	/*
	 * A sensor that lags tells of the run's last moments only after its end. Such a poll goes
	 * on until its put has moved covered_ns to the end, and must stamp nothing later than that.
	 */
	bool is_read_after_end;
	int64_t lag_ns; /* how long before its call a reading is stamped, at most */
	int64_t covered_ns;

	bool is_first; /* no call of this run has been made yet */
	int64_t due_ns;
	int64_t run_zero_ns, tick_ns; /* of the run and the tick that queued it */
	int status;
	bool told_slow;
};

/*
 * Takes the poll, whose ops, gpu, name and budget are set. It serves the streams from first_stream
 * on, or none if that is STREAM_UNWANTED. cost_ns is from nvidia_try(), or 0.
 */
void nvidia_add_poll(struct nvidia_poll *poll, int first_stream, int64_t cost_ns);
/* Frees a poll that is not wanted or no longer is, unless a stuck call may yet write to it. */
void nvidia_free_poll(struct nvidia_poll *poll);

/*
 * As call_with_deadline(), for calls to NVML before the first run. If it gives up, it warns that
 * the GPU's stream `name` is not recorded.
 */
bool nvidia_ask(struct nvidia_gpu *gpu, const char *name, void (*call)(void *data), void *data,
		size_t size);
/*
 * Makes `call` for a poll before the first run, and times it. Returns its status: NV_TIMEOUT if it
 * does not return, and NV_OK, untried, if the GPU is asleep.
 */
int nvidia_try(struct nvidia_poll *poll, int (*call)(struct nvidia_poll *, struct nvml_device *),
	       int64_t *cost_ns);

/* How often the polled power and energy change. */
int64_t nvidia_power_step_ns(const struct nvidia_gpu *gpu);
/* Whether nvmlDeviceGetPowerUsage gives a mean over the past second. */
bool nvidia_power_is_averaged(const struct nvidia_gpu *gpu);
