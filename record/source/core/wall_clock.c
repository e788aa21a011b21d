#include "record/source/core/wall_clock.h"

#include <stdlib.h>
#include <string.h>

/* If the two clocks were read further apart than this, the thread was preempted between them. */
#define CLOSE_READS_NS (100 * NS_PER_US)
#define MAX_TRIES 10
#define MAX_STRETCHES 1024

struct clock_pair wall_clock_read(int64_t zero_ns)
{
	struct clock_pair now = { .monotonic_ns = clock_ns(CLOCK_MONOTONIC) };

	for (int i = 0; i < MAX_TRIES; i++) {
		int64_t before_ns = now.monotonic_ns;

		now.wall_ns = clock_ns(CLOCK_REALTIME);
		now.monotonic_ns = clock_ns(CLOCK_MONOTONIC);
		if (now.monotonic_ns - before_ns <= CLOSE_READS_NS)
			break;
	}
	now.time_ns = now.monotonic_ns - zero_ns;
	return now;
}

void wall_clock_begin(struct wall_clock *w, int64_t zero_wall_ns)
{
	w->stretches.count = 0;
	*ARRAY_ADD(w->stretches) = (struct wall_stretch){ .zero_wall_ns = zero_wall_ns };
}

int64_t wall_clock_follow(struct wall_clock *w, const struct clock_pair *now)
{
	struct wall_stretch *last = &w->stretches.items[w->stretches.count - 1];
	struct wall_stretch next = { now->wall_ns - now->time_ns, last->until_ns, now->time_ns };
	int64_t step_ns = next.zero_wall_ns - last->zero_wall_ns;

	last->until_ns = now->time_ns;
	if (llabs(step_ns) <= WALL_TOLERANCE_NS)
		return 0;
	if (w->stretches.count == MAX_STRETCHES)
		memmove(w->stretches.items, w->stretches.items + 1,
			--w->stretches.count * sizeof(next));
	*ARRAY_ADD(w->stretches) = next;
	return step_ns;
}

bool wall_clock_place(const struct wall_clock *w, int64_t wall_ns, int64_t *time_ns)
{
	for (size_t i = w->stretches.count; i--;) {
		const struct wall_stretch *s = &w->stretches.items[i];

		*time_ns = wall_ns - s->zero_wall_ns;
		if (*time_ns >= s->from_ns - WALL_TOLERANCE_NS &&
		    *time_ns <= s->until_ns + WALL_TOLERANCE_NS)
			return true;
	}
	return false;
}
