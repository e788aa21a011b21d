#include "record/source/gpu/nvidia.h"

#include <unistd.h>

#include "common/base/duration.h"
#include "record/source/gpu/nvidia_gpm.h"
#include "record/source/gpu/nvidia_processes.h"
#include "record/source/gpu/nvidia_readings.h"

#define STALL_NS (2 * NS_PER_MS)
/* The last readings are stamped with the run's end, so they may not be much later than that. */
#define LAST_READ_NS (50 * NS_PER_MS)
/* A call that returns this soon keeps its tick's stamp, which packs far better, and the sensors
 * step every 20 ms or more. A later one is stamped when it returns. */
#define PROMPT_NS (2 * NS_PER_MS)
/* With a period this short, results wait for the next tick. */
#define COLLECT_AT_TICK_NS (100 * NS_PER_MS)
#define NOTABLY_SLOW_NS (100 * NS_PER_MS)
/* After the end, a poll whose sensor has nothing yet is repeated this often, and for this long. */
#define RETRY_NS (10 * NS_PER_MS)
#define LAG_PATIENCE_NS (450 * NS_PER_MS)

struct nvidia {
	struct source source;
	struct nvml *nv;
	struct job_pool *job_pool;
	ARRAY(struct nvidia_gpu *) gpus;
	struct nvidia_polls polls;
	size_t polls_out;
	int64_t tick_ns; /* the latest */
};

static void run_poll(struct job *job)
{
	struct nvidia_poll *poll = (struct nvidia_poll *)job;
	struct nvml_device *device = poll->gpu->device;

	if (!device) {
		poll->status = nvml_attach(poll->gpu->nv, poll->gpu->gpu.address, &device);
		if (poll->status)
			return;
		poll->gpu->device = device;
	}
	poll->status = poll->ops->call(poll, device);
}

static void tell_trouble(struct source *src, struct nvidia_poll *poll)
{
	int64_t took_ns = poll->job.ended_ns - poll->job.started_ns;
	struct nvidia_gpu *gpu = poll->gpu;
	char took[NUMBER_TEXT_SIZE];

	if (!gpu->told_lost && (nvml_missing(poll->status) == MISSING_LOST || !gpu->device)) {
		source_warn(src, "gpu%u no longer answers: %s", gpu->gpu.number,
			    nvml_explain(poll->status));
		gpu->told_lost = true;
	}
	if (!poll->told_slow && took_ns > max_ns(poll->budget.interval_ns, NOTABLY_SLOW_NS)) {
		source_warn(src, "gpu%u.%s: NVML took %s to answer, so it has fewer readings",
			    gpu->gpu.number, poll->name, duration_format(took, took_ns));
		poll->told_slow = true;
	}
}

static void take_result(struct nvidia *n, struct nvidia_poll *poll)
{
	const struct source_run *run = n->source.run;
	int64_t time_ns = poll->job.ended_ns - run->zero_ns, end_ns = n->polls.end_ns;
	int64_t period_ns = poll->budget.period_ns;

	n->polls_out--;
	if (poll->tick_ns == n->tick_ns && time_ns - n->tick_ns <= PROMPT_NS)
		time_ns = n->tick_ns;
	if (poll->run_zero_ns != run->zero_ns ||
	    (!poll->is_read_after_end && time_ns - LAST_READ_NS > end_ns))
		return;
	tell_trouble(&n->source, poll);
	budget_charge(&poll->budget, poll->job.ended_ns - poll->job.started_ns);
	if (!run->is_last_read)
		poll->due_ns += poll->budget.period_ns - period_ns;
	if (poll->status != NVIDIA_NO_READING)
		poll->ops->put(poll, poll->is_read_after_end ? time_ns : min_ns(time_ns, end_ns),
			       nvml_missing(poll->status));
}

static int64_t nvidia_drain(struct source *src, int64_t now_ns)
{
	struct nvidia *n = (struct nvidia *)src;

	for (struct job *job = job_pool_collect(n->job_pool); job; job = job->next)
		take_result(n, (struct nvidia_poll *)job);

	/* No call that is still to be collected counts as earlier than this. */
	int64_t call_ns = n->polls_out && now_ns - n->tick_ns <= PROMPT_NS ? n->tick_ns : now_ns;
	int64_t settled_ns = call_ns;
	for (size_t i = 0; i < n->polls.count; i++) {
		struct nvidia_poll *poll = n->polls.items[i];

		settled_ns = min_ns(settled_ns, call_ns - poll->lag_ns);
		if (poll->ops->settle)
			settled_ns = min_ns(settled_ns, poll->ops->settle(poll, now_ns));
	}
	return max_ns(settled_ns, 0);
}

static void start_poll(struct nvidia *n, struct nvidia_poll *poll, int64_t now_ns)
{
	const struct source_run *run = n->source.run;

	poll->due_ns = now_ns + poll->budget.period_ns;
	poll->is_first = poll->run_zero_ns != run->zero_ns;
	if (poll->gpu->is_asleep) {
		poll->run_zero_ns = run->zero_ns;
		poll->tick_ns = now_ns;
		poll->ops->put(poll, now_ns, MISSING_ASLEEP);
	} else if (!poll->ops->prepare || poll->ops->prepare(poll, now_ns)) {
		poll->run_zero_ns = run->zero_ns;
		poll->job.is_awaited = poll->job.ended_ns - poll->job.started_ns < LAST_READ_NS;
		poll->tick_ns = now_ns;
		n->polls_out++;
		poll->job.run = run_poll;
		job_pool_add(n->job_pool, &poll->job);
	}
}

static void nvidia_read(struct source *src, int64_t now_ns)
{
	struct nvidia *n = (struct nvidia *)src;
	bool is_last = src->run->is_last_read;

	if (is_last)
		n->polls.end_ns = now_ns;
	nvidia_drain(src, now_ns);
	n->tick_ns = now_ns;
	for (size_t i = 0; i < n->gpus.count; i++)
		n->gpus.items[i]->is_asleep = gpu_is_asleep(n->gpus.items[i]->power_state_fd);
	for (size_t i = 0; i < n->polls.count; i++) {
		struct nvidia_poll *poll = n->polls.items[i];
		bool is_due = is_last ? !poll->is_read_after_end
				      : poll->budget.period_ns == src->period_ns ||
						now_ns + src->period_ns / 2 >= poll->due_ns;

		if (is_due && !poll->job.is_out)
			start_poll(n, poll, now_ns);
	}
	job_pool_start(n->job_pool, src->period_ns > COLLECT_AT_TICK_NS);
	if (is_last) {
		job_pool_wait(n->job_pool, LAST_READ_NS);
		nvidia_drain(src, now_ns);
	}
}

/* Starts the poll if it is due. Returns when to look at it again, or INT64_MAX if it is done. */
static int64_t poll_after_end(struct nvidia *n, struct nvidia_poll *poll, int64_t now_ns)
{
	int64_t ready_ns = n->polls.end_ns + poll->lag_ns;

	if (!poll->is_read_after_end || poll->covered_ns >= n->polls.end_ns ||
	    (poll->tick_ns >= ready_ns + LAG_PATIENCE_NS) ||
	    (poll->job.is_out && now_ns - poll->tick_ns > LAG_PATIENCE_NS))
		return INT64_MAX;
	if (poll->job.is_out)
		return now_ns + RETRY_NS;

	int64_t due_ns = min_ns(poll->due_ns, max_ns(ready_ns, poll->tick_ns + RETRY_NS));
	if (now_ns < due_ns)
		return due_ns;
	start_poll(n, poll, now_ns);
	return now_ns;
}

static void nvidia_finish(struct source *src, int64_t end_ns)
{
	struct nvidia *n = (struct nvidia *)src;

	n->polls.end_ns = end_ns;
	for (;;) {
		int64_t wake_ns = INT64_MAX;

		n->tick_ns = source_now_ns(src);
		for (size_t i = 0; i < n->polls.count; i++)
			wake_ns = min_ns(wake_ns, poll_after_end(n, n->polls.items[i], n->tick_ns));
		if (wake_ns == INT64_MAX)
			break;
		job_pool_start(n->job_pool, false);
		job_pool_wait(n->job_pool, RETRY_NS);

		struct timespec wake = timespec_from_ns(src->run->zero_ns + wake_ns);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
		nvidia_drain(src, source_now_ns(src));
	}
	for (size_t i = 0; i < n->polls.count; i++)
		if (n->polls.items[i]->ops->finish)
			n->polls.items[i]->ops->finish(n->polls.items[i]);
}

static void nvidia_begin(struct source *src)
{
	struct nvidia *n = (struct nvidia *)src;

	n->polls.end_ns = LOG_MAX_TIME_NS;
	for (size_t i = 0; i < n->gpus.count; i++)
		n->gpus.items[i]->told_lost = false;
	for (size_t i = 0; i < n->polls.count; i++) {
		struct nvidia_poll *poll = n->polls.items[i];

		poll->due_ns = poll->tick_ns = poll->covered_ns = 0;
		if (poll->ops->begin)
			poll->ops->begin(poll);
	}
}

static void nvidia_close(struct source *src)
{
	struct nvidia *n = (struct nvidia *)src;

	if (!job_pool_free(n->job_pool) || n->nv->is_stuck)
		return;
	for (size_t i = 0; i < n->polls.count; i++)
		nvidia_free_poll(n->polls.items[i]);
	for (size_t i = 0; i < n->gpus.count; i++) {
		if (n->gpus.items[i]->power_state_fd >= 0)
			close(n->gpus.items[i]->power_state_fd);
		free(n->gpus.items[i]);
	}
	nvml_close(n->nv);
	free(n->polls.items);
	free(n->gpus.items);
	free(n);
}

static void find_migs(struct nvidia_gpu *gpu)
{
	unsigned mode = 0, pending = 0, count = 0;
	struct nvml_device *parent = gpu->gpu.nvml;

	gpu->uses_mig = NVML_CALL(gpu->nv, mig_mode, parent, &mode, &pending) == NV_OK &&
			mode == NV_MIG_ENABLED;
	if (!gpu->uses_mig || NVML_CALL(gpu->nv, mig_count, parent, &count))
		return;
	for (unsigned index = 0; index < count && index < NVIDIA_MAX_MIG; index++) {
		struct nvidia_mig mig = { .index = index };

		if (NVML_CALL(gpu->nv, mig_by_index, parent, index, &mig.device) ||
		    NVML_CALL(gpu->nv, mig_instance, mig.device, &mig.instance))
			continue;
		if (NVML_CALL(gpu->nv, name, mig.device, mig.model, NV_TEXT_SIZE))
			*mig.model = '\0';
		if (NVML_CALL(gpu->nv, uuid, mig.device, mig.uuid, NV_TEXT_SIZE))
			*mig.uuid = '\0';
		gpu->migs[gpu->mig_count++] = mig;
	}
}

static void find_traits(void *nvidia_gpu)
{
	struct nvidia_gpu *gpu = nvidia_gpu;
	int major = 0, minor = 0;

	if (NVML_CALL(gpu->nv, capability, gpu->gpu.nvml, &major, &minor) == NV_OK)
		gpu->capability = 10 * major + minor;
	find_migs(gpu);
}

static void set_mig_info(struct nvidia_gpu *gpu, unsigned index, const char *name, const char *text)
{
	AUTO_FREE char *key = xasprintf("gpu%u.mig%u.%s", gpu->gpu.number, index, name);

	if (*text)
		setup_set_info(gpu->setup, key, "%s", text);
}

static void add_gpu(struct nvidia *n, struct setup *setup, const struct gpu *found)
{
	struct nvidia_gpu *gpu = xcalloc(1, sizeof(*gpu));

	*ARRAY_ADD(n->gpus) = gpu;
	gpu->gpu = *found;
	gpu->setup = setup;
	gpu->src = &n->source;
	gpu->nv = n->nv;
	gpu->polls = &n->polls;
	gpu->device = found->nvml;
	gpu->power_state_fd = gpu_open_power_state(found, setup->root_fd);
	if (found->nvml)
		nvidia_ask(gpu, "mig*", find_traits, gpu, sizeof(*gpu));
	for (size_t i = 0; i < gpu->mig_count; i++) {
		set_mig_info(gpu, gpu->migs[i].index, "model", gpu->migs[i].model);
		set_mig_info(gpu, gpu->migs[i].index, "uuid", gpu->migs[i].uuid);
	}
	nvidia_add_readings(gpu);
	nvidia_add_gpm(gpu);
	if (setup->target != TARGET_NONE || setup->listing)
		nvidia_add_processes(gpu);
}

int nvidia_open(struct setup *setup, struct nvml *nv, const struct gpu_list *list,
		struct error *err)
{
	static const struct source_ops ops = { .name = "nvml",
					       .begin = nvidia_begin,
					       .read = nvidia_read,
					       .drain = nvidia_drain,
					       .finish = nvidia_finish,
					       .close = nvidia_close };
	struct job_pool *job_pool = job_pool_new(STALL_NS, err);

	if (!job_pool) {
		nvml_close(nv);
		return -1;
	}

	struct nvidia *n = xcalloc(1, sizeof(*n));
	setup_add_source(setup, &n->source, &ops);
	n->nv = nv;
	n->job_pool = job_pool;
	n->source.wake_fd = job_pool_wake_fd(job_pool);
	for (size_t i = 0; i < list->gpus.count; i++)
		if (nvml_serves(nv, &list->gpus.items[i]))
			add_gpu(n, setup, &list->gpus.items[i]);
	/* A buffer has to be fetched more often than a long interval. */
	for (size_t i = 0; i < n->polls.count; i++)
		n->source.period_ns =
			min_ns(n->source.period_ns, n->polls.items[i]->budget.interval_ns);
	return 0;
}
