/* CUDA numbers the GPUs afresh in each process. This finds which gpuN each of them is. */
#pragma once

#include "common/label/launch_items.h"
#include "record/source/core/source.h"

#define NO_GPU (-1)

/* Tells the log of launches to come on the NVIDIA GPUs that are recorded, since a reader of a pipe
 * chooses its columns long before a program has started CUDA. */
void expect_launches_on_gpus(const struct source *src);
/* The N of the gpuN with that UUID or address, or NO_GPU. A MIG instance counts as its GPU. */
int gpu_number_of(const struct source *src, const struct device_item *device);
