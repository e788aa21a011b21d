/* One DRM client's /proc/PID/fdinfo/FD, as the kernel's drm-usage-stats.rst defines it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FDINFO_MAX_ENGINES 16
#define FDINFO_NAME_SIZE 32

/* A class of `capacity` engines. Its load is busy_ns over time, or cycles over total_cycles. */
struct fdinfo_engine {
	char name[FDINFO_NAME_SIZE];
	uint64_t busy_ns, cycles, total_cycles, capacity;
	bool has_ns, has_cycles, has_total_cycles;
};

struct fdinfo {
	char driver[FDINFO_NAME_SIZE], address[FDINFO_NAME_SIZE];
	uint64_t client_id;
	struct fdinfo_engine engines[FDINFO_MAX_ENGINES];
	size_t engine_count;
	bool has_memory;
	/* Resident. On a GPU with no memory of its own, both are all that it holds. */
	uint64_t device_bytes, host_bytes;
};

/* Returns whether the text is a DRM client's. Lines that it does not understand are passed over. */
bool fdinfo_parse(const char *text, struct fdinfo *info);
