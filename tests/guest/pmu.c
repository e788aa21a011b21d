/*
 * A loop of known length, for pmu.sh. Each read prints: status, count, time enabled, time running.
 *
 *	pmu TURNS EVENTS	measures the loop
 *	pmu twice EVENTS	reads after each of two loops
 *	pmu retry EVENTS N	retries beside a rival that stops after N calls; then prints the
 *calls pmu			labels a short and a long loop
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "record/lib/gpurec.h"

#define MAX_EVENTS 16
/* With one more group like it, too much for the guest's six counters. */
#define FOUR "{instructions:u,instructions:u,instructions:u,instructions:u}"

static struct gpurec_reading readings[MAX_EVENTS];

/* Two instructions a turn. */
static void spin(uint64_t turns)
{
#ifdef __aarch64__
	__asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
#else
	(void)turns;
#endif
}

static struct gpurec_counters *open_events(const char *events)
{
	struct gpurec_counters *counters = gpurec_counters_open(events, 0);

	if (!counters) {
		puts(gpurec_error());
		exit(1);
	}
	return counters;
}

static void print(int status)
{
	printf("%d %" PRIu64 " %" PRIu64 " %" PRIu64 " ", status, readings[0].count,
	       readings[0].enabled_ns, readings[0].running_ns);
}

struct work {
	uint64_t turns;
	int calls, calls_with_rival;
	struct gpurec_counters *rival;
};

static void work(void *argument)
{
	struct work *w = argument;

	spin(w->turns);
	if (++w->calls == w->calls_with_rival)
		gpurec_counters_disable(w->rival);
}

static void measure(struct gpurec_counters *counters, uint64_t turns)
{
	print(gpurec_measure(counters, work, &(struct work){ .turns = turns }, readings,
			     MAX_EVENTS));
}

static void read_twice(struct gpurec_counters *counters)
{
	gpurec_counters_enable(counters);
	for (int i = 0; i < 2; i++) {
		spin(10000000);
		print(gpurec_counters_read(counters, readings, MAX_EVENTS));
	}
}

static void retry(struct gpurec_counters *counters, int calls_with_rival)
{
	struct work w = { 10000000, 0, calls_with_rival, open_events(FOUR) };

	gpurec_counters_enable(w.rival);
	print(gpurec_measure_until_full_read(counters, work, &w, readings, MAX_EVENTS, 5));
	printf("%d", w.calls);
	gpurec_counters_close(w.rival);
}

static void phases(void)
{
	gpurec_phase("short");
	spin(1000000);
	gpurec_phase("long");
	spin(100000000);
	gpurec_phase("after");
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		phases();
		return 0;
	}

	struct gpurec_counters *counters = open_events(argv[2]);
	if (!strcmp(argv[1], "twice"))
		read_twice(counters);
	else if (!strcmp(argv[1], "retry") && argc > 3)
		retry(counters, (int)strtol(argv[3], NULL, 10));
	else
		measure(counters, strtoull(argv[1], NULL, 10));
	gpurec_counters_close(counters);
	return 0;
}
