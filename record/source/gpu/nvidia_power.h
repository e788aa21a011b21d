/* gpuN.power from the driver's buffer of stamped samples, and gpuN.energy as its integral. */
#pragma once

#include "record/source/gpu/nvidia_poll.h"

/* Adds those of the two that are wanted. Returns false, adding neither, if there is no buffer. */
bool nvidia_add_buffered_power(struct nvidia_gpu *gpu);
