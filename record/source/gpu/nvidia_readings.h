/* The streams of an NVIDIA GPU that each come from one call. */
#pragma once

#include "record/source/gpu/nvidia_poll.h"

void nvidia_add_readings(struct nvidia_gpu *gpu);
