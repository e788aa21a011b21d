/* Finds the clock of a driver's stamps. NVML does not say which it is, and drivers differ. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A buffer whose newest entry is older than this has stopped filling. */
#define SAMPLE_FRESH_NS (150 * INT64_C(1000000))

/* The likelier first: where two of them differ by little, both fit. */
enum { SAMPLE_REALTIME, SAMPLE_BOOTTIME, SAMPLE_MONOTONIC, SAMPLE_RAW, SAMPLE_CLOCKS };

/* The system's clocks at one moment. */
struct clock_readings {
	int64_t ns[SAMPLE_CLOCKS];
};

/* Zero it to begin. */
struct sample_clock {
	enum { SAMPLE_CLOCK_UNKNOWN, SAMPLE_CLOCK_ESTIMATED, SAMPLE_CLOCK_FOUND } state;
	int which;	   /* once found */
	int64_t offset_ns; /* a stamp plus this is on CLOCK_MONOTONIC */
	int64_t newest_ns; /* the stamp that was newest last time */
};

struct clock_readings sample_clock_read_all(void);
/* Takes the newest stamp in the buffer, and the clocks just after that was fetched. */
void sample_clock_learn(struct sample_clock *c, int64_t newest_ns,
			const struct clock_readings *now);
