/*
 * Gives each launch a track in a trace. A queue has one track, and further ones where its launches
 * overlap, as those of a graph can, since a viewer drops slices that overlap on one track.
 */
#pragma once

#include "common/base/intern.h"
#include "common/log/launch.h"

struct queue_track {
	char *name;
	int64_t free_ns; /* when its last launch ends */
	size_t thread;	 /* the caller's; 0 at first */
};

/* All zeros is empty. */
struct queue_tracks {
	struct names keys;
	ARRAY(struct queue_track) tracks;
};

/* It is good until the next call. NULL if the queue has too many tracks already. */
struct queue_track *queue_track_for(struct queue_tracks *q, const struct launch *launch);
void queue_tracks_clear(struct queue_tracks *q);
