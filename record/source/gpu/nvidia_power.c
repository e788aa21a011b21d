#include "record/source/gpu/nvidia_power.h"

#include <math.h>

#include "record/source/gpu/sample_clock.h"

#define MAX_SAMPLES 1024
#define USUAL_SPACING_NS (20 * NS_PER_MS)
/* A buffer with entries further apart than this is little sharper than polling. */
#define LONGEST_SPACING_NS (50 * NS_PER_MS)
/* Two entries that are further apart than this have a gap between them. */
#define LONGEST_REACH_NS (90 * NS_PER_MS)
/* An entry that is fetched again may seem this much newer, as the clocks are read afresh. */
#define SAME_ENTRY_NS NS_PER_MS

/* Live rows wait for a fetch. The longest period is well within the 2.4 s that an H200 keeps. */
#define FETCH_NS (200 * NS_PER_MS)
#define LONGEST_FETCH_NS NS_PER_S
#define LONGEST_TICK_NS (400 * NS_PER_MS)
/* Time that no call has told of after this long is missing, so that it holds no reader up. */
#define PATIENCE_NS (2 * NS_PER_S)
/* The trial looks this often for a new entry, if it cannot tell the clock at once. */
#define CLOCK_TRIES 15
#define CLOCK_TRY_NS (3 * NS_PER_MS)
/* On an H200 the buffer's integral was within 0.8% of the counter. */
#define COUNTER_TOLERANCE 0.01

#define POLLED_NOTE "partly polled, and there less sharp: the driver's buffer stopped filling"
#define ESTIMATED_NOTE "may be one sample late: the driver's stamps are on an unknown clock"

/* The mean power over the time before to_ns. */
struct power_reading {
	int64_t to_ns, milliwatts;
	enum missing missing;
};

/* The polled power, which fills in where the buffer has no entries. */
struct backup_poll {
	struct nvidia_poll poll;
	struct power *power;
	bool has_instant;
	int64_t milliwatts;
};

/* The driver's energy counter. It is costly, so it is read only as a run begins and ends. */
struct counter_poll {
	struct nvidia_poll poll;
	unsigned long long millijoules, first_millijoules;
	int64_t first_ns, last_ns; /* -1 if it was not read */
};

struct power {
	struct nvidia_poll poll; /* fetches the buffer; its covered_ns is that of both streams */
	struct backup_poll *backup;
	struct counter_poll *counter;
	int power_stream, energy_stream;
	int64_t spacing_ns;

	struct nv_sample samples[MAX_SAMPLES];
	unsigned first, count; /* the usable ones are from `first` on */
	int value_type;
	struct sample_clock clock;

	/* Of the run. */
	ARRAY(struct power_reading) polled;
	bool has_stopped, has_energy_base;
	double millijoules, peak_milliwatts;
	const char *note;
};

static const struct stream watts = {
	.name = "power", .unit = "W", .kind = KIND_WINDOW_MEAN, .scale = { .digits = 1, .exp = -3 }
};

static void set_note(struct power *p, const char *note)
{
	if (p->note == note)
		return;
	p->note = note;
	source_note(p->poll.gpu->src, p->power_stream, "%s", note);
	source_note(p->poll.gpu->src, p->energy_stream, "%s", note);
}

static void put_energy(struct power *p, int64_t time_ns)
{
	source_put_value(p->poll.gpu->src, p->energy_stream, time_ns,
			 number_from_int(llround(p->millijoules)));
	p->has_energy_base = true;
}

/* Credits the reading to all the time from the last one until its own, within the run. */
static void credit(struct power *p, struct power_reading r)
{
	struct source *src = p->poll.gpu->src;
	int64_t from_ns = p->poll.covered_ns, to_ns = min_ns(r.to_ns, p->poll.gpu->polls->end_ns);

	if (to_ns <= from_ns)
		return;
	p->poll.covered_ns = p->backup->poll.covered_ns = to_ns;
	if (!r.missing && !gpu_reading_is_possible(&watts, r.milliwatts))
		r.missing = MISSING_FAILED;
	if (r.missing) {
		source_put_missing(src, p->power_stream, to_ns, r.missing);
		/* Unlike the driver's counter, this one does not run on through a gap. */
		source_put_missing(src, p->energy_stream, to_ns,
				   r.missing == MISSING_ASLEEP ? MISSING_ASLEEP : MISSING_LOST);
		p->has_energy_base = false;
		return;
	}
	if (!p->has_energy_base)
		put_energy(p, from_ns);
	p->millijoules += (double)r.milliwatts * seconds_from_ns(to_ns - from_ns);
	p->peak_milliwatts = fmax(p->peak_milliwatts, (double)r.milliwatts);
	source_put_value(src, p->power_stream, to_ns, number_from_int(r.milliwatts));
	put_energy(p, to_ns);
}

static void credit_nothing(struct power *p, int64_t to_ns)
{
	credit(p, (struct power_reading){ .to_ns = to_ns, .missing = MISSING_UNKNOWN });
}

static void forget_polled(struct power *p)
{
	size_t kept = 0;

	for (size_t i = 0; i < p->polled.count; i++)
		if (p->polled.items[i].to_ns > p->poll.covered_ns)
			p->polled.items[kept++] = p->polled.items[i];
	p->polled.count = kept;
}

/* Covers the time before until_ns with polled readings, as far as there are any. */
static void fill_from_polled(struct power *p, int64_t until_ns)
{
	int64_t period_ns = p->backup->poll.budget.period_ns;

	until_ns = min_ns(until_ns, p->poll.gpu->polls->end_ns);
	forget_polled(p);
	for (size_t i = 0; i < p->polled.count && p->poll.covered_ns < until_ns; i++) {
		struct power_reading r = p->polled.items[i];

		/* As when the recorder was stopped. */
		if (r.to_ns - p->poll.covered_ns > 4 * period_ns + LONGEST_REACH_NS)
			credit_nothing(p, min_ns(r.to_ns - period_ns, until_ns));
		r.to_ns = min_ns(r.to_ns, until_ns);
		if (!r.missing && r.to_ns > p->poll.covered_ns)
			set_note(p, POLLED_NOTE);
		credit(p, r);
	}
}

/* For a buffer that has stopped filling, or does not answer. */
static void go_on_polled(struct power *p, int64_t now_ns)
{
	fill_from_polled(p, now_ns - SAMPLE_FRESH_NS);
	if (now_ns - p->poll.covered_ns > PATIENCE_NS)
		credit_nothing(p, now_ns - PATIENCE_NS / 2);
}

static int64_t stamp_ns(const struct power *p, unsigned i)
{
	return (int64_t)(p->samples[i].stamp_us % (INT64_MAX / 2 / NS_PER_US)) * NS_PER_US;
}

/* It asks for all entries, since after the wall clock is set back none would seem to be new. */
static int call_buffer(struct nvidia_poll *poll, struct nvml_device *device)
{
	struct power *p = (struct power *)poll;
	unsigned count = MAX_SAMPLES;
	int status = NVML_CALL(poll->gpu->nv, samples, device, NV_SAMPLES_POWER, 0, &p->value_type,
			       &count, p->samples);
	struct clock_readings now = sample_clock_read_all();

	p->first = p->count = status || count > MAX_SAMPLES ? 0 : count;
	if (!p->count)
		return status == NV_NOT_FOUND ? NV_OK : status;
	/* Entries from before such a step are left out. */
	p->first--;
	while (p->first && stamp_ns(p, p->first - 1) <= stamp_ns(p, p->first))
		p->first--;
	sample_clock_learn(&p->clock, stamp_ns(p, p->count - 1), &now);
	if (p->clock.state == SAMPLE_CLOCK_UNKNOWN)
		p->first = p->count;
	return NV_OK;
}

static void take_sample(struct power *p, unsigned i)
{
	struct power_reading r = { .to_ns = stamp_ns(p, i) + p->clock.offset_ns -
					    p->poll.gpu->src->run->zero_ns };

	if (r.to_ns <= p->poll.covered_ns + SAME_ENTRY_NS)
		return;
	if (r.to_ns - p->poll.covered_ns > LONGEST_REACH_NS) {
		fill_from_polled(p, r.to_ns - p->spacing_ns);
		credit_nothing(p, r.to_ns - p->spacing_ns);
	}
	r.missing = nvml_missing(nvml_value(p->value_type, p->samples[i].value, &r.milliwatts));
	if (!p->note && p->clock.state == SAMPLE_CLOCK_ESTIMATED)
		set_note(p, ESTIMATED_NOTE);
	credit(p, r);
}

static void put_buffer(struct nvidia_poll *poll, int64_t time_ns, enum missing missing)
{
	struct power *p = (struct power *)poll;
	/* A call may return long after it copied the buffer, if its thread was preempted. */
	int64_t asked_ns = missing ? time_ns : poll->tick_ns;

	for (unsigned i = p->first; !missing && i < p->count; i++)
		take_sample(p, i);
	forget_polled(p);
	p->has_stopped = asked_ns - poll->covered_ns >= SAMPLE_FRESH_NS;
	if (p->has_stopped)
		go_on_polled(p, asked_ns);
}

static int64_t settle_buffer(struct nvidia_poll *poll, int64_t now_ns)
{
	if (poll->job.is_out && now_ns - poll->tick_ns > LONGEST_TICK_NS)
		go_on_polled((struct power *)poll, now_ns);
	return poll->covered_ns;
}

static void begin_power(struct nvidia_poll *poll)
{
	struct power *p = (struct power *)poll;

	p->polled.count = 0;
	p->has_stopped = p->has_energy_base = false;
	p->millijoules = p->peak_milliwatts = 0;
	p->note = NULL;
	if (p->counter)
		p->counter->first_ns = p->counter->last_ns = -1;
}

static void compare_with_counter(struct nvidia_poll *poll)
{
	struct power *p = (struct power *)poll;
	const struct counter_poll *c = p->counter;

	if (!c || c->first_ns < 0 || c->last_ns < 0 || c->millijoules < c->first_millijoules)
		return;

	/* Each of the counter's two readings is up to a step old, and was taken a little late. */
	int64_t unsure_ns = nvidia_power_step_ns(poll->gpu) +
			    max_ns(c->first_ns, c->last_ns - poll->gpu->polls->end_ns);
	double counted = (double)(c->millijoules - c->first_millijoules);
	if (fabs(counted - p->millijoules) >
	    fmax(p->peak_milliwatts * seconds_from_ns(unsure_ns), COUNTER_TOLERANCE * counted))
		source_note(poll->gpu->src, p->energy_stream,
			    "the run has %.1f J, but %.1f J by the driver's counter%s%s",
			    p->millijoules / 1e3, counted / 1e3, p->note ? "; " : "",
			    p->note ? p->note : "");
}

static void release_power(struct nvidia_poll *poll)
{
	free(((struct power *)poll)->polled.items);
}

static int call_backup(struct nvidia_poll *poll, struct nvml_device *device)
{
	struct backup_poll *b = (struct backup_poll *)poll;
	unsigned milliwatts = 0;

	if (b->has_instant)
		return nvml_field(poll->gpu->nv, device, NV_FIELD_POWER_INSTANT, &b->milliwatts);

	int status = NVML_CALL(poll->gpu->nv, power, device, &milliwatts);
	b->milliwatts = milliwatts;
	return status;
}

/* A poll stands for half a period on either side of the time that the sensor measured. */
static void put_backup(struct nvidia_poll *poll, int64_t time_ns, enum missing missing)
{
	struct backup_poll *b = (struct backup_poll *)poll;

	*ARRAY_ADD(b->power->polled) =
		(struct power_reading){ time_ns - poll->lag_ns + poll->budget.period_ns / 2,
					b->milliwatts, missing };
	if (b->power->has_stopped)
		go_on_polled(b->power, b->power->poll.tick_ns);
}

static void add_backup(struct power *p, int64_t tick_ns)
{
	static const struct nvidia_poll_ops ops = { .call = call_backup, .put = put_backup };
	struct nvidia_gpu *gpu = p->poll.gpu;
	int64_t cost_ns, step_ns = nvidia_power_step_ns(gpu);
	struct backup_poll *b = xcalloc(1, sizeof(*b));

	b->poll = (struct nvidia_poll){ .ops = &ops,
					.gpu = gpu,
					.name = "power_instant",
					.budget.interval_ns = round_up_ns(step_ns / 10, tick_ns),
					.is_read_after_end = true };
	b->power = p;
	b->has_instant = true;

	int status = nvidia_try(&b->poll, call_backup, &cost_ns);
	/* A call that is stuck still uses the poll. */
	if (status == NV_TIMEOUT)
		b = xmemdup(b, sizeof(*b));
	b->has_instant = status == NV_OK;
	b->poll.lag_ns = !b->has_instant && nvidia_power_is_averaged(gpu)
				 ? gpu_sensor_lag_ns(step_ns, NS_PER_S)
				 : gpu_sensor_lag_ns(step_ns, step_ns);
	p->backup = b;
	nvidia_add_poll(&b->poll, STREAM_UNWANTED, cost_ns);
}

static bool prepare_counter(struct nvidia_poll *poll, int64_t now_ns)
{
	(void)now_ns;
	return poll->is_first || poll->gpu->src->run->is_last_read;
}

static int call_counter(struct nvidia_poll *poll, struct nvml_device *device)
{
	return NVML_CALL(poll->gpu->nv, energy, device,
			 &((struct counter_poll *)poll)->millijoules);
}

static void put_counter(struct nvidia_poll *poll, int64_t time_ns, enum missing missing)
{
	struct counter_poll *c = (struct counter_poll *)poll;

	poll->covered_ns = poll->is_first && !missing ? 0 : time_ns;
	if (missing || c->millijoules > INT64_MAX)
		return;
	if (poll->is_first) {
		c->first_millijoules = c->millijoules;
		c->first_ns = time_ns;
	} else {
		c->last_ns = time_ns;
	}
}

static void add_counter(struct power *p)
{
	static const struct nvidia_poll_ops ops = { .prepare = prepare_counter,
						    .call = call_counter,
						    .put = put_counter };

	p->counter = xcalloc(1, sizeof(*p->counter));
	p->counter->poll = (struct nvidia_poll){ .ops = &ops,
						 .gpu = p->poll.gpu,
						 .name = "energy_counter",
						 .budget.interval_ns = LONGEST_FETCH_NS,
						 .is_read_after_end = true };
	nvidia_add_poll(&p->counter->poll, STREAM_UNWANTED, 0);
}

/* Watching an entry arrive places stamps that are on none of our clocks. */
static int call_until_clock_is_found(struct nvidia_poll *poll, struct nvml_device *device)
{
	struct power *p = (struct power *)poll;
	struct timespec pause = timespec_from_ns(CLOCK_TRY_NS);
	int status = NV_OK;

	for (int i = 0; i < CLOCK_TRIES && !status && p->clock.state == SAMPLE_CLOCK_UNKNOWN; i++) {
		nanosleep(&pause, NULL);
		status = call_buffer(poll, device);
	}
	return status;
}

/* Of the latest entries, in whole milliseconds. */
static int64_t measure_spacing_ns(const struct power *p)
{
	const unsigned spaces = 10;

	if (p->count - p->first <= spaces)
		return USUAL_SPACING_NS;

	int64_t all_ns = stamp_ns(p, p->count - 1) - stamp_ns(p, p->count - 1 - spaces);
	return max_ns((all_ns / spaces + NS_PER_MS / 2) / NS_PER_MS, 1) * NS_PER_MS;
}

/* The streams keep the periods that polling gives them, which set a reader's default step. */
static void add_streams(struct power *p)
{
	struct nvidia_gpu *gpu = p->poll.gpu;
	struct stream stream = watts;

	stream.update_ns = p->spacing_ns;
	p->power_stream = gpu_add_stream(gpu->src, &gpu->gpu, stream, OFFER_DEFAULT);
	stream.name = "energy";
	stream.unit = "J";
	stream.kind = KIND_COUNTER;
	stream.period_ns = max_ns(gpu->setup->interval_ns, nvidia_power_step_ns(gpu));
	p->energy_stream = gpu_add_stream(gpu->src, &gpu->gpu, stream, OFFER_DEFAULT);
}

bool nvidia_add_buffered_power(struct nvidia_gpu *gpu)
{
	static const struct nvidia_poll_ops ops = { .begin = begin_power,
						    .call = call_buffer,
						    .put = put_buffer,
						    .settle = settle_buffer,
						    .finish = compare_with_counter,
						    .release = release_power };
	/* A long interval is cut into equal ticks. */
	int64_t interval_ns = gpu->setup->interval_ns, cost_ns, unused_ns;
	int64_t tick_ns = interval_ns / ((interval_ns - 1) / LONGEST_TICK_NS + 1);

	if (!gpu->gpu.nvml || !(gpu_may_want(gpu->setup, &gpu->gpu, "power") ||
				gpu_may_want(gpu->setup, &gpu->gpu, "energy")))
		return false;

	struct power *p = xcalloc(1, sizeof(*p));
	p->poll = (struct nvidia_poll){ .ops = &ops,
					.gpu = gpu,
					.name = "power_samples",
					.budget = { .interval_ns = round_up_ns(FETCH_NS, tick_ns),
						    .longest_ns = LONGEST_FETCH_NS,
						    .is_buffered = true },
					.is_read_after_end = true };
	bool has_buffer = nvidia_try(&p->poll, call_buffer, &cost_ns) == NV_OK &&
			  (p->clock.state == SAMPLE_CLOCK_FOUND ||
			   nvidia_try(&p->poll, call_until_clock_is_found, &unused_ns) == NV_OK) &&
			  measure_spacing_ns(p) <= LONGEST_SPACING_NS;
	if (has_buffer) {
		p->poll.lag_ns = p->spacing_ns = measure_spacing_ns(p);
		add_streams(p);
	}

	int first_stream = p->power_stream == STREAM_UNWANTED ? p->energy_stream : p->power_stream;
	if (!has_buffer || first_stream == STREAM_UNWANTED) {
		nvidia_free_poll(&p->poll);
		return has_buffer;
	}
	add_backup(p, tick_ns);
	nvidia_add_poll(&p->poll, first_stream, cost_ns);
	if (p->energy_stream != STREAM_UNWANTED)
		add_counter(p);
	return true;
}
