/* proc.gpuN.mem_used on an NVIDIA GPU: the memory of the recorded processes. */
#pragma once

#include "record/source/gpu/nvidia_poll.h"

void nvidia_add_processes(struct nvidia_gpu *gpu);
