/*
 * Says which phase and ranges a launch belongs to: those that were open at its host call.
 *
 * Give every event to calls_take() before you give its label to your `struct visits`. Then `called`
 * gets each launch that counts, at a moment when launch_phase() and launch_range() are right for
 * it. That is mostly at once, but where clocks disagree a launch seems to start before its call.
 */
#pragma once

#include "common/base/time_heap.h"
#include "common/log/event.h"
#include "common/run/visits.h"

/* Set the first two members and zero the rest. */
struct calls {
	void (*called)(void *context, const struct launch *launch);
	void *context;

	struct time_heap early; /* copies of the launches whose calls are still to come */
};

void calls_take(struct calls *c, const struct log_event *event);
/* Needed only where a run was not read to its end. */
void calls_clear(struct calls *c);

/* What makes a run's figures of launches inexact. All zeros is nothing. */
struct launch_losses {
	uint64_t lost, late;
	bool has_uncounted; /* a loss of unknown size */
};

/* Takes every event. */
static inline void launch_losses_take(struct launch_losses *l, const struct log_event *event)
{
	if (event->type == LOG_LAUNCH) {
		l->late += !event->launch.is_carried && launch_is_late(&event->launch);
	} else if (event->type == LOG_NOTE && event->note.kind == NOTE_LOST_LAUNCHES) {
		l->lost += event->note.count;
		l->has_uncounted |= !event->note.count;
	}
}

/* A note for the figures, which is "" if they are exact. The caller frees it. */
char *launch_losses_describe(const struct launch_losses *l);

/* NULL in a run without phases, and for a total. PHASE_UNKNOWN if it reached the log too late. */
const char *launch_phase(const struct visits *v, const struct log_run *run,
			 const struct launch *launch);
/* Its ranges, innermost first: the one after `previous`, or the first if that is NULL. A name may
 * come more than once. */
struct visit *launch_range(const struct visits *v, const struct launch *launch,
			   const struct visit *previous);
