/* Plays a capture to the stand-in CUPTI and to NVTX's tool, on threads like the capture's. */
#pragma once

#include "tests/cuda/cupti_standin.h"

/* Meanwhile this process's CLOCK_MONOTONIC gives the capture's times, so that NVTX's ranges lie as
 * they did among the launches, however busy the machine is. */
void replay(const char *path, const struct cupti_standin *cupti);
