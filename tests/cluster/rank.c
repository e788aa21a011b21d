/*
 * One of two ranks. They agree on a moment through files in the current folder, label it, and leave
 * the wall clock from just before and after the label in clock.RANK.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "record/lib/gpurec.h"

#define NOTICE_NS (300 * NS_PER_MS)
#define SPIN_NS (20 * NS_PER_MS)

static int64_t arrival_ns(const char *path)
{
	struct stat st;

	while (stat(path, &st) < 0)
		usleep(1000);
	return st.st_mtim.tv_sec * NS_PER_S + st.st_mtim.tv_nsec;
}

static void print_time(FILE *f, int64_t ns, char end)
{
	fprintf(f, "%" PRId64 ".%09" PRId64 "%c", ns / NS_PER_S, ns % NS_PER_S, end);
}

int main(void)
{
	const char *rank = getenv("OMPI_COMM_WORLD_RANK");

	rank = rank ? rank : getenv("SLURM_PROCID");
	FILE *f = rank ? fopen(*rank == '0' ? "clock.0" : "clock.1", "w") : NULL;
	if (!f)
		return 1;
	alarm(60);
	gpurec_phase("waiting");

	int64_t moment_ns = max_ns(arrival_ns("clock.0"), arrival_ns("clock.1")) + NOTICE_NS;
	struct timespec nearly = timespec_from_ns(moment_ns - SPIN_NS);
	int64_t before_ns;
	clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &nearly, NULL);
	while ((before_ns = clock_ns(CLOCK_REALTIME)) < moment_ns)
		continue;
	gpurec_phase("together");

	int64_t after_ns = clock_ns(CLOCK_REALTIME);
	usleep(100000);
	print_time(f, before_ns, ' ');
	print_time(f, after_ns, '\n');
	return fclose(f) != 0;
}
