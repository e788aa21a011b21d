/* An engine's busy time against its clock: a counter whose share stays within 0 to 100%. */
#pragma once

#include "record/source/gpu/device.h"

/* All zeros is one that has not run. */
struct gpu_load {
	int64_t busy_ns, clock_ns;
	int64_t owed_ns, silent_ns;
};

/*
 * Advances the load, and returns how much of elapsed_ns counts as busy. Drivers report busy time in
 * lumps: at a timer's tick, or when a context leaves the engine. What does not fit is owed to the
 * following intervals, as far as it can have passed unreported, so that the total holds.
 */
int64_t gpu_load_add(struct gpu_load *load, double busy_ns, int64_t elapsed_ns);
void gpu_load_put(struct source *src, int stream, int64_t time_ns, const struct gpu_load *load);

static inline struct stream gpu_load_stream(const char *name, const char *caveat)
{
	return (struct stream){ .name = name,
				.unit = "s",
				.caveat = caveat,
				.kind = KIND_COUNTER,
				.form = FORM_CLOCKED,
				.scale = number_decimal(1, -9) };
}
