/* The raw read of some groups of perf events, which a recorded program does too at each label. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The words of one group's read. A failed read has one of the two marks for its size. */
enum { PERF_WORD_SIZE, PERF_WORD_ENABLED, PERF_WORD_RUNNING, PERF_WORD_VALUES };
#define PERF_SIZE_EVICTED 0
#define PERF_SIZE_FAILED UINT64_MAX

struct perf_group {
	int fd;	       /* of its leader */
	uint32_t size; /* how many events it has */
};

/* How many words perf_groups_read() fills. */
size_t perf_groups_words(const struct perf_group *groups, size_t count);
void perf_groups_read(const struct perf_group *groups, size_t count, uint64_t *words);
