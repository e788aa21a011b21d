/* A GPU's files in sysfs and hwmon, which need no privilege. */
#pragma once

#include "record/source/gpu/intel_pmu.h"

/* Serves the streams that are not in pmu->taken, and adds them to it. */
void gpu_sensors_open(struct setup *setup, const struct gpu *gpu, struct pmu_outcome *pmu);
