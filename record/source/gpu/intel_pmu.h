/* The PMUs of i915 and xe: each engine's load for the whole GPU, frequency and RC6. */
#pragma once

#include "record/source/gpu/device.h"

#define XE_AWAKE_CAVEAT "xe's engine counters keep the GPU out of RC6"

/* What the PMU leaves to a GPU's other sources. */
struct pmu_outcome {
	struct names taken;   /* the streams that it serves, less their "gpuN." */
	struct names engines; /* those that it lists, even if it may not be opened */
	bool keeps_awake;
	struct error refusal; /* why an Intel GPU's engines are not among the streams */
};

/* Does nothing for another vendor's GPU. */
int intel_pmu_open(struct setup *setup, const struct gpu *gpu, struct pmu_outcome *outcome,
		   struct error *err);
