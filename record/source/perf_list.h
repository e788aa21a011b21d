/* The perf events in gpurec --list. */
#pragma once

#include "record/source/core/source_api.h"

void perf_list(struct setup *setup);
