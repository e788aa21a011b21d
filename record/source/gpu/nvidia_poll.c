#include "record/source/gpu/nvidia_poll.h"

/* A first call is often slower than the rest, so it is repeated unless it took this long. */
#define REPEAT_WITHIN_NS (GPU_TRIAL_DEADLINE_NS / 4)

void nvidia_add_poll(struct nvidia_poll *poll, int first_stream, int64_t cost_ns)
{
	budget_open(&poll->budget, poll->gpu->src, first_stream, cost_ns);
	*ARRAY_ADD(*poll->gpu->polls) = poll;
}

void nvidia_free_poll(struct nvidia_poll *poll)
{
	if (poll->gpu->nv->is_stuck)
		return;
	if (poll->ops && poll->ops->release)
		poll->ops->release(poll);
	free(poll);
}

bool nvidia_ask(struct nvidia_gpu *gpu, const char *name, void (*call)(void *data), void *data,
		size_t size)
{
	if (gpu_try(gpu->setup, &gpu->gpu, name, &gpu->unanswered, call, data, size))
		return true;
	gpu->nv->is_stuck = true;
	return false;
}

struct poll_trial {
	struct nvidia_poll *poll;
	int (*call)(struct nvidia_poll *poll, struct nvml_device *device);
	int status;
	int64_t cost_ns;
};

static int64_t timed_call(struct poll_trial *t)
{
	int64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	t->status = t->call(t->poll, t->poll->gpu->gpu.nvml);
	return clock_ns(CLOCK_MONOTONIC) - start_ns;
}

static void run_trial(void *trial)
{
	struct poll_trial *t = trial;

	t->cost_ns = timed_call(t);
	if (t->cost_ns < REPEAT_WITHIN_NS)
		t->cost_ns = min_ns(t->cost_ns, timed_call(t));
}

int nvidia_try(struct nvidia_poll *poll, int (*call)(struct nvidia_poll *, struct nvml_device *),
	       int64_t *cost_ns)
{
	struct poll_trial t = { .poll = poll, .call = call };

	if (poll->gpu->gpu.nvml && !nvidia_ask(poll->gpu, poll->name, run_trial, &t, sizeof(t)))
		t.status = NV_TIMEOUT;
	*cost_ns = t.cost_ns;
	return t.status;
}

/* These two are as measured in "Part-time Power Measurements", arXiv 2312.02741. */

int64_t nvidia_power_step_ns(const struct nvidia_gpu *gpu)
{
	return (gpu->capability >= 60 && gpu->capability < 75 ? 20 : 100) * NS_PER_MS;
}

bool nvidia_power_is_averaged(const struct nvidia_gpu *gpu)
{
	return !gpu->capability || gpu->capability > 80;
}
