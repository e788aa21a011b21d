#include "record/bench/calibration.h"

#include <math.h>
#include <stdbool.h>

#define TOLERANCE 0.1
/* A short run's time is mostly noise, so the count grows by at most this factor in one step. */
#define MAX_GROWTH 10
/* Noise may keep the time from ever settling. */
#define MAX_NEAR_TRIALS 5
/* If the wall time exceeds the target by this factor, the reported time cannot be that of the
 * iterations. */
#define MAX_WALL_TARGETS 50

/* What the count should be multiplied by. Start-up does not grow with it, and so is left out. */
static double wanted_growth(const struct calibration *c, double timed_ns)
{
	double target_ns = (double)c->target_ns, count = (double)c->iterations;

	if (c->iterations == 1)
		return timed_ns < target_ns ? fmax(2, target_ns / fmax(timed_ns, 1)) : 1;
	if (timed_ns <= c->least_ns)
		return timed_ns < target_ns ? MAX_GROWTH : 0;
	return (1 + (count - 1) * (target_ns - c->least_ns) / (timed_ns - c->least_ns)) / count;
}

enum calibration_step calibration_take(struct calibration *c, double timed_ns, int64_t wall_ns)
{
	double target_ns = (double)c->target_ns;

	/* The first run is cold, and so is repeated. */
	if (!c->trials++) {
		c->first_wall_ns = wall_ns;
		c->least_ns = timed_ns;
		return CALIBRATION_TRY;
	}
	if (fabs(timed_ns / target_ns - 1) <= TOLERANCE)
		return CALIBRATION_DONE;
	c->least_ns = fmin(c->least_ns, timed_ns);

	double growth = wanted_growth(c, timed_ns);
	if (growth >= 2 &&
	    (c->iterations == MAX_ITERATIONS ||
	     (double)(wall_ns - 2 * c->first_wall_ns) > MAX_WALL_TARGETS * target_ns))
		return CALIBRATION_FLAT;

	int64_t before = c->iterations;
	double wanted = round((double)before * fmin(growth, MAX_GROWTH));
	c->iterations = (int64_t)fmax(1, fmin(wanted, MAX_ITERATIONS));
	c->near_trials += growth < 2;
	return c->iterations == before || c->iterations == 1 || c->near_trials == MAX_NEAR_TRIALS
		       ? CALIBRATION_DONE
		       : CALIBRATION_TRY;
}
