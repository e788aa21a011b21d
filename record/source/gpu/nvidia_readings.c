#include "record/source/gpu/nvidia_readings.h"

#include <math.h>
#include <stdio.h>

#include "common/value/throttle.h"

#define MILLI                          \
	{                              \
		.digits = 1, .exp = -3 \
	}
/* The header says that the window of the utilisation is 1/6 s to 1 s, by product. */
#define UTILIZATION_UPDATE_NS (NS_PER_S / 6)

typedef int get_fn(const struct nvml *nv, struct nvml_device *device, int which, int64_t *value);

static int get_utilization(const struct nvml *nv, struct nvml_device *device, int of_memory,
			   int64_t *value)
{
	struct nv_utilization rates = { 0 };
	int status = NVML_CALL(nv, utilization, device, &rates);

	*value = of_memory ? rates.memory : rates.gpu;
	return status == NV_OK && *value > 100 ? NV_NO_DATA : status;
}

static int get_field(const struct nvml *nv, struct nvml_device *device, int id, int64_t *value)
{
	struct nv_field field = { .id = id };
	int status = NVML_CALL(nv, fields, device, 1, &field);

	if (status || field.status)
		return status ? status : field.status;
	switch (field.type) {
	case NV_DOUBLE:
		*value = llround(field.value.as_double);
		return isfinite(field.value.as_double) ? NV_OK : NV_NO_DATA;
	case NV_UINT32:
		*value = field.value.as_uint32;
		return NV_OK;
	case NV_ULONG:
		*value = (int64_t)field.value.as_ulong;
		return NV_OK;
	case NV_UINT64:
	case NV_INT64:
		*value = field.value.as_int64;
		return NV_OK;
	case NV_INT32:
		*value = field.value.as_int32;
		return NV_OK;
	case NV_UINT16:
		*value = field.value.as_uint16;
		return NV_OK;
	default:
		return NV_UNKNOWN;
	}
}

/* Cards whose memory has no sensor may answer 0. */
static int get_memory_temp(const struct nvml *nv, struct nvml_device *device, int id,
			   int64_t *value)
{
	int status = get_field(nv, device, id, value);

	return status == NV_OK && !*value ? NV_NOT_SUPPORTED : status;
}

static int get_clock(const struct nvml *nv, struct nvml_device *device, int which, int64_t *value)
{
	unsigned mhz = 0;
	int status = NVML_CALL(nv, clock, device, which, &mhz);

	*value = mhz;
	return status;
}

enum { MEMORY_USED, MEMORY_USED_OR_RESERVED, MEMORY_TOTAL };

static int get_memory(const struct nvml *nv, struct nvml_device *device, int which, int64_t *value)
{
	struct nv_memory_v2 v2 = { .version = NV_STRUCT_VERSION(struct nv_memory_v2, 2) };
	struct nv_memory v1 = { 0 };
	int status = which == MEMORY_USED ? NVML_CALL(nv, memory_v2, device, &v2)
					  : NVML_CALL(nv, memory, device, &v1);

	*value = (int64_t)(which == MEMORY_USED	   ? v2.used
			   : which == MEMORY_TOTAL ? v1.total
						   : v1.used);
	return status == NV_OK && *value < 0 ? NV_NO_DATA : status;
}

enum { POWER, POWER_LIMIT, TEMP, FAN, PSTATE, ENCODER, DECODER };

static int call_for_uint(const struct nvml *nv, struct nvml_device *device, int which,
			 unsigned *value)
{
	unsigned window_us;

	switch (which) {
	case POWER:
		return NVML_CALL(nv, power, device, value);
	case POWER_LIMIT:
		return NVML_CALL(nv, power_limit, device, value);
	case TEMP:
		return NVML_CALL(nv, temperature, device, NV_SENSOR_GPU, value);
	case FAN:
		return NVML_CALL(nv, fan, device, value);
	case PSTATE:
		return NVML_CALL(nv, pstate, device, value);
	case ENCODER:
		return NVML_CALL(nv, encoder, device, value, &window_us);
	default:
		return NVML_CALL(nv, decoder, device, value, &window_us);
	}
}

static int get_uint(const struct nvml *nv, struct nvml_device *device, int which, int64_t *value)
{
	unsigned got = 0;
	int status = call_for_uint(nv, device, which, &got);

	*value = which == TEMP ? (int64_t)(int)got : (int64_t)got;
	return status == NV_OK && which == PSTATE && got > NV_PSTATE_LAST ? NV_NO_DATA : status;
}

enum { ENERGY, REASONS };

static int get_wide(const struct nvml *nv, struct nvml_device *device, int which, int64_t *value)
{
	unsigned long long got = 0;
	int status = which == ENERGY ? NVML_CALL(nv, energy, device, &got)
		     : nv->reasons   ? nv->reasons(device, &got)
				     : NVML_CALL(nv, old_reasons, device, &got);

	*value = (int64_t)got;
	return status;
}

static void name_pstate(uint64_t value, char *name, size_t size)
{
	snprintf(name, size, "P%u", (unsigned)value);
}

enum trait {
	ON_REQUEST = 1,
	HAS_FALLBACK = 2, /* the next row is tried if this one cannot be had */
	POWER_SENSOR = 4, /* it steps with the card's power sensor */
	MEAN_IF_NEW = 8,  /* a mean over 1 s from Ampere on, but for the A100 */
	PER_MIG = 16,
	NOT_WITH_MIG = 32,
};

#define LEVEL(name_, unit_) .name = (name_), .unit = (unit_)
#define UTILIZATION(name_) \
	.name = (name_), .unit = "%", .kind = KIND_WINDOW_MEAN, .update_ns = UTILIZATION_UPDATE_NS
#define WATTS(name_) .name = (name_), .unit = "W", .scale = MILLI
#define BYTES(name_) .name = (name_), .unit = "MiB", .scale = GPU_SCALE_MIB_PER_BYTE
#define MEAN_OF_1_S "a mean over the past 1 s, so it lags"

static const struct query {
	struct stream stream;
	get_fn *get;
	int which;
	unsigned traits;
	void (*name_state)(uint64_t value, char *name, size_t size);
} queries[] = {
	{ { UTILIZATION("util"), .caveat = "a mean over the past 1/6 to 1 s, so it lags" },
	  get_utilization,
	  false,
	  NOT_WITH_MIG,
	  NULL },
	{ { WATTS("power") },
	  get_field,
	  NV_FIELD_POWER_INSTANT,
	  POWER_SENSOR | HAS_FALLBACK,
	  NULL },
	{ { WATTS("power") }, get_uint, POWER, POWER_SENSOR | MEAN_IF_NEW, NULL },
	{ { .name = "energy", .unit = "J", .kind = KIND_COUNTER, .scale = MILLI },
	  get_wide,
	  ENERGY,
	  POWER_SENSOR,
	  NULL },
	{ { LEVEL("clock", "MHz") }, get_clock, NV_CLOCK_GRAPHICS, 0, NULL },
	{ { LEVEL("mem_clock", "MHz") }, get_clock, NV_CLOCK_MEMORY, 0, NULL },
	{ { UTILIZATION("mem_util") }, get_utilization, true, NOT_WITH_MIG, NULL },
	{ { BYTES("mem_used") }, get_memory, MEMORY_USED, PER_MIG | HAS_FALLBACK, NULL },
	{ { BYTES("mem_used"), .caveat = "includes what the driver reserves" },
	  get_memory,
	  MEMORY_USED_OR_RESERVED,
	  PER_MIG,
	  NULL },
	{ { LEVEL("temp", "C") }, get_uint, TEMP, 0, NULL },
	{ { .name = "pstate", .kind = KIND_STATE }, get_uint, PSTATE, 0, name_pstate },
	{ { .name = "throttle", .kind = KIND_STATE }, get_wide, REASONS, 0, throttle_name },

	{ { WATTS("power_average"), .kind = KIND_WINDOW_MEAN, .caveat = MEAN_OF_1_S },
	  get_field,
	  NV_FIELD_POWER_AVERAGE,
	  ON_REQUEST | POWER_SENSOR,
	  NULL },
	{ { WATTS("power_limit") }, get_uint, POWER_LIMIT, ON_REQUEST, NULL },
	{ { LEVEL("sm_clock", "MHz") }, get_clock, NV_CLOCK_SM, ON_REQUEST, NULL },
	{ { LEVEL("video_clock", "MHz") }, get_clock, NV_CLOCK_VIDEO, ON_REQUEST, NULL },
	{ { BYTES("mem_total") }, get_memory, MEMORY_TOTAL, ON_REQUEST | PER_MIG, NULL },
	{ { LEVEL("mem_temp", "C") }, get_memory_temp, NV_FIELD_MEMORY_TEMP, ON_REQUEST, NULL },
	{ { LEVEL("fan", "%") }, get_uint, FAN, ON_REQUEST, NULL },
	{ { UTILIZATION("encoder") }, get_uint, ENCODER, ON_REQUEST | NOT_WITH_MIG, NULL },
	{ { UTILIZATION("decoder") }, get_uint, DECODER, ON_REQUEST | NOT_WITH_MIG, NULL },
};

struct reading_poll {
	struct nvidia_poll poll;
	const struct query *query;
	struct nvml_device *mig;
	int stream;
	int64_t value;

	/* For a counter that is polled as often as it steps, or more. */
	int64_t step_ns, last_put_ns, last_put;
};

static int call_reading(struct nvidia_poll *poll, struct nvml_device *device)
{
	struct reading_poll *p = (struct reading_poll *)poll;

	return p->query->get(poll->gpu->nv, p->mig ? p->mig : device, p->query->which, &p->value);
}

/* Between its steps the counter is stale, which would show as 0 W and then as far too much. */
static bool is_stale(const struct reading_poll *p, int64_t time_ns)
{
	return p->step_ns && p->value == p->last_put && time_ns - p->last_put_ns < 2 * p->step_ns &&
	       !p->poll.is_first && !p->poll.gpu->src->run->is_last_read;
}

static void put_reading(struct nvidia_poll *poll, int64_t time_ns, enum missing missing)
{
	struct reading_poll *p = (struct reading_poll *)poll;
	struct reading reading = { .time_ns = time_ns, .missing = missing };
	char state[160];

	if (!missing && is_stale(p, time_ns))
		return;
	if (!missing && p->query->name_state) {
		p->query->name_state((uint64_t)p->value, state, sizeof(state));
		reading.state = state;
	} else if (!missing) {
		reading.value = number_from_int(p->value);
	}
	p->last_put = missing ? -1 : p->value;
	p->last_put_ns = time_ns;
	source_put(poll->gpu->src, p->stream, &reading);
}

/* The timings are those measured in "Part-time Power Measurements", arXiv 2312.02741. */
static void describe_power(const struct nvidia_gpu *gpu, const struct query *query,
			   struct stream *stream)
{
	int capability = gpu->capability;

	stream->update_ns = (capability >= 60 && capability < 75 ? 20 : 100) * NS_PER_MS;
	if ((query->traits & MEAN_IF_NEW) && (!capability || capability > 80)) {
		stream->kind = KIND_WINDOW_MEAN;
		stream->caveat = MEAN_OF_1_S;
	} else if (stream->kind == KIND_COUNTER) {
		stream->caveat = "may be off by one step of the sensor, up to 100 ms";
	} else if (stream->kind == KIND_LEVEL && (capability == 80 || capability == 90)) {
		stream->caveat = "the sensor sees only 25 ms of every 100 ms";
	}
}

/* Returns the call's status, and how long it takes. A first call is often slower than the rest. */
static int try_out(struct reading_poll *p, int64_t *cost_ns)
{
	struct nvidia_gpu *gpu = p->poll.gpu;
	int status = NV_OK;

	*cost_ns = 0;
	for (int try = 0; try < 2 && gpu->gpu.nvml; try++) {
		int64_t start_ns = clock_ns(CLOCK_MONOTONIC);

		status = call_reading(&p->poll, gpu->gpu.nvml);
		*cost_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
		if (*cost_ns < gpu->src->period_ns / 2)
			break;
	}
	return status;
}

static void add_poll(struct reading_poll p, int64_t cost_ns)
{
	struct nvidia_gpu *gpu = p.poll.gpu;
	struct stream stream = p.query->stream;

	stream.name = p.poll.name;
	if (p.query->traits & POWER_SENSOR)
		describe_power(gpu, p.query, &stream);
	stream.period_ns = p.poll.period_ns = gpu_period_ns(gpu->src, cost_ns + cost_ns / 4);
	if (stream.kind == KIND_COUNTER && stream.period_ns <= stream.update_ns)
		stream.period_ns = p.step_ns = stream.update_ns;
	p.stream = gpu_add_stream(gpu->src, &gpu->gpu, stream,
				  p.query->traits & ON_REQUEST ? OFFER_ON_REQUEST : OFFER_DEFAULT);
	if (p.stream != STREAM_UNWANTED)
		nvidia_add_poll(xmemdup(&p, sizeof(p)));
}

static const char *explain(const struct reading_poll *p, int status)
{
	bool is_parent = p->poll.gpu->uses_mig && !p->mig;

	if (is_parent && (p->query->traits & NOT_WITH_MIG))
		return "NVML does not report it while MIG is on";
	if (is_parent && status == NV_NO_PERMISSION)
		return "with MIG on, the whole GPU's needs root; see the streams named mig*";
	return nvml_explain(status);
}

/* Returns false if the GPU lacks it. A failure that may pass only makes way for a fallback. */
static bool add_query(struct nvidia_gpu *gpu, const struct nvidia_mig *mig,
		      const struct query *query)
{
	static const struct nvidia_poll_ops ops = { .call = call_reading, .put = put_reading };
	struct reading_poll p = { .poll = { .ops = &ops, .gpu = gpu }, .query = query };
	int64_t cost_ns;

	if (mig) {
		p.mig = mig->device;
		snprintf(p.poll.name, sizeof(p.poll.name), "mig%u.%s", mig->index,
			 query->stream.name);
	} else {
		snprintf(p.poll.name, sizeof(p.poll.name), "%s", query->stream.name);
	}
	if (!gpu_may_want(gpu->setup, &gpu->gpu, p.poll.name))
		return true;

	int status = try_out(&p, &cost_ns);
	enum missing missing = nvml_missing(status);
	if (query->traits & HAS_FALLBACK
		    ? !missing
		    : missing != MISSING_UNSUPPORTED && missing != MISSING_DENIED) {
		add_poll(p, cost_ns);
		return true;
	}
	if (!(query->traits & HAS_FALLBACK))
		gpu_unavailable(gpu->setup, &gpu->gpu, p.poll.name, "%s", explain(&p, status));
	return false;
}

static void add_queries(struct nvidia_gpu *gpu, const struct nvidia_mig *mig)
{
	for (size_t i = 0; i < COUNT_OF(queries); i++)
		if ((!mig || (queries[i].traits & PER_MIG)) && add_query(gpu, mig, &queries[i]) &&
		    (queries[i].traits & HAS_FALLBACK))
			i++;
}

void nvidia_add_readings(struct nvidia_gpu *gpu)
{
	add_queries(gpu, NULL);
	for (size_t i = 0; i < gpu->mig_count; i++)
		add_queries(gpu, &gpu->migs[i]);
}
