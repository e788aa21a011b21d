/* Finds how many iterations make a run last the target time. */
#pragma once

#include <stdint.h>

/* The largest count that a program's `int` holds. */
#define MAX_ITERATIONS INT32_MAX

/* Start with the target, 1 iteration and zeros. */
struct calibration {
	int64_t target_ns, iterations;
	int trials, near_trials;
	int64_t first_wall_ns;
	double least_ns; /* of the times so far: about that of one iteration */
};

enum calibration_step {
	CALIBRATION_TRY,  /* run again, with the new count */
	CALIBRATION_DONE, /* the count stands */
	CALIBRATION_FLAT, /* the time does not grow with the count */
};

/* timed_ns is what the run reported, or else its wall time. */
enum calibration_step calibration_take(struct calibration *c, double timed_ns, int64_t wall_ns);
