/* The states of gpuN.throttle, which are the same live and in imports. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define THROTTLE_NAME_SIZE 128

/* Names NVML's mask of reasons for a lowered clock. `size` is at least THROTTLE_NAME_SIZE. */
void throttle_name(uint64_t bits, char *name, size_t size);
