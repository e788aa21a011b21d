#include "record/bench/calibration.h"

#include <math.h>
#include <stdbool.h>

#define TOLERANCE 0.1
/* A short run's time is mostly noise, so it is trusted only this far. */
#define MOST_GROWTH 10
/* Noise may keep the time from ever settling. */
#define MOST_NEAR_TRIALS 5
/* Past this many targets of wall time, the reported time is not that of the iterations. */
#define MOST_WALL_TARGETS 50

enum calibration_step calibration_take(struct calibration *c, double timed_ns, int64_t wall_ns)
{
	double target_ns = (double)c->target_ns;
	double factor = timed_ns > 0 ? target_ns / timed_ns : MOST_GROWTH;
	bool is_near = factor < 2;

	if (!c->trials++)
		c->first_wall_ns = wall_ns;
	c->near_trials += is_near;
	/* The first run is cold, and so is never the last. */
	if (c->trials > 1 && fabs(factor - 1) <= TOLERANCE)
		return CALIBRATION_DONE;
	if (!is_near && (c->iterations == MOST_ITERATIONS ||
			 (double)(wall_ns - 2 * c->first_wall_ns) > MOST_WALL_TARGETS * target_ns))
		return CALIBRATION_FLAT;

	double wanted = round((double)c->iterations * fmin(factor, MOST_GROWTH));
	int64_t before = c->iterations;
	c->iterations = (int64_t)fmax(1, fmin(wanted, MOST_ITERATIONS));
	return (c->trials > 1 && c->iterations == before) || c->near_trials == MOST_NEAR_TRIALS
		       ? CALIBRATION_DONE
		       : CALIBRATION_TRY;
}
