/*
 * What sysfs says of the kernel's PMUs. root_fd is the directory that holds sys/, or
 * PERF_REAL_ROOT. Like all of common/perf/, this needs only libc and never prints or exits:
 * libgpurec holds it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"

#define PERF_REAL_ROOT (-1)
#define PERF_PMU_FOLDER "sys/bus/event_source/devices"
#define PERF_PMU_NAME_SIZE 64
#define PERF_MAX_CPUS 8192
#define PERF_MAX_CORE_TYPES 4
#define PERF_CONFIG_WORDS 3

struct perf_cpus {
	uint64_t bits[PERF_MAX_CPUS / 64];
};

static inline bool perf_cpus_has(const struct perf_cpus *cpus, int cpu)
{
	return cpus->bits[cpu / 64] >> cpu % 64 & 1;
}

/* Reads a list such as "0-3,8". */
bool perf_cpus_parse(const char *text, struct perf_cpus *cpus);
/* Those of the running kernel. */
void perf_cpus_online(struct perf_cpus *cpus);

enum perf_pmu_scope {
	PERF_SCOPE_ANY,	   /* counts any task or CPU */
	PERF_SCOPE_CORES,  /* the same, but only on `cpus`: one core type of a hybrid CPU */
	PERF_SCOPE_DEVICE, /* counts a whole device or package, and is opened once on each of `cpus`
			    */
};

struct perf_pmu {
	char name[PERF_PMU_NAME_SIZE];
	uint32_t type;
	enum perf_pmu_scope scope;
	struct perf_cpus cpus;
};

/* Reads a small file under the root, less its last newline. Returns false with errno. */
bool perf_read_text(int root_fd, char *text, size_t size, const char *path_fmt, ...) PRINTF_LIKE(4);
/* Reads a whole decimal number, or a hexadecimal one behind "0x". */
bool perf_parse_number(const char *text, uint64_t *value);

/* Returns false if there is no such PMU. */
bool perf_pmu_find(int root_fd, const char *name, struct perf_pmu *pmu);
/* The CPU's own PMUs, by name: none in many virtual machines, several on a hybrid CPU. */
size_t perf_pmu_find_cores(int root_fd, struct perf_pmu cores[PERF_MAX_CORE_TYPES]);

typedef void perf_name_fn(void *context, const char *name);
/* These call `take` for each PMU, or each of a PMU's named events, in alphabetical order. */
void perf_pmu_each(int root_fd, perf_name_fn *take, void *context);
void perf_pmu_each_event(int root_fd, const char *pmu, perf_name_fn *take, void *context);

/* Puts value in the bits that a format such as "config1:0-7,32-35" names. Returns 0, or -1. */
int perf_format_apply(const char *format, uint64_t value, uint64_t config[PERF_CONFIG_WORDS],
		      struct error *err);
