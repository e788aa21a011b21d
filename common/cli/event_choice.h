/* -e EVENT: samples of different events are never added together, so one is chosen. */
#pragma once

#include <stdbool.h>

#include "common/base/intern.h"

/* Set `wanted` and zero the rest. */
struct event_choice {
	const char
		*wanted; /* a name, with or without its :modifiers, or a glob; NULL for the first */
	struct names events;
	const char *chosen; /* NULL until there is one */
};

/* Is this the chosen event? The first that fits becomes that. */
bool event_choice_offer(struct event_choice *c, const char *event);
/* Fails, listing what there is, if there were events and none fitted. */
int event_choice_check(const struct event_choice *c, struct error *err);
/* A warning that names the events that fitted too, or NULL. The caller frees it. */
char *event_choice_warning(const struct event_choice *c);
void event_choice_free(struct event_choice *c);
