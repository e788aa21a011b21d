#include "record/source/gpu/nvidia_gpm.h"

#include <math.h>
#include <stdio.h>

/* Samples that are no further apart than the GPU's refresh give plausible, invalid numbers. */
#define REFRESH_NS (100 * NS_PER_MS)
#define MIN_PERIOD_NS (2 * REFRESH_NS)
#define VALUE_EXP (-3)
#define VALUE_SCALE 1e3
#define MAX_VALUE 1e12

static const struct metric {
	const char *name, *unit;
	unsigned id;
	enum offer offer;
} metrics[] = {
	{ "occupancy", "%", NV_GPM_OCCUPANCY, OFFER_DEFAULT },
	{ "sm_active", "%", NV_GPM_SM_ACTIVE, OFFER_DEFAULT },
	{ "tensor_active", "%", NV_GPM_TENSOR, OFFER_DEFAULT },
	{ "dram_active", "%", NV_GPM_DRAM, OFFER_DEFAULT },
	{ "fp64_active", "%", NV_GPM_FP64, OFFER_ON_REQUEST },
	{ "fp32_active", "%", NV_GPM_FP32, OFFER_ON_REQUEST },
	{ "fp16_active", "%", NV_GPM_FP16, OFFER_ON_REQUEST },
	{ "pcie_tx", "MiB/s", NV_GPM_PCIE_TX, OFFER_ON_REQUEST },
	{ "pcie_rx", "MiB/s", NV_GPM_PCIE_RX, OFFER_ON_REQUEST },
	{ "nvlink_tx", "MiB/s", NV_GPM_NVLINK_TX, OFFER_ON_REQUEST },
	{ "nvlink_rx", "MiB/s", NV_GPM_NVLINK_RX, OFFER_ON_REQUEST },
};

struct gpm_poll {
	struct nvidia_poll poll;
	const struct nvidia_mig *mig;
	const struct metric *wanted[COUNT_OF(metrics)];
	int streams[COUNT_OF(metrics)];
	size_t count;
	struct nvml_sample *newer, *older;
	bool is_lacking, has_base;
	int64_t cost_ns; /* of its trial */
	int64_t base_ns; /* CLOCK_MONOTONIC, just after the newer sample */
	struct nv_gpm_query query;
};

static int take_sample(struct gpm_poll *p, struct nvml_device *device)
{
	const struct nvml *nv = p->poll.gpu->nv;
	struct nvml_sample *spare = p->older;

	p->older = p->newer;
	p->newer = spare;
	return p->mig ? NVML_CALL(nv, gpm_mig_sample, device, p->mig->instance, p->newer)
		      : NVML_CALL(nv, gpm_sample, device, p->newer);
}

static int call_gpm(struct nvidia_poll *poll, struct nvml_device *device)
{
	struct gpm_poll *p = (struct gpm_poll *)poll;
	bool had_base = p->has_base && !poll->is_first;

	if (had_base && clock_ns(CLOCK_MONOTONIC) - p->base_ns <= REFRESH_NS)
		return NVIDIA_NO_READING;

	int status = take_sample(p, device);
	p->base_ns = clock_ns(CLOCK_MONOTONIC);
	p->has_base = status == NV_OK;
	/* After a failure, a missing value marks where the next window starts. */
	if (status || !had_base)
		return status ? status : poll->is_first ? NVIDIA_NO_READING : NV_NO_DATA;
	p->query.version = NV_GPM_VERSION;
	p->query.count = p->count;
	p->query.before = p->older;
	p->query.after = p->newer;
	for (size_t i = 0; i < p->count; i++)
		p->query.metrics[i] =
			(struct nv_gpm_metric){ .id = p->wanted[i]->id, .value = NAN };
	return NVML_CALL(poll->gpu->nv, gpm_metrics, &p->query);
}

static void put_gpm(struct nvidia_poll *poll, int64_t time_ns, enum missing missing)
{
	struct gpm_poll *p = (struct gpm_poll *)poll;

	p->has_base &= missing != MISSING_ASLEEP;
	for (size_t i = 0; i < p->count; i++) {
		const struct nv_gpm_metric *got = &p->query.metrics[i];
		bool is_share = *p->wanted[i]->unit == '%';
		struct reading reading = { .time_ns = time_ns,
					   .missing =
						   missing ? missing : nvml_missing(got->status) };

		/* A share may pass 100 by a rounding error; by more, it is no measurement. */
		if (!reading.missing &&
		    !(got->value >= 0 && got->value <= (is_share ? 101 : MAX_VALUE)))
			reading.missing = MISSING_FAILED;
		if (!reading.missing)
			reading.value = number_from_int(llround(
				(is_share ? fmin(got->value, 100) : got->value) * VALUE_SCALE));
		source_put(poll->gpu->src, p->streams[i], &reading);
	}
}

static void release_gpm(struct nvidia_poll *poll)
{
	struct gpm_poll *p = (struct gpm_poll *)poll;
	const struct nvml *nv = poll->gpu->nv;

	if (p->newer && nv->gpm_free)
		nv->gpm_free(p->newer);
	if (p->older && nv->gpm_free)
		nv->gpm_free(p->older);
}

/* Some virtual GPUs claim GPM and then fail to sample. */
static int call_first_sample(struct nvidia_poll *poll, struct nvml_device *device)
{
	struct gpm_poll *p = (struct gpm_poll *)poll;
	const struct nvml *nv = poll->gpu->nv;
	struct nv_gpm_support support = { .version = NV_GPM_VERSION };
	int status = NVML_CALL(nv, gpm_support, device, &support);

	p->is_lacking = status == NV_NOT_SUPPORTED || (status == NV_OK && !support.is_supported);
	if (status || p->is_lacking)
		return status;
	if (!p->newer && (status = NVML_CALL(nv, gpm_alloc, &p->newer)))
		return status;
	if (!p->older && (status = NVML_CALL(nv, gpm_alloc, &p->older)))
		return status;
	return take_sample(p, device);
}

/* Returns why GPM cannot be had, or NULL. */
static const char *start_gpm(struct gpm_poll *p)
{
	const struct nvidia_gpu *gpu = p->poll.gpu;

	if (!gpu->gpu.nvml)
		return "the GPU is asleep, so it was not asked for GPM; start while it is in use";
	if (gpu->uses_mig && !p->mig)
		return "with MIG on, each instance has its own; see the streams named mig*";

	int status = nvidia_try(&p->poll, call_first_sample, &p->cost_ns);
	if (status != NV_TIMEOUT && p->is_lacking)
		return "this GPU lacks GPM, which came with Hopper and the GeForce 50 series";
	return status ? nvml_explain(status) : NULL;
}

static void name_metric(const struct gpm_poll *p, const char *metric, char name[GPU_NAME_SIZE])
{
	if (p->mig)
		snprintf(name, GPU_NAME_SIZE, "mig%u.%s", p->mig->index, metric);
	else
		snprintf(name, GPU_NAME_SIZE, "%s", metric);
}

static void add_streams(struct gpm_poll *p)
{
	struct nvidia_gpu *gpu = p->poll.gpu;
	const char *lack = NULL;
	bool started = false;

	for (size_t i = 0; i < COUNT_OF(metrics); i++) {
		char name[GPU_NAME_SIZE];

		name_metric(p, metrics[i].name, name);
		if (!gpu_may_want(gpu->setup, &gpu->gpu, name))
			continue;
		if (!started) {
			name_metric(p, metrics[i].name, p->poll.name);
			lack = start_gpm(p);
		}
		started = true;
		if (lack) {
			if (metrics[i].offer == OFFER_DEFAULT || !gpu->setup->listing)
				gpu_unavailable(gpu->setup, &gpu->gpu, name, "%s", lack);
			continue;
		}

		struct stream stream = { .name = name,
					 .unit = metrics[i].unit,
					 .kind = KIND_WINDOW_MEAN,
					 .scale = number_decimal(1, VALUE_EXP),
					 .period_ns = p->poll.budget.interval_ns,
					 .update_ns = REFRESH_NS };
		p->streams[p->count] =
			gpu_add_stream(gpu->src, &gpu->gpu, stream, metrics[i].offer);
		if (p->streams[p->count] != STREAM_UNWANTED)
			p->wanted[p->count++] = &metrics[i];
	}
}

static void add_gpm(struct nvidia_gpu *gpu, const struct nvidia_mig *mig)
{
	static const struct nvidia_poll_ops ops = { .call = call_gpm,
						    .put = put_gpm,
						    .release = release_gpm };
	struct gpm_poll *p = xcalloc(1, sizeof(*p));

	p->poll.ops = &ops;
	p->poll.gpu = gpu;
	p->poll.budget.interval_ns = gpu_period_ns(gpu->src, MIN_PERIOD_NS);
	p->mig = mig;
	add_streams(p);
	if (p->count) {
		name_metric(p, p->wanted[0]->name, p->poll.name);
		nvidia_add_poll(&p->poll, p->streams[0], p->cost_ns);
	} else {
		nvidia_free_poll(&p->poll);
	}
}

void nvidia_add_gpm(struct nvidia_gpu *gpu)
{
	add_gpm(gpu, NULL);
	for (size_t i = 0; i < gpu->mig_count; i++)
		add_gpm(gpu, &gpu->migs[i]);
}
