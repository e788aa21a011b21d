#include "record/source/gpu/nvidia_readings.h"

#include <math.h>
#include <stdio.h>

#include "common/value/throttle.h"
#include "record/source/gpu/nvidia_power.h"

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

/* Cards whose memory has no sensor may answer 0. */
static int get_memory_temp(const struct nvml *nv, struct nvml_device *device, int id,
			   int64_t *value)
{
	int status = nvml_field(nv, device, id, value);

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
	TRY_BUFFER_FIRST = 64, /* the driver's buffer serves instead, if it has one */
};

#define LEVEL(name_, unit_) .name = (name_), .unit = (unit_)
#define UTILIZATION(name_) \
	.name = (name_), .unit = "%", .kind = KIND_WINDOW_MEAN, .update_ns = UTILIZATION_UPDATE_NS
#define WATTS(name_) .name = (name_), .unit = "W", .scale = MILLI
#define BYTES(name_) .name = (name_), .unit = "MiB", .scale = GPU_SCALE_MIB_PER_BYTE
#define MEAN_OF_1_S "a mean over 1 s, so it blurs shorter phases"
#define OFF_BY_A_STEP "may be off by one step of the sensor, up to 100 ms"
#define NO_BUFFER "polled, for want of the driver's buffer"

static const struct query {
	struct stream stream;
	get_fn *get;
	int which;
	unsigned traits;
	void (*name_state)(uint64_t value, char *name, size_t size);
} queries[] = {
	{ { UTILIZATION("util"), .caveat = "a mean over 1/6 to 1 s, so it blurs short phases" },
	  get_utilization,
	  false,
	  NOT_WITH_MIG,
	  NULL },
	{ { WATTS("power") },
	  nvml_field,
	  NV_FIELD_POWER_INSTANT,
	  POWER_SENSOR | HAS_FALLBACK | TRY_BUFFER_FIRST,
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
	  nvml_field,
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
	int stream, counter_stream; /* the energy counter serves both energy and energy_counter */
	enum stream_kind kind;
	int64_t value;

	/* For the counter: how often it steps, and its latest reading, which is -1 if missing. */
	int64_t step_ns, last_ns, last_value;
};

static int call_reading(struct nvidia_poll *poll, struct nvml_device *device)
{
	struct reading_poll *p = (struct reading_poll *)poll;

	return p->query->get(poll->gpu->nv, p->mig ? p->mig : device, p->query->which, &p->value);
}

static void put_at(struct reading_poll *p, int64_t time_ns, enum missing missing, int64_t value)
{
	struct reading reading = { .time_ns = time_ns, .missing = missing };
	char state[160];

	if (!missing && p->query->name_state) {
		p->query->name_state((uint64_t)value, state, sizeof(state));
		reading.state = state;
	} else if (!missing) {
		reading.value = number_from_int(value);
	}
	source_put(p->poll.gpu->src, p->stream, &reading);
	source_put(p->poll.gpu->src, p->counter_stream, &reading);
	p->poll.covered_ns = time_ns;
}

static void put_reading(struct nvidia_poll *poll, int64_t time_ns, enum missing missing)
{
	struct reading_poll *p = (struct reading_poll *)poll;

	time_ns -= poll->lag_ns;
	/* A level's last reading from before the run starts its line. */
	if (p->kind == KIND_LEVEL && time_ns < 0 && time_ns + poll->budget.period_ns > 0)
		time_ns = 0;
	if (!missing && !gpu_reading_is_possible(&p->query->stream, p->value))
		missing = MISSING_FAILED;
	if (time_ns >= 0)
		put_at(p, min_ns(time_ns, poll->gpu->polls->end_ns), missing, p->value);
}

/* The counter's first reading is from before the run, so its value at zero waits for the second. */
static int64_t settle_counter(struct nvidia_poll *poll, int64_t now_ns)
{
	struct reading_poll *p = (struct reading_poll *)poll;

	if (now_ns > 2 * (poll->budget.period_ns + p->step_ns) && p->last_ns < 0)
		p->last_value = -1;
	return p->last_ns < 0 && p->last_value >= 0 ? 0 : now_ns;
}

static void put_counter_between(struct reading_poll *p, int64_t at_ns, int64_t time_ns)
{
	double share = (double)(at_ns - p->last_ns) / (double)(time_ns - p->last_ns);

	put_at(p, at_ns, MISSING_NO,
	       p->last_value + llround(share * (double)(p->value - p->last_value)));
}

static void put_counter(struct nvidia_poll *poll, int64_t time_ns, enum missing missing)
{
	struct reading_poll *p = (struct reading_poll *)poll;
	int64_t end_ns = poll->gpu->polls->end_ns, period_ns = poll->budget.period_ns;

	if (!missing && p->value < 0)
		missing = MISSING_FAILED;

	bool follows = !poll->is_first && !missing && p->last_value >= 0;
	/* Between its steps the counter is stale, which would show as 0 W and then as far too much.
	 */
	if (follows && p->value == p->last_value && time_ns - p->last_ns < 3 * p->step_ns)
		return;
	/* The step came at some time since the poll before. */
	time_ns -= (follows ? min_ns(period_ns, p->step_ns) : p->step_ns) / 2;
	follows &= p->value >= p->last_value && time_ns > p->last_ns;
	if (follows && p->last_ns < 0 && time_ns > 0)
		put_counter_between(p, 0, time_ns);
	if (follows && time_ns > end_ns)
		put_counter_between(p, end_ns, time_ns);
	else if (time_ns >= 0)
		put_at(p, min_ns(time_ns, end_ns), missing, p->value);
	p->last_value = missing ? -1 : p->value;
	p->last_ns = time_ns;
}

/* Returns how much the sensor lags. */
static int64_t describe_power(const struct nvidia_gpu *gpu, const struct query *query,
			      struct stream *stream)
{
	stream->update_ns = nvidia_power_step_ns(gpu);
	if ((query->traits & MEAN_IF_NEW) && nvidia_power_is_averaged(gpu)) {
		stream->kind = KIND_WINDOW_MEAN;
		stream->caveat = NO_BUFFER "; " MEAN_OF_1_S;
	} else if (stream->kind == KIND_LEVEL) {
		stream->caveat = gpu->capability == 80 || gpu->capability == 90 ? NO_BUFFER
					 "; the sensor sees only 25 ms of every 100 ms"
										: NO_BUFFER;
	}
	return gpu_sensor_lag_ns(stream->update_ns,
				 stream->kind == KIND_LEVEL ? stream->update_ns : NS_PER_S);
}

/*
 * A level is stamped in the middle of the time that the sensor measured. A window mean stands for
 * the period before its stamp, so that goes half a period later. Where this would be in the future,
 * the readings are too far apart to be means of their periods, and are levels.
 */
static bool add_gauge(struct reading_poll *p, int64_t cost_ns)
{
	static const struct nvidia_poll_ops ops = { .call = call_reading, .put = put_reading };
	struct nvidia_gpu *gpu = p->poll.gpu;
	struct stream stream = p->query->stream;
	int64_t lag_ns = p->query->traits & POWER_SENSOR
				 ? describe_power(gpu, p->query, &stream)
				 : gpu_sensor_lag_ns(stream.update_ns, stream.update_ns);

	if (stream.kind == KIND_WINDOW_MEAN && gpu->src->period_ns > 2 * lag_ns)
		stream.kind = KIND_LEVEL;
	stream.name = p->poll.name;
	p->kind = stream.kind;
	p->stream =
		gpu_add_stream(gpu->src, &gpu->gpu, stream,
			       p->query->traits & ON_REQUEST ? OFFER_ON_REQUEST : OFFER_DEFAULT);
	if (p->stream == STREAM_UNWANTED)
		return false;
	p->poll.ops = &ops;
	nvidia_add_poll(&p->poll, p->stream, cost_ns);
	p->poll.is_read_after_end = lag_ns > 0;
	p->poll.lag_ns =
		p->kind == KIND_LEVEL ? lag_ns : max_ns(lag_ns - p->poll.budget.period_ns / 2, 0);
	return true;
}

static bool add_counter(struct reading_poll *p, int64_t cost_ns)
{
	static const struct nvidia_poll_ops ops = { .call = call_reading,
						    .put = put_counter,
						    .settle = settle_counter };
	struct nvidia_gpu *gpu = p->poll.gpu;
	struct stream stream = p->query->stream;

	stream.update_ns = p->step_ns = nvidia_power_step_ns(gpu);
	stream.period_ns = max_ns(gpu->src->period_ns, p->step_ns);
	stream.caveat = NO_BUFFER "; " OFF_BY_A_STEP;
	if (!gpu->has_power_buffer)
		p->stream = gpu_add_stream(gpu->src, &gpu->gpu, stream, OFFER_DEFAULT);
	stream.name = "energy_counter";
	stream.caveat = OFF_BY_A_STEP;
	p->counter_stream = gpu_add_stream(gpu->src, &gpu->gpu, stream, OFFER_ON_REQUEST);

	int first_stream = p->stream == STREAM_UNWANTED ? p->counter_stream : p->stream;
	if (first_stream == STREAM_UNWANTED)
		return false;
	p->poll.ops = &ops;
	p->poll.is_read_after_end = true;
	p->poll.lag_ns = p->step_ns / 2;
	nvidia_add_poll(&p->poll, first_stream, cost_ns);
	return true;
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
	bool is_counter = query->stream.kind == KIND_COUNTER;
	bool is_spare_counter = is_counter && gpu->has_power_buffer;
	struct nvidia_poll poll = { .gpu = gpu, .budget.interval_ns = gpu->src->period_ns };
	int64_t cost_ns;

	if (mig)
		snprintf(poll.name, sizeof(poll.name), "mig%u.%s", mig->index, query->stream.name);
	else
		snprintf(poll.name, sizeof(poll.name), "%s",
			 is_spare_counter ? "energy_counter" : query->stream.name);
	if (is_spare_counter || (query->traits & ON_REQUEST)
		    ? !gpu_may_be_named(gpu->setup, &gpu->gpu, poll.name)
		    : !gpu_may_want(gpu->setup, &gpu->gpu, poll.name))
		return true;

	struct reading_poll *p = xcalloc(1, sizeof(*p));
	*p = (struct reading_poll){ .poll = poll,
				    .query = query,
				    .mig = mig ? mig->device : NULL,
				    .stream = STREAM_UNWANTED,
				    .counter_stream = STREAM_UNWANTED };

	int status = nvidia_try(&p->poll, call_reading, &cost_ns);
	bool has_it = query->traits & HAS_FALLBACK ? status == NV_OK : !nvml_is_lacking(status);
	if (!has_it && !(query->traits & HAS_FALLBACK))
		gpu_unavailable(gpu->setup, &gpu->gpu,
				is_counter && !is_spare_counter ? "energy*" : poll.name, "%s",
				explain(p, status));
	if (!has_it || !(is_counter ? add_counter(p, cost_ns) : add_gauge(p, cost_ns)))
		nvidia_free_poll(&p->poll);
	return has_it;
}

static void add_queries(struct nvidia_gpu *gpu, const struct nvidia_mig *mig)
{
	for (size_t i = 0; i < COUNT_OF(queries); i++) {
		unsigned traits = queries[i].traits;

		if (mig && !(traits & PER_MIG))
			continue;
		if (traits & TRY_BUFFER_FIRST)
			gpu->has_power_buffer = nvidia_add_buffered_power(gpu);

		bool is_served = ((traits & TRY_BUFFER_FIRST) && gpu->has_power_buffer) ||
				 add_query(gpu, mig, &queries[i]);
		if (is_served && (traits & HAS_FALLBACK))
			i++;
	}
}

void nvidia_add_readings(struct nvidia_gpu *gpu)
{
	add_queries(gpu, NULL);
	for (size_t i = 0; i < gpu->mig_count; i++)
		add_queries(gpu, &gpu->migs[i]);
}
