/* Occupancy and pipe activity, which NVML works out from two opaque samples (GPM). */
#pragma once

#include "record/source/gpu/nvidia_poll.h"

void nvidia_add_gpm(struct nvidia_gpu *gpu);
