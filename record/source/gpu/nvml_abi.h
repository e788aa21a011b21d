/*
 * The part of NVML's binary interface that we use, so that building needs no CUDA toolkit.
 * `make nvml-check` holds it against NVIDIA's own header.
 */
#pragma once

#include <stdint.h>

#define NV_LIBRARY "libnvidia-ml.so.1"
#define NV_TEXT_SIZE 96
#define NV_STRUCT_VERSION(type, number) ((uint32_t)sizeof(type) | (number) << 24)

enum nv_status {
	NV_OK = 0,
	NV_UNINITIALIZED = 1,
	NV_INVALID_ARGUMENT = 2,
	NV_NOT_SUPPORTED = 3,
	NV_NO_PERMISSION = 4,
	NV_NOT_FOUND = 6,
	NV_INSUFFICIENT_SIZE = 7,
	NV_DRIVER_NOT_LOADED = 9,
	NV_TIMEOUT = 10,
	NV_FUNCTION_NOT_FOUND = 13,
	NV_GPU_IS_LOST = 15,
	NV_RESET_REQUIRED = 16,
	NV_BLOCKED_BY_SYSTEM = 17,
	NV_VERSION_MISMATCH = 18,
	NV_NO_DATA = 21,
	NV_WRONG_STRUCT_VERSION = 25,
	NV_UNKNOWN = 999,
};

enum { NV_CLOCK_GRAPHICS, NV_CLOCK_SM, NV_CLOCK_MEMORY, NV_CLOCK_VIDEO };
enum { NV_FIELD_MEMORY_TEMP = 82, NV_FIELD_POWER_AVERAGE = 185, NV_FIELD_POWER_INSTANT = 186 };
enum { NV_DOUBLE, NV_UINT32, NV_ULONG, NV_UINT64, NV_INT64, NV_INT32, NV_UINT16 };
enum { NV_SAMPLES_POWER = 0 };
enum { NV_SENSOR_GPU = 0, NV_MIG_ENABLED = 1, NV_PSTATE_LAST = 15, NV_GPM_VERSION = 1 };

enum {
	NV_GPM_SM_ACTIVE = 2,
	NV_GPM_OCCUPANCY = 3,
	NV_GPM_TENSOR = 5,
	NV_GPM_DRAM = 10,
	NV_GPM_FP64 = 11,
	NV_GPM_FP32 = 12,
	NV_GPM_FP16 = 13,
	NV_GPM_PCIE_TX = 20,
	NV_GPM_PCIE_RX = 21,
	NV_GPM_NVLINK_RX = 60,
	NV_GPM_NVLINK_TX = 61,
};

struct nvml_device;
struct nvml_sample;

struct nv_pci {
	char legacy_bus_id[16];
	uint32_t domain, bus, device, product_and_vendor, subsystem;
	char bus_id[32];
};

struct nv_utilization {
	uint32_t gpu, memory;
};

struct nv_memory {
	uint64_t total, free, used;
};

struct nv_memory_v2 {
	uint32_t version;
	uint64_t total, reserved, free, used;
};

union nv_value {
	double as_double;
	uint32_t as_uint32;
	unsigned long as_ulong;
	uint64_t as_uint64;
	int64_t as_int64;
	int32_t as_int32;
	uint16_t as_uint16;
};

struct nv_field {
	uint32_t id, scope;
	int64_t wall_us, latency_us;
	int32_t type, status;
	union nv_value value;
};

struct nv_sample {
	uint64_t stamp_us;
	union nv_value value;
};

struct nv_process {
	uint32_t pid;
	uint64_t used_bytes; /* all ones if unknown */
	uint32_t gpu_instance, compute_instance;
};

struct nv_gpm_support {
	uint32_t version, is_supported;
};

struct nv_gpm_metric {
	uint32_t id;
	int32_t status;
	double value;
	const char *short_name, *long_name, *unit;
};

/* NVIDIA's array grows (98, 210, 333) while the version stays 1, so ours has room to spare. */
struct nv_gpm_query {
	uint32_t version, count;
	struct nvml_sample *before, *after;
	struct nv_gpm_metric metrics[1024];
};

/* X(our name, symbol, parameters). Each returns an nv_status, and any may be absent. */
#define NV_FUNCTIONS(X)                                                                            \
	X(init, nvmlInit_v2, (void))                                                               \
	X(shutdown, nvmlShutdown, (void))                                                          \
	X(driver_version, nvmlSystemGetDriverVersion, (char *, unsigned))                          \
	X(count, nvmlDeviceGetCount_v2, (unsigned *))                                              \
	X(by_index, nvmlDeviceGetHandleByIndex_v2, (unsigned, struct nvml_device **))              \
	X(by_address, nvmlDeviceGetHandleByPciBusId_v2, (const char *, struct nvml_device **))     \
	X(name, nvmlDeviceGetName, (struct nvml_device *, char *, unsigned))                       \
	X(uuid, nvmlDeviceGetUUID, (struct nvml_device *, char *, unsigned))                       \
	X(pci, nvmlDeviceGetPciInfo_v3, (struct nvml_device *, struct nv_pci *))                   \
	X(capability, nvmlDeviceGetCudaComputeCapability, (struct nvml_device *, int *, int *))    \
	X(utilization, nvmlDeviceGetUtilizationRates,                                              \
	  (struct nvml_device *, struct nv_utilization *))                                         \
	X(encoder, nvmlDeviceGetEncoderUtilization,                                                \
	  (struct nvml_device *, unsigned *, unsigned *))                                          \
	X(decoder, nvmlDeviceGetDecoderUtilization,                                                \
	  (struct nvml_device *, unsigned *, unsigned *))                                          \
	X(power, nvmlDeviceGetPowerUsage, (struct nvml_device *, unsigned *))                      \
	X(power_limit, nvmlDeviceGetEnforcedPowerLimit, (struct nvml_device *, unsigned *))        \
	X(energy, nvmlDeviceGetTotalEnergyConsumption,                                             \
	  (struct nvml_device *, unsigned long long *))                                            \
	X(fields, nvmlDeviceGetFieldValues, (struct nvml_device *, int, struct nv_field *))        \
	X(samples, nvmlDeviceGetSamples,                                                           \
	  (struct nvml_device *, int, unsigned long long, int *, unsigned *, struct nv_sample *))  \
	X(clock, nvmlDeviceGetClockInfo, (struct nvml_device *, int, unsigned *))                  \
	X(memory, nvmlDeviceGetMemoryInfo, (struct nvml_device *, struct nv_memory *))             \
	X(memory_v2, nvmlDeviceGetMemoryInfo_v2, (struct nvml_device *, struct nv_memory_v2 *))    \
	X(temperature, nvmlDeviceGetTemperature, (struct nvml_device *, int, unsigned *))          \
	X(fan, nvmlDeviceGetFanSpeed, (struct nvml_device *, unsigned *))                          \
	X(pstate, nvmlDeviceGetPerformanceState, (struct nvml_device *, unsigned *))               \
	X(reasons, nvmlDeviceGetCurrentClocksEventReasons,                                         \
	  (struct nvml_device *, unsigned long long *))                                            \
	X(old_reasons, nvmlDeviceGetCurrentClocksThrottleReasons,                                  \
	  (struct nvml_device *, unsigned long long *))                                            \
	X(compute_processes, nvmlDeviceGetComputeRunningProcesses_v2, NV_PROCESS_LIST)             \
	X(graphics_processes, nvmlDeviceGetGraphicsRunningProcesses_v2, NV_PROCESS_LIST)           \
	X(compute_processes_v3, nvmlDeviceGetComputeRunningProcesses_v3, NV_PROCESS_LIST)          \
	X(graphics_processes_v3, nvmlDeviceGetGraphicsRunningProcesses_v3, NV_PROCESS_LIST)        \
	X(mig_mode, nvmlDeviceGetMigMode, (struct nvml_device *, unsigned *, unsigned *))          \
	X(mig_count, nvmlDeviceGetMaxMigDeviceCount, (struct nvml_device *, unsigned *))           \
	X(mig_by_index, nvmlDeviceGetMigDeviceHandleByIndex,                                       \
	  (struct nvml_device *, unsigned, struct nvml_device **))                                 \
	X(mig_instance, nvmlDeviceGetGpuInstanceId, (struct nvml_device *, unsigned *))            \
	X(gpm_support, nvmlGpmQueryDeviceSupport, (struct nvml_device *, struct nv_gpm_support *)) \
	X(gpm_alloc, nvmlGpmSampleAlloc, (struct nvml_sample **))                                  \
	X(gpm_free, nvmlGpmSampleFree, (struct nvml_sample *))                                     \
	X(gpm_sample, nvmlGpmSampleGet, (struct nvml_device *, struct nvml_sample *))              \
	X(gpm_mig_sample, nvmlGpmMigSampleGet,                                                     \
	  (struct nvml_device *, unsigned, struct nvml_sample *))                                  \
	X(gpm_metrics, nvmlGpmMetricsGet, (struct nv_gpm_query *))

#define NV_PROCESS_LIST (struct nvml_device *, unsigned *, struct nv_process *)
