/*
 * Engine load and memory from DRM fdinfo, which needs no privilege: proc.gpuN.* for the recorded
 * processes, and gpuN.* for all visible ones where no PMU serves. One source does all GPUs.
 */
#pragma once

#include "record/source/gpu/intel_pmu.h"

/* Adds a GPU, if its driver has such figures. `others` is what its other sources serve. */
void gpu_usage_open(struct setup *setup, const struct gpu *gpu, const struct pmu_outcome *others);
