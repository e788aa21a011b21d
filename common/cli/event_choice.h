/* -e EVENT: samples of different events are never added together, so one is chosen. */
#pragma once

#include <stdbool.h>

#include "common/base/intern.h"

/* Set `wanted` and zero the rest. */
struct event_choice {
	/* A name, with or without its :modifiers, or a glob; NULL for the first. */
	const char *wanted;
	struct names events;
	ARRAY(struct offered_event) offers; /* one for each of the events */
	size_t latest;
	const char *chosen, *chosen_plain; /* NULL until there is one */
};

/* Is this the chosen event? The first that fits becomes that. The parts into which perf splits an
 * event on a hybrid CPU are one, unless `wanted` names a part. */
bool event_choice_offer(struct event_choice *c, const char *event);
/* Chooses the event if its name is exactly the one wanted: cycles, and not cycles:u. Returns true
 * if another had been chosen, whose samples the caller must then forget. */
bool event_choice_prefer(struct event_choice *c, const char *event);
/* Fails, listing what there is, if there were events and none fitted. */
int event_choice_check(const struct event_choice *c, struct error *err);
/* A warning that names the events that fitted too, or NULL. The caller frees it. */
char *event_choice_warning(const struct event_choice *c);
void event_choice_free(struct event_choice *c);
