/*
 * A stand-in for libnvidia-ml.so.1. With OLD_DRIVER it lacks the newer symbols.
 *
 * STANDIN_GPUS: the models below, separated by spaces. Their addresses fall as their indexes rise.
 * STANDIN_FAULTS: items INDEX:FUNCTION_GLOB:WHAT[:FILE], separated by spaces. WHAT is a status to
 *   return, a time to block, as in 200ms, or `ones` for a value of all ones. With FILE, only once
 *   that exists.
 * STANDIN_PROCESSES: a file of lines "PID BYTES", all of which both compute and draw on each GPU.
 * STANDIN_MARK: a file that nvmlInit_v2 creates.
 * The variables of nvml_standin_power.c shape power, energy and utilisation.
 */
#include "tests/gpu/nvml_standin.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_GPUS 16
#define MAX_FAULTS 8
#define MIB (UINT64_C(1) << 20)

static const struct model models[] = {
	{ "h200", 90, HAS_ENERGY | HAS_INSTANT_POWER | HAS_BUFFER | HAS_GPM | HAS_COSTS },
	{ "hopper", 90, HAS_ENERGY | HAS_INSTANT_POWER | HAS_BUFFER | HAS_GPM },
	{ "mig", 90, HAS_ENERGY | HAS_INSTANT_POWER | HAS_BUFFER | HAS_GPM | USES_MIG },
	{ "ampere", 86, HAS_ENERGY },
	{ "pascal", 61, 0 },
};

/* The median time of each call on an H200. The first that is part of a function's name counts. */
static const struct {
	const char *name;
	int64_t cost_us;
} costs[] = { { "TotalEnergy", 3100 },	  { "GetSamples", 320 }, { "SampleGet", 140 },
	      { "RunningProcesses", 60 }, { "MemoryInfo", 38 },	 { "", 5 } };

struct nvml_sample {
	struct nvml_device *device;
	unsigned instance;
	int64_t time_ns;
};

static struct fault {
	int index, number;
	char function[64], file[256];
	enum { FAILS, BLOCKS, GIVES_ONES } kind;
} faults[MAX_FAULTS];

/* Each GPU, then its MIG devices 0 and 2. */
static struct nvml_device devices[MAX_GPUS][3];
static unsigned device_count, fault_count;

static void spend_cost(const char *function)
{
	size_t i = 0;

	while (!strstr(function, costs[i].name))
		i++;

	/* A real call keeps its core busy for all that time. */
	int64_t end_ns = clock_ns(CLOCK_MONOTONIC) + costs[i].cost_us * NS_PER_US;
	while (clock_ns(CLOCK_MONOTONIC) < end_ns)
		continue;
}

static bool strikes(const struct fault *f, const struct nvml_device *device, const char *function)
{
	return f->index == (device ? device->index : 0) && !fnmatch(f->function, function, 0) &&
	       (!*f->file || access(f->file, F_OK) == 0);
}

int fault_of(const struct nvml_device *device, const char *function)
{
	if (device && has(device, HAS_COSTS))
		spend_cost(function);
	for (const struct fault *f = faults; f < faults + fault_count; f++) {
		if (f->kind == GIVES_ONES || !strikes(f, device, function))
			continue;
		if (f->kind == FAILS)
			return f->number;

		struct timespec pause = timespec_from_ns(f->number * NS_PER_MS);
		nanosleep(&pause, NULL);
	}
	return NV_OK;
}

uint64_t unless_spoiled(const struct nvml_device *device, const char *function, uint64_t value)
{
	for (const struct fault *f = faults; f < faults + fault_count; f++)
		if (f->kind == GIVES_ONES && strikes(f, device, function))
			return UINT64_MAX;
	return value;
}

static void each_word(const char *variable, void (*take)(char *word))
{
	const char *value = getenv(variable);
	char copy[2048], *rest = copy;

	snprintf(copy, sizeof(copy), "%s", value ? value : "");
	for (char *word; (word = strsep(&rest, " "));)
		if (*word)
			take(word);
}

static void add_device(char *name)
{
	for (size_t i = 0; i < sizeof(models) / sizeof(*models) && device_count < MAX_GPUS; i++) {
		if (strcmp(models[i].name, name) != 0)
			continue;
		for (unsigned part = 0; part < 3; part++)
			devices[device_count][part] =
				(struct nvml_device){ &models[i], (int)device_count, 5 * part };
		device_count++;
	}
}

static void add_fault(char *text)
{
	const char *index = strsep(&text, ":"), *function = strsep(&text, ":");
	const char *what = strsep(&text, ":");
	struct fault *f = &faults[fault_count];
	char *unit;

	if (!what || fault_count == MAX_FAULTS)
		abort();
	f->index = (int)strtol(index, NULL, 10);
	f->number = (int)strtol(what, &unit, 10);
	f->kind = !strcmp(what, "ones") ? GIVES_ONES : *unit ? BLOCKS : FAILS;
	snprintf(f->function, sizeof(f->function), "%s", function);
	snprintf(f->file, sizeof(f->file), "%s", text ? text : "");
	fault_count++;
}

static unsigned bus_of(const struct nvml_device *device)
{
	return 0xca - 0xb * device->index;
}

int nvmlInit_v2(void)
{
	const char *mark = getenv("STANDIN_MARK");

	if (mark)
		close(creat(mark, 0644));
	device_count = fault_count = 0;
	each_word("STANDIN_GPUS", add_device);
	each_word("STANDIN_FAULTS", add_fault);
	start_power();
	return fault_of(NULL, __func__);
}

int nvmlShutdown(void)
{
	return NV_OK;
}

int nvmlSystemGetDriverVersion(char *text, unsigned size)
{
	ANSWER(NULL, true, snprintf(text, size, "999.1"));
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
	ANSWER(NULL, true, *count = device_count);
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, struct nvml_device **device)
{
	if (index >= device_count)
		return NV_INVALID_ARGUMENT;
	ANSWER(devices[index], true, *device = devices[index]);
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, struct nvml_device **device)
{
	for (unsigned i = 0; i < device_count; i++)
		if (strtoul(strchr(address, ':') + 1, NULL, 16) == bus_of(devices[i]))
			ANSWER(devices[i], true, *device = devices[i]);
	return NV_NOT_FOUND;
}

int nvmlDeviceGetName(struct nvml_device *device, char *text, unsigned size)
{
	ANSWER(device, true, snprintf(text, size, "Stand-in %s", device->model->name));
}

int nvmlDeviceGetUUID(struct nvml_device *device, char *text, unsigned size)
{
	ANSWER(device, true,
	       snprintf(text, size, "GPU-00000000-0000-4000-8000-00000000%02x%02x", device->index,
			device->instance));
}

int nvmlDeviceGetPciInfo_v3(struct nvml_device *device, struct nv_pci *pci)
{
	*pci = (struct nv_pci){ .bus = bus_of(device), .product_and_vendor = 0x233010de };
	ANSWER(device, true,
	       snprintf(pci->bus_id, sizeof(pci->bus_id), "00000000:%02X:00.0", pci->bus));
}

int nvmlDeviceGetCudaComputeCapability(struct nvml_device *device, int *major, int *minor)
{
	*minor = device->model->capability % 10;
	ANSWER(device, true, *major = device->model->capability / 10);
}

int nvmlDeviceGetEncoderUtilization(struct nvml_device *device, unsigned *share,
				    unsigned *window_us)
{
	*window_us = 167000;
	ANSWER(device, !has(device, USES_MIG), *share = 11);
}

int nvmlDeviceGetDecoderUtilization(struct nvml_device *device, unsigned *share,
				    unsigned *window_us)
{
	*window_us = 167000;
	ANSWER(device, !has(device, USES_MIG), *share = 12);
}

int nvmlDeviceGetEnforcedPowerLimit(struct nvml_device *device, unsigned *milliwatts)
{
	ANSWER(device, true, *milliwatts = 700000);
}

int nvmlDeviceGetClockInfo(struct nvml_device *device, int which, unsigned *mhz)
{
	static const unsigned clocks[] = { 1980, 1965, 2619, 1755 };

	ANSWER(device, which >= 0 && which < 4,
	       *mhz = unless_spoiled(device, __func__, clocks[which]));
}

/* A MIG device's memory needs no privilege, but its parent's does. */
static int get_memory(const struct nvml_device *device, struct nv_memory_v2 *memory)
{
	memory->total = 8192 * MIB;
	memory->reserved = 512 * MIB;
	memory->used = (1024 + device->instance) * MIB;
	memory->free = memory->total - memory->reserved - memory->used;
	return has(device, USES_MIG) && !device->instance ? NV_NO_PERMISSION : NV_OK;
}

int nvmlDeviceGetMemoryInfo(struct nvml_device *device, struct nv_memory *memory)
{
	struct nv_memory_v2 v2;
	int status = get_memory(device, &v2);

	*memory = (struct nv_memory){ v2.total, v2.free, v2.used + v2.reserved };
	return status ? status : fault_of(device, __func__);
}

int nvmlDeviceGetTemperature(struct nvml_device *device, int sensor, unsigned *celsius)
{
	ANSWER(device, sensor == NV_SENSOR_GPU, *celsius = 65);
}

int nvmlDeviceGetFanSpeed(struct nvml_device *device, unsigned *share)
{
	ANSWER(device, !has(device, HAS_GPM), *share = 40);
}

int nvmlDeviceGetPerformanceState(struct nvml_device *device, unsigned *state)
{
	ANSWER(device, true, *state = 2);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(struct nvml_device *device, unsigned long long *bits)
{
	ANSWER(device, true, *bits = 0);
}

static int list_processes(const struct nvml_device *device, unsigned *count,
			  struct nv_process *list)
{
	const char *path = getenv("STANDIN_PROCESSES");
	FILE *file = path ? fopen(path, "re") : NULL;
	unsigned room = *count;
	char line[64], *rest;

	for (*count = 0; file && fgets(line, sizeof(line), file); ++*count) {
		if (*count < room) {
			list[*count].pid = strtoul(line, &rest, 10);
			list[*count].used_bytes = strtoull(rest, NULL, 10);
		}
	}
	if (file)
		fclose(file);
	if (has(device, USES_MIG) && !device->instance)
		return NV_NO_PERMISSION;
	return *count > room ? NV_INSUFFICIENT_SIZE : fault_of(device, __func__);
}

int nvmlDeviceGetComputeRunningProcesses_v2(struct nvml_device *device, unsigned *count,
					    struct nv_process *list)
{
	return list_processes(device, count, list);
}

int nvmlDeviceGetGraphicsRunningProcesses_v2(struct nvml_device *device, unsigned *count,
					     struct nv_process *list)
{
	return list_processes(device, count, list);
}

#ifndef OLD_DRIVER

int nvmlDeviceGetMemoryInfo_v2(struct nvml_device *device, struct nv_memory_v2 *memory)
{
	int status = memory->version == 0x02000028 ? get_memory(device, memory)
						   : NV_WRONG_STRUCT_VERSION;

	return status ? status : fault_of(device, __func__);
}

int nvmlDeviceGetCurrentClocksEventReasons(struct nvml_device *device, unsigned long long *bits)
{
	ANSWER(device, true, *bits = 0x1024);
}

int nvmlDeviceGetMigMode(struct nvml_device *device, unsigned *current, unsigned *pending)
{
	ANSWER(device, has(device, HAS_GPM), *current = *pending = has(device, USES_MIG));
}

int nvmlDeviceGetMaxMigDeviceCount(struct nvml_device *device, unsigned *count)
{
	ANSWER(device, true, *count = 7);
}

int nvmlDeviceGetMigDeviceHandleByIndex(struct nvml_device *device, unsigned index,
					struct nvml_device **mig)
{
	if (index != 0 && index != 2)
		return NV_NOT_FOUND;
	ANSWER(device, true, *mig = device + 1 + index / 2);
}

int nvmlDeviceGetGpuInstanceId(struct nvml_device *device, unsigned *instance)
{
	ANSWER(device, device->instance, *instance = device->instance);
}

int nvmlGpmQueryDeviceSupport(struct nvml_device *device, struct nv_gpm_support *support)
{
	ANSWER(device, support->version == 1, support->is_supported = has(device, HAS_GPM));
}

int nvmlGpmSampleAlloc(struct nvml_sample **sample)
{
	*sample = calloc(1, sizeof(**sample));
	return NV_OK;
}

int nvmlGpmSampleFree(struct nvml_sample *sample)
{
	free(sample);
	return NV_OK;
}

int nvmlGpmMigSampleGet(struct nvml_device *device, unsigned instance, struct nvml_sample *sample)
{
	struct nvml_sample now = { device, instance, clock_ns(CLOCK_MONOTONIC) };

	ANSWER(device, has(device, HAS_GPM) && !device->instance, *sample = now);
}

int nvmlGpmSampleGet(struct nvml_device *device, struct nvml_sample *sample)
{
	struct nvml_sample now = { device, 0, clock_ns(CLOCK_MONOTONIC) };

	ANSWER(device, has(device, HAS_GPM), *sample = now);
}

/* A metric is its id and its instance and a half; or 99, if the samples are too close together. */
int nvmlGpmMetricsGet(struct nv_gpm_query *query)
{
	bool is_valid = query->after->time_ns - query->before->time_ns > STEP_NS;

	if (query->version != 1)
		return NV_WRONG_STRUCT_VERSION;
	for (struct nv_gpm_metric *m = query->metrics; m < query->metrics + query->count; m++) {
		m->status = m->id == NV_GPM_NVLINK_RX ? NV_NOT_SUPPORTED : NV_OK;
		m->value = is_valid ? m->id + query->after->instance + 0.5 : 99;
	}
	return fault_of(query->after->device, __func__);
}

#endif
