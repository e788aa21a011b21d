#include "record/source/gpu/nvidia_processes.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

/* A list may take milliseconds, under a lock that the workload needs too. Live rows wait for it. */
#define MIN_PERIOD_NS (500 * NS_PER_MS)
/* The stream's own period sets a reader's default step, and scripts count on that. */
#define STREAM_PERIOD_NS NS_PER_S
/* A young run is polled when it has aged by this fraction, so that a short command shows. */
#define AGE_DIVISOR 2
#define MAX_PROCESSES 4096
/* Drivers 535.43 to 535.86 wrote 32 bytes an entry through the _v3 calls. */
#define ROOM_FACTOR 2

typedef int list_fn(struct nvml_device *device, unsigned *count, struct nv_process *list);

struct process_poll {
	struct nvidia_poll poll;
	int stream;
	struct pid_list tree;
	ARRAY(uint64_t) bytes_of; /* each of the tree's processes, on one device */
	ARRAY(struct nv_process) list;
	uint64_t bytes;
	bool lists_ours, lists_strangers;
	unsigned blind_polls;
};

static int fetch_list(struct process_poll *p, list_fn *fetch, struct nvml_device *device)
{
	unsigned room = 64;

	for (;;) {
		unsigned count = room;

		ARRAY_RESERVE(p->list, (size_t)room * ROOM_FACTOR);
		int status = fetch ? fetch(device, &count, p->list.items) : NV_FUNCTION_NOT_FOUND;
		p->list.count = status || count > room ? 0 : count;
		if (status != NV_INSUFFICIENT_SIZE || room >= MAX_PROCESSES)
			return status;
		room *= 4;
	}
}

/* A process that both computes and draws is in both lists, each time with all of its memory. */
static int take_list(struct process_poll *p)
{
	for (size_t i = 0; i < p->list.count; i++) {
		const struct nv_process *process = &p->list.items[i];
		size_t at = 0;

		while (at < p->tree.pids.count && p->tree.pids.items[at] != (pid_t)process->pid)
			at++;
		if (at == p->tree.pids.count) {
			p->lists_strangers |= (pid_t)process->pid <= 0 ||
					      (kill((pid_t)process->pid, 0) < 0 && errno == ESRCH);
			continue;
		}
		if (process->used_bytes == UINT64_MAX)
			return NV_NO_DATA;
		p->lists_ours = true;
		if (process->used_bytes > p->bytes_of.items[at])
			p->bytes_of.items[at] = process->used_bytes;
	}
	return NV_OK;
}

static int add_device(struct process_poll *p, struct nvml_device *device)
{
	const struct nvml *nv = p->poll.gpu->nv;
	list_fn *compute = nv->compute_processes ? nv->compute_processes : nv->compute_processes_v3;
	list_fn *graphics =
		nv->graphics_processes ? nv->graphics_processes : nv->graphics_processes_v3;
	int status;

	ARRAY_RESERVE(p->bytes_of, p->tree.pids.count);
	for (size_t i = 0; i < p->tree.pids.count; i++)
		p->bytes_of.items[i] = 0;
	if ((status = fetch_list(p, compute, device)) || (status = take_list(p)))
		return status;
	status = fetch_list(p, graphics, device);
	if ((status && nvml_missing(status) != MISSING_UNSUPPORTED) || (status = take_list(p)))
		return status;
	for (size_t i = 0; i < p->tree.pids.count; i++)
		p->bytes += p->bytes_of.items[i];
	return NV_OK;
}

static int call_processes(struct nvidia_poll *poll, struct nvml_device *device)
{
	struct process_poll *p = (struct process_poll *)poll;
	const struct nvidia_gpu *gpu = poll->gpu;
	int status = NV_OK;

	p->bytes = 0;
	p->lists_ours = p->lists_strangers = false;
	if (!gpu->mig_count)
		return add_device(p, device);
	for (size_t i = 0; i < gpu->mig_count && !status; i++)
		status = add_device(p, gpu->migs[i].device);
	return status;
}

/* The last read comes after the command has exited, when a reading of 0 would be misleading. */
static bool prepare_processes(struct nvidia_poll *poll, int64_t now_ns)
{
	poll->due_ns = now_ns + min_ns(now_ns / AGE_DIVISOR, poll->budget.period_ns);
	source_pids(poll->gpu->src, &((struct process_poll *)poll)->tree);
	return !poll->gpu->src->run->is_last_read;
}

/* In a container NVML may give the host's pids, and then ours cannot be told from any others. */
static void put_processes(struct nvidia_poll *poll, int64_t time_ns, enum missing missing)
{
	struct process_poll *p = (struct process_poll *)poll;
	struct source *src = poll->gpu->src;
	bool is_blind = !missing && p->lists_strangers && !p->lists_ours;

	p->blind_polls = is_blind ? p->blind_polls + 1 : 0;
	if (p->blind_polls == 2)
		source_warn(
			src,
			"proc.gpu%u.mem_used is missing: NVML lists processes by pids that do not "
			"exist here; start the container with `--pid host`",
			poll->gpu->gpu.number);
	if (missing || is_blind)
		source_put_missing(src, p->stream, time_ns, missing ? missing : MISSING_UNKNOWN);
	else
		source_put_value(src, p->stream, time_ns, number_from_uint(p->bytes));
}

static void release_processes(struct nvidia_poll *poll)
{
	struct process_poll *p = (struct process_poll *)poll;

	free(p->tree.pids.items);
	free(p->bytes_of.items);
	free(p->list.items);
}

void nvidia_add_processes(struct nvidia_gpu *gpu)
{
	static const struct nvidia_poll_ops ops = { .prepare = prepare_processes,
						    .call = call_processes,
						    .put = put_processes,
						    .release = release_processes };
	struct stream stream = { .name = "mem_used",
				 .unit = "MiB",
				 .flags = STREAM_OF_PROCESS,
				 .scale = GPU_SCALE_MIB_PER_BYTE,
				 .period_ns = gpu_period_ns(gpu->src, STREAM_PERIOD_NS) };
	char name[GPU_NAME_SIZE];
	int64_t cost_ns;

	snprintf(name, sizeof(name), "proc.gpu%u.mem_used", gpu->gpu.number);
	if (!setup_may_want(gpu->setup, name))
		return;

	struct process_poll *p = xcalloc(1, sizeof(*p));
	p->poll = (struct nvidia_poll){ .ops = &ops,
					.gpu = gpu,
					.name = "processes",
					.budget.interval_ns =
						gpu_period_ns(gpu->src, MIN_PERIOD_NS) };
	p->stream = STREAM_UNWANTED;

	int status = nvidia_try(&p->poll, call_processes, &cost_ns);
	if (nvml_is_lacking(status))
		setup_unavailable(gpu->setup, name, "%s", nvml_explain(status));
	else
		p->stream = gpu_add_stream(gpu->src, &gpu->gpu, stream, OFFER_DEFAULT);
	if (p->stream == STREAM_UNWANTED)
		nvidia_free_poll(&p->poll);
	else
		nvidia_add_poll(&p->poll, p->stream, cost_ns);
}
