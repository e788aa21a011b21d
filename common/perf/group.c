#include "common/perf/group.h"

#include <errno.h>
#include <sched.h>
#include <unistd.h>

/* A read fails with ECHILD while a task that starts or ends holds only a part of the group. */
#define READ_TRIES 20

size_t perf_groups_words(const struct perf_group *groups, size_t count)
{
	size_t words = 0;

	for (size_t i = 0; i < count; i++)
		words += PERF_WORD_VALUES + (size_t)groups[i].size;
	return words;
}

static void read_group(const struct perf_group *group, uint64_t *words)
{
	size_t size = perf_groups_words(group, 1) * sizeof(*words);
	ssize_t got = read(group->fd, words, size);

	for (int tries = 1; got < 0 && errno == ECHILD && tries < READ_TRIES; tries++) {
		sched_yield();
		got = read(group->fd, words, size);
	}
	if (got != (ssize_t)size)
		words[PERF_WORD_SIZE] = got ? PERF_SIZE_FAILED : PERF_SIZE_EVICTED;
}

void perf_groups_read(const struct perf_group *groups, size_t count, uint64_t *words)
{
	for (size_t i = 0; i < count; i++) {
		read_group(&groups[i], words);
		words += perf_groups_words(&groups[i], 1);
	}
}
