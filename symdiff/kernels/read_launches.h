/* Adds the runs' launches up by kernel, and applies --per, --where and --by to them. */
#pragma once

#include "symdiff/kernels/kernel_profile.h"

struct launch_gatherer;

struct launch_gatherer *launch_gatherer_new(struct kernel_profile *k);
/* Takes every event. `operand` is as from input_index(). */
void launch_gatherer_take(struct launch_gatherer *g, const struct log_event *event, size_t operand);
void launch_gatherer_free(struct launch_gatherer *g);
