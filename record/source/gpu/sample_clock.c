#include "record/source/gpu/sample_clock.h"

#include "common/base/clock.h"

/* A stamp may seem this far in the future, since the clocks are not read at one instant. */
#define SLACK_NS NS_PER_MS
/* An estimate may rise by this at each fetch, to follow a clock that runs slow. */
#define DRIFT_NS (50 * NS_PER_US)

struct clock_readings sample_clock_read_all(void)
{
	struct clock_readings now;
	int tries = 3;

	/* Being preempted between two of them would shift every stamp of this fetch. */
	do {
		now.ns[SAMPLE_MONOTONIC] = clock_ns(CLOCK_MONOTONIC);
		now.ns[SAMPLE_REALTIME] = clock_ns(CLOCK_REALTIME);
		now.ns[SAMPLE_BOOTTIME] = clock_ns(CLOCK_BOOTTIME);
		now.ns[SAMPLE_RAW] = clock_ns(CLOCK_MONOTONIC_RAW);
	} while (clock_ns(CLOCK_MONOTONIC) - now.ns[SAMPLE_MONOTONIC] > SLACK_NS / 10 && --tries);
	return now;
}

/* The first clock by which the stamp is fresh, or SAMPLE_CLOCKS. */
static int find_clock(int64_t newest_ns, const struct clock_readings *now)
{
	int which = 0;

	while (which < SAMPLE_CLOCKS && (newest_ns > now->ns[which] + SLACK_NS ||
					 newest_ns < now->ns[which] - SAMPLE_FRESH_NS))
		which++;
	return which;
}

/* For a clock that is none of ours: an entry is never fetched before it was made. */
static void estimate(struct sample_clock *c, int64_t newest_ns, int64_t monotonic_ns)
{
	int64_t most_ns = monotonic_ns - newest_ns;

	c->offset_ns = c->state == SAMPLE_CLOCK_ESTIMATED ? min_ns(c->offset_ns + DRIFT_NS, most_ns)
							  : most_ns;
	c->state = SAMPLE_CLOCK_ESTIMATED;
}

void sample_clock_learn(struct sample_clock *c, int64_t newest_ns, const struct clock_readings *now)
{
	bool has_advanced = c->newest_ns && newest_ns > c->newest_ns;

	c->newest_ns = newest_ns;
	/* An old stamp only says that the buffer has stopped. One in the future rules a clock out.
	 */
	if (c->state == SAMPLE_CLOCK_FOUND && newest_ns > now->ns[c->which] + SLACK_NS)
		c->state = SAMPLE_CLOCK_UNKNOWN;
	if (c->state != SAMPLE_CLOCK_FOUND)
		c->which = find_clock(newest_ns, now);
	if (c->which < SAMPLE_CLOCKS) {
		c->state = SAMPLE_CLOCK_FOUND;
		c->offset_ns = now->ns[SAMPLE_MONOTONIC] - now->ns[c->which];
	} else if (has_advanced) {
		estimate(c, newest_ns, now->ns[SAMPLE_MONOTONIC]);
	}
}
