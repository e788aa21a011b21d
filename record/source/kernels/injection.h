/* Has CUDA and NVTX load libgpurec-inject.so into the recorded programs. */
#pragma once

#include "record/source/core/source.h"

/* Does nothing without -K or --nvtx. It fails if the library is not installed. */
int injection_set_environment(struct setup *setup, struct error *err);
