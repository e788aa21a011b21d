/*
 * The stand-in's power, energy and utilisation, which are steady unless it replays a wave.
 *
 * STANDIN_WAVE: a file for wave.h.
 * STANDIN_CLOCK: that of the buffer's stamps: `boot`, or `own` for one that the system lacks. By
 *   default it is the wall clock.
 * STANDIN_BUFFER_PAUSE: "FROM UNTIL", in seconds from nvmlInit_v2. The buffer gets no entries then.
 * STANDIN_COUNTER_PERCENT: what the energy counter counts of the true energy.
 */
#include <stdlib.h>
#include <string.h>

#include "tests/gpu/nvml_standin.h"
#include "tests/gpu/wave.h"

#define INSTANT_MW 300000
#define AVERAGE_MW 250000
#define BUFFER_ENTRIES 119
#define ENTRY_NS (20 * NS_PER_MS)
#define OWN_CLOCK_LEAD_NS (12345 * NS_PER_S)

static struct wave wave;
static int64_t pause_from_ns, pause_until_ns, counter_percent, clock_lead_ns;
static clockid_t stamp_clock;

static const char *setting(const char *name, const char *otherwise)
{
	const char *value = getenv(name);

	return value ? value : otherwise;
}

void start_power(void)
{
	const char *clock = setting("STANDIN_CLOCK", "wall"), *path = getenv("STANDIN_WAVE");
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	char *until;

	if (path)
		wave_load(&wave, path);
	stamp_clock = strcmp(clock, "wall") ? CLOCK_BOOTTIME : CLOCK_REALTIME;
	clock_lead_ns = strcmp(clock, "own") ? 0 : OWN_CLOCK_LEAD_NS;
	pause_from_ns =
		now_ns + (int64_t)(1e9 * strtod(setting("STANDIN_BUFFER_PAUSE", ""), &until));
	pause_until_ns = now_ns + (int64_t)(1e9 * strtod(until, NULL));
	counter_percent = strtol(setting("STANDIN_COUNTER_PERCENT", "100"), NULL, 10);
}

static int64_t reading(enum wave_sensor sensor, int64_t steady)
{
	if (!wave.length_ns)
		return steady;
	return wave_row(&wave, sensor, wave_latest(&wave, sensor, clock_ns(CLOCK_MONOTONIC))).value;
}

int nvmlDeviceGetUtilizationRates(struct nvml_device *device, struct nv_utilization *rates)
{
	rates->memory = 30;
	ANSWER(device, !has(device, USES_MIG),
	       rates->gpu = reading(WAVE_UTIL_PCT, 80 + device->index));
}

int nvmlDeviceGetPowerUsage(struct nvml_device *device, unsigned *milliwatts)
{
	ANSWER(device, true,
	       *milliwatts = unless_spoiled(device, __func__, reading(WAVE_USAGE_MW, AVERAGE_MW)));
}

int nvmlDeviceGetTotalEnergyConsumption(struct nvml_device *device, unsigned long long *millijoules)
{
	int fault = fault_of(device, __func__);
	int64_t steady = clock_ns(CLOCK_MONOTONIC) / STEP_NS * (INSTANT_MW / 10);

	*millijoules = unless_spoiled(device, __func__,
				      reading(WAVE_ENERGY_MJ, steady) * counter_percent / 100);
	return fault || has(device, HAS_ENERGY) ? fault : NV_NOT_SUPPORTED;
}

int nvmlDeviceGetFieldValues(struct nvml_device *device, int count, struct nv_field *fields)
{
	for (struct nv_field *f = fields; f < fields + count; f++) {
		/* Only half of the union is the value's. */
		f->value.as_uint64 = UINT64_MAX;
		f->type = NV_UINT32;
		f->status = has(device, HAS_INSTANT_POWER) ? NV_OK : NV_NOT_SUPPORTED;
		if (f->id == NV_FIELD_POWER_INSTANT)
			f->value.as_uint32 = reading(WAVE_INSTANT_MW, INSTANT_MW);
		else if (f->id == NV_FIELD_POWER_AVERAGE)
			f->value.as_uint32 = reading(WAVE_USAGE_MW, AVERAGE_MW);
		else
			f->value.as_uint32 = 71;
	}
	return fault_of(device, __func__);
}

static int64_t latest_entry(int64_t time_ns)
{
	return wave.length_ns ? wave_latest(&wave, WAVE_SAMPLE_MW, time_ns) : time_ns / ENTRY_NS;
}

static struct wave_row entry(int64_t number)
{
	return wave.length_ns ? wave_row(&wave, WAVE_SAMPLE_MW, number)
			      : (struct wave_row){ number * ENTRY_NS, INSTANT_MW };
}

/* How far the stamps' clock is ahead of CLOCK_MONOTONIC. Being preempted only adds to a try. */
static int64_t stamp_lead_ns(void)
{
	int64_t lead_ns = INT64_MAX;

	for (int i = 0; i < 3; i++) {
		int64_t monotonic_ns = clock_ns(CLOCK_MONOTONIC);

		lead_ns = min_ns(lead_ns, clock_ns(stamp_clock) - monotonic_ns);
	}
	return lead_ns + clock_lead_ns;
}

int nvmlDeviceGetSamples(struct nvml_device *device, int which, unsigned long long seen_us,
			 int *type, unsigned *count, struct nv_sample *samples)
{
	int fault = fault_of(device, __func__);
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC), lead_ns = stamp_lead_ns();
	int64_t newest =
		latest_entry(now_ns < pause_until_ns ? min_ns(now_ns, pause_from_ns) : now_ns);
	unsigned room = *count;

	if (fault || !has(device, HAS_BUFFER) || which != NV_SAMPLES_POWER)
		return fault ? fault : NV_NOT_SUPPORTED;
	*type = NV_UINT32;
	*count = 0;
	for (int64_t i = newest - BUFFER_ENTRIES + 1; i <= newest && *count < room; i++) {
		struct wave_row row = entry(i);
		struct nv_sample sample = { (row.time_ns + lead_ns) / NS_PER_US,
					    { .as_int64 = -1 } };

		sample.value.as_uint32 = unless_spoiled(device, __func__, row.value);
		if (sample.stamp_us > seen_us &&
		    (row.time_ns <= pause_from_ns || row.time_ns > pause_until_ns))
			samples[(*count)++] = sample;
	}
	return *count ? NV_OK : NV_NOT_FOUND;
}
