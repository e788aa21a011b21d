/*
 * label_cost off: the nanoseconds that a label takes with no recorder.
 * label_cost on: those of a label, and of its peer: a bare read of task-clock and page-faults, and
 * a send that wakes nobody. Both are medians, taken in turn and below the rate of reads.
 * label_cost range: the thread's CPU time for a begin and its end, flat out.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/label/protocol.h"
#include "common/perf/counters.h"
#include "record/lib/gpurec.h"

#define CALLS_WITHOUT 50000000
#define RANGES 1000000
#define BATCHES 501
#define BATCH 10

static int sockets[2];

static int compare(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static double median_ns(int64_t *batches_ns)
{
	qsort(batches_ns, BATCHES, sizeof(*batches_ns), compare);

	int64_t middle_ns = batches_ns[BATCHES / 2];
	return (double)middle_ns / BATCH;
}

static int64_t time_batch(int group_fd)
{
	uint64_t words[10] = { 0 };

	while (recv(sockets[1], words, sizeof(words), MSG_DONTWAIT) > 0)
		continue;
	usleep(BATCH * 1000000 / LABEL_READ_RATE);

	int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	for (int i = 0; i < BATCH; i++) {
		if (group_fd < 0)
			gpurec_phase(i % 2 ? "forward" : "backward");
		else if (read(group_fd, words, sizeof(words)) > 0)
			send(sockets[0], words, sizeof(words), MSG_DONTWAIT);
	}
	return clock_ns(CLOCK_MONOTONIC) - start_ns;
}

static int with_recorder(void)
{
	const struct perf_target self = { &(pid_t){ 0 }, 1, .inherit = true };
	static int64_t ours_ns[BATCHES], bare_ns[BATCHES];
	struct perf_events events = { 0 };
	struct perf_counters *counters;
	struct error err;
	size_t count;

	socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets);
	if (perf_events_parse(&events, PERF_REAL_ROOT, "task-clock,page-faults", &err) < 0 ||
	    !(counters = perf_counters_open(&events, &self, &err))) {
		fprintf(stderr, "%s\n", err.text);
		return 1;
	}
	perf_counters_enable(counters);
	for (int i = 0; i < BATCHES; i++) {
		ours_ns[i] = time_batch(-1);
		bare_ns[i] = time_batch(perf_counters_groups(counters, &count)->fd);
	}
	fprintf(stderr, "%f %f\n", median_ns(ours_ns), median_ns(bare_ns));
	perf_counters_close(counters);
	perf_events_clear(&events);
	return 0;
}

static int ranges(void)
{
	int64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	for (int i = 0; i < RANGES; i++) {
		gpurec_begin("forward");
		gpurec_end("forward");
	}
	printf("%f\n", (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) / RANGES);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "on"))
		return with_recorder();
	if (argc > 1 && !strcmp(argv[1], "range"))
		return ranges();

	int64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	for (int i = 0; i < CALLS_WITHOUT; i++)
		gpurec_phase("forward");
	fprintf(stderr, "%f\n",
		(double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) / CALLS_WITHOUT);
	return 0;
}
