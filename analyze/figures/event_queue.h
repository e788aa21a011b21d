/*
 * Labels, clock pairs and launches wait here until the readings around them are settled. A launch
 * keeps only its call, duration, device_id, process and track.
 */
#pragma once

#include "common/base/spool.h"
#include "common/log/event.h"

/* All zeros is empty. */
struct event_queue {
	struct spool later;
	struct bytes first, scratch;
	bool first_given;
};

int event_queue_add(struct event_queue *q, const struct log_event *event, struct error *err);
/* Takes the oldest, if it is no later than until_ns. It is good until the next call. Returns 1, 0
 * or -1. */
int event_queue_next(struct event_queue *q, int64_t until_ns, struct log_event *event,
		     struct error *err);
/* Leaves it empty. */
void event_queue_clear(struct event_queue *q);
