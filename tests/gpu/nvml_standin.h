/* What the parts of the stand-in NVML share. */
#pragma once

#include <stdbool.h>

#include "common/base/clock.h"
#include "record/source/gpu/nvml_abi.h"

#define STEP_NS (100 * NS_PER_MS)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declarator */
#define DECLARE(name, symbol, parameters) int symbol parameters;
NV_FUNCTIONS(DECLARE)

enum feature {
	HAS_ENERGY = 1,
	HAS_INSTANT_POWER = 2,
	HAS_BUFFER = 4,
	HAS_GPM = 8,
	USES_MIG = 16,
	HAS_COSTS = 32, /* its calls take as long as real ones */
};

struct model {
	const char *name;
	int capability;
	unsigned features;
};

struct nvml_device {
	const struct model *model;
	int index;
	unsigned instance; /* 0 for a whole GPU */
};

static inline bool has(const struct nvml_device *device, enum feature feature)
{
	return device->model->features & feature;
}

/* Takes the call's time, and returns the status that STANDIN_FAULTS gives it. */
int fault_of(const struct nvml_device *device, const char *function);
/* The value, or all ones if STANDIN_FAULTS says so. */
uint64_t unless_spoiled(const struct nvml_device *device, const char *function, uint64_t value);
void start_power(void);

/* Ends a function: with its fault, or unsupported, or having done `action`. */
#define ANSWER(device, is_supported, action)                     \
	do {                                                     \
		int fault = fault_of(device, __func__);          \
		if (fault || !(is_supported))                    \
			return fault ? fault : NV_NOT_SUPPORTED; \
		(void)(action);                                  \
		return NV_OK;                                    \
	} while (0)
