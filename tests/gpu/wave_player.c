/*
 * wave-player FILE SECONDS: stands in for the load that a wave was recorded under. It labels the
 * phases as the stand-in NVML replays them, from the next `on` until one that is SECONDS later.
 */
#include <err.h>
#include <stdlib.h>

#include "common/base/clock.h"
#include "record/lib/gpurec.h"
#include "tests/gpu/wave.h"

int main(int argc, char **argv)
{
	static struct wave wave;

	if (argc != 3)
		errx(2, "usage: wave-player FILE SECONDS");
	wave_load(&wave, argv[1]);

	/* The even edges are those of `on`. */
	int64_t number = (wave_latest(&wave, WAVE_PHASE, clock_ns(CLOCK_MONOTONIC)) + 2) / 2 * 2;
	int64_t end_ns = wave_row(&wave, WAVE_PHASE, number).time_ns - NS_PER_MS +
			 (int64_t)(strtod(argv[2], NULL) * 1e9);
	for (;; number++) {
		struct wave_row edge = wave_row(&wave, WAVE_PHASE, number);
		struct timespec until = timespec_from_ns(edge.time_ns);

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
		if (edge.value && edge.time_ns >= end_ns)
			return 0;
		gpurec_phase(edge.value ? "on" : "off");
	}
}
