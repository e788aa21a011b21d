/* Compiles only if our declarations agree with NVIDIA's nvml.h. `make nvml-check` finds that. */
#include <stddef.h>

#include "record/source/gpu/nvml_abi.h"

#if __has_include(<nvml.h>)
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

#define SAME(ours, theirs) _Static_assert((long long)(ours) == (long long)(theirs), #ours)
#define TYPE(ours, theirs) SAME(sizeof(struct ours), sizeof(theirs))
#define MEMBER(ours, member, theirs, their_member)                           \
	SAME(offsetof(struct ours, member), offsetof(theirs, their_member)); \
	SAME(sizeof(((struct ours *)0)->member), sizeof(((theirs *)0)->their_member))

TYPE(nv_pci, nvmlPciInfo_t);
MEMBER(nv_pci, legacy_bus_id, nvmlPciInfo_t, busIdLegacy);
MEMBER(nv_pci, domain, nvmlPciInfo_t, domain);
MEMBER(nv_pci, bus, nvmlPciInfo_t, bus);
MEMBER(nv_pci, device, nvmlPciInfo_t, device);
MEMBER(nv_pci, product_and_vendor, nvmlPciInfo_t, pciDeviceId);
MEMBER(nv_pci, subsystem, nvmlPciInfo_t, pciSubSystemId);
MEMBER(nv_pci, bus_id, nvmlPciInfo_t, busId);

TYPE(nv_utilization, nvmlUtilization_t);
MEMBER(nv_utilization, gpu, nvmlUtilization_t, gpu);
MEMBER(nv_utilization, memory, nvmlUtilization_t, memory);

TYPE(nv_memory, nvmlMemory_t);
MEMBER(nv_memory, total, nvmlMemory_t, total);
MEMBER(nv_memory, free, nvmlMemory_t, free);
MEMBER(nv_memory, used, nvmlMemory_t, used);

TYPE(nv_memory_v2, nvmlMemory_v2_t);
MEMBER(nv_memory_v2, version, nvmlMemory_v2_t, version);
MEMBER(nv_memory_v2, total, nvmlMemory_v2_t, total);
MEMBER(nv_memory_v2, reserved, nvmlMemory_v2_t, reserved);
MEMBER(nv_memory_v2, free, nvmlMemory_v2_t, free);
MEMBER(nv_memory_v2, used, nvmlMemory_v2_t, used);

TYPE(nv_field, nvmlFieldValue_t);
MEMBER(nv_field, id, nvmlFieldValue_t, fieldId);
MEMBER(nv_field, scope, nvmlFieldValue_t, scopeId);
MEMBER(nv_field, wall_us, nvmlFieldValue_t, timestamp);
MEMBER(nv_field, latency_us, nvmlFieldValue_t, latencyUsec);
MEMBER(nv_field, type, nvmlFieldValue_t, valueType);
MEMBER(nv_field, status, nvmlFieldValue_t, nvmlReturn);
MEMBER(nv_field, value, nvmlFieldValue_t, value);

TYPE(nv_sample, nvmlSample_t);
MEMBER(nv_sample, stamp_us, nvmlSample_t, timeStamp);
MEMBER(nv_sample, value, nvmlSample_t, sampleValue);

TYPE(nv_process, nvmlProcessInfo_v2_t);
MEMBER(nv_process, pid, nvmlProcessInfo_v2_t, pid);
MEMBER(nv_process, used_bytes, nvmlProcessInfo_v2_t, usedGpuMemory);
MEMBER(nv_process, gpu_instance, nvmlProcessInfo_v2_t, gpuInstanceId);
MEMBER(nv_process, compute_instance, nvmlProcessInfo_v2_t, computeInstanceId);

TYPE(nv_gpm_support, nvmlGpmSupport_t);
MEMBER(nv_gpm_support, version, nvmlGpmSupport_t, version);
MEMBER(nv_gpm_support, is_supported, nvmlGpmSupport_t, isSupportedDevice);

TYPE(nv_gpm_metric, nvmlGpmMetric_t);
MEMBER(nv_gpm_metric, id, nvmlGpmMetric_t, metricId);
MEMBER(nv_gpm_metric, status, nvmlGpmMetric_t, nvmlReturn);
MEMBER(nv_gpm_metric, value, nvmlGpmMetric_t, value);
MEMBER(nv_gpm_metric, short_name, nvmlGpmMetric_t, metricInfo.shortName);
MEMBER(nv_gpm_metric, long_name, nvmlGpmMetric_t, metricInfo.longName);
MEMBER(nv_gpm_metric, unit, nvmlGpmMetric_t, metricInfo.unit);

SAME(sizeof(struct nv_gpm_query) >= sizeof(nvmlGpmMetricsGet_t), 1);
MEMBER(nv_gpm_query, version, nvmlGpmMetricsGet_t, version);
MEMBER(nv_gpm_query, count, nvmlGpmMetricsGet_t, numMetrics);
MEMBER(nv_gpm_query, before, nvmlGpmMetricsGet_t, sample1);
MEMBER(nv_gpm_query, after, nvmlGpmMetricsGet_t, sample2);
MEMBER(nv_gpm_query, metrics[0], nvmlGpmMetricsGet_t, metrics[0]);

TYPE(nv_process, nvmlProcessInfo_t);
SAME(NV_STRUCT_VERSION(struct nv_memory_v2, 2), nvmlMemory_v2);
SAME(NV_OK, NVML_SUCCESS);
SAME(NV_TEXT_SIZE, NVML_DEVICE_NAME_V2_BUFFER_SIZE);
SAME(NV_TEXT_SIZE, NVML_DEVICE_UUID_V2_BUFFER_SIZE);
SAME(NV_UNINITIALIZED, NVML_ERROR_UNINITIALIZED);
SAME(NV_INVALID_ARGUMENT, NVML_ERROR_INVALID_ARGUMENT);
SAME(NV_NOT_SUPPORTED, NVML_ERROR_NOT_SUPPORTED);
SAME(NV_NO_PERMISSION, NVML_ERROR_NO_PERMISSION);
SAME(NV_NOT_FOUND, NVML_ERROR_NOT_FOUND);
SAME(NV_INSUFFICIENT_SIZE, NVML_ERROR_INSUFFICIENT_SIZE);
SAME(NV_DRIVER_NOT_LOADED, NVML_ERROR_DRIVER_NOT_LOADED);
SAME(NV_TIMEOUT, NVML_ERROR_TIMEOUT);
SAME(NV_FUNCTION_NOT_FOUND, NVML_ERROR_FUNCTION_NOT_FOUND);
SAME(NV_GPU_IS_LOST, NVML_ERROR_GPU_IS_LOST);
SAME(NV_RESET_REQUIRED, NVML_ERROR_RESET_REQUIRED);
SAME(NV_BLOCKED_BY_SYSTEM, NVML_ERROR_OPERATING_SYSTEM);
SAME(NV_VERSION_MISMATCH, NVML_ERROR_LIB_RM_VERSION_MISMATCH);
SAME(NV_NO_DATA, NVML_ERROR_NO_DATA);
SAME(NV_WRONG_STRUCT_VERSION, NVML_ERROR_ARGUMENT_VERSION_MISMATCH);
SAME(NV_UNKNOWN, NVML_ERROR_UNKNOWN);
SAME(NV_CLOCK_GRAPHICS, NVML_CLOCK_GRAPHICS);
SAME(NV_CLOCK_SM, NVML_CLOCK_SM);
SAME(NV_CLOCK_MEMORY, NVML_CLOCK_MEM);
SAME(NV_CLOCK_VIDEO, NVML_CLOCK_VIDEO);
SAME(NV_FIELD_MEMORY_TEMP, NVML_FI_DEV_MEMORY_TEMP);
SAME(NV_FIELD_POWER_AVERAGE, NVML_FI_DEV_POWER_AVERAGE);
SAME(NV_FIELD_POWER_INSTANT, NVML_FI_DEV_POWER_INSTANT);
SAME(NV_DOUBLE, NVML_VALUE_TYPE_DOUBLE);
SAME(NV_UINT32, NVML_VALUE_TYPE_UNSIGNED_INT);
SAME(NV_ULONG, NVML_VALUE_TYPE_UNSIGNED_LONG);
SAME(NV_UINT64, NVML_VALUE_TYPE_UNSIGNED_LONG_LONG);
SAME(NV_INT64, NVML_VALUE_TYPE_SIGNED_LONG_LONG);
SAME(NV_INT32, NVML_VALUE_TYPE_SIGNED_INT);
SAME(NV_UINT16, NVML_VALUE_TYPE_UNSIGNED_SHORT);
SAME(NV_SAMPLES_POWER, NVML_TOTAL_POWER_SAMPLES);
SAME(NV_SENSOR_GPU, NVML_TEMPERATURE_GPU);
SAME(NV_MIG_ENABLED, NVML_DEVICE_MIG_ENABLE);
SAME(NV_PSTATE_LAST, NVML_PSTATE_15);
SAME(NV_GPM_VERSION, NVML_GPM_METRICS_GET_VERSION);
SAME(NV_GPM_VERSION, NVML_GPM_SUPPORT_VERSION);
SAME(NV_GPM_SM_ACTIVE, NVML_GPM_METRIC_SM_UTIL);
SAME(NV_GPM_OCCUPANCY, NVML_GPM_METRIC_SM_OCCUPANCY);
SAME(NV_GPM_TENSOR, NVML_GPM_METRIC_ANY_TENSOR_UTIL);
SAME(NV_GPM_DRAM, NVML_GPM_METRIC_DRAM_BW_UTIL);
SAME(NV_GPM_FP64, NVML_GPM_METRIC_FP64_UTIL);
SAME(NV_GPM_FP32, NVML_GPM_METRIC_FP32_UTIL);
SAME(NV_GPM_FP16, NVML_GPM_METRIC_FP16_UTIL);
SAME(NV_GPM_PCIE_TX, NVML_GPM_METRIC_PCIE_TX_PER_SEC);
SAME(NV_GPM_PCIE_RX, NVML_GPM_METRIC_PCIE_RX_PER_SEC);
SAME(NV_GPM_NVLINK_RX, NVML_GPM_METRIC_NVLINK_TOTAL_RX_PER_SEC);
SAME(NV_GPM_NVLINK_TX, NVML_GPM_METRIC_NVLINK_TOTAL_TX_PER_SEC);

/* Each function exists. */
#define DECLARED(name, symbol, parameters) SAME(sizeof(&(symbol)), sizeof(void (*)(void)));
NV_FUNCTIONS(DECLARED)
#endif
