/* Schedules the polls of the NVIDIA GPUs. */
#pragma once

#include "record/source/gpu/nvml.h"

/* Takes `nv`, and records those of the list's GPUs that it serves. */
int nvidia_open(struct setup *setup, struct nvml *nv, const struct gpu_list *list,
		struct error *err);
