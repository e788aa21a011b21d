#include "common/cli/time_axis.h"

#include "common/base/clock.h"
#include "common/cli/cli.h"

/* A smaller difference is only the delay between reading one clock and the other. */
#define MIN_STEP_NS (20 * NS_PER_MS)

static const char *const clock_names[] = { "run", "wall", "monotonic", NULL };

int time_axis_parse(struct time_axis *axis, const char *text, struct error *err)
{
	int clock = cli_parse_choice("--clock", text, clock_names, err);

	if (clock < 0)
		return -1;
	axis->clock = (enum axis_clock)clock;
	return 0;
}

int time_axis_begin(struct time_axis *axis, const struct log_run *run, const char *name,
		    struct error *err)
{
	if (axis->clock == AXIS_RUN)
		return 0;
	axis->offset_ns = axis->clock == AXIS_WALL ? run->wall_ns : run->monotonic_ns;
	if (axis->offset_ns)
		return 0;
	return error_set(err, STATUS_FAILED, "%s: run %d has no %s clock; leave out --clock", name,
			 run->number, clock_names[axis->clock]);
}

bool time_axis_follow(struct time_axis *axis, const struct clock_pair *pair)
{
	int64_t offset_ns = pair->wall_ns - pair->time_ns;

	if (axis->clock != AXIS_WALL || pair->wall_ns <= 0 ||
	    (offset_ns > axis->offset_ns - MIN_STEP_NS &&
	     offset_ns < axis->offset_ns + MIN_STEP_NS))
		return false;
	axis->offset_ns = offset_ns;
	return true;
}
