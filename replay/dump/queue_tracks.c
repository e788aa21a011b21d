#include "replay/dump/queue_tracks.h"

#include <inttypes.h>

#define MAX_TRACKS_OF_QUEUE 32

static char *track_name(const struct launch *launch, uint64_t number)
{
	char *name = xasprintf("%s queue %" PRIu64, launch->device, launch->queue);

	if (launch->process)
		xappendf(&name, " of process %" PRIu32, launch->process);
	if (number > 1)
		xappendf(&name, " (%" PRIu64 ")", number);
	return name;
}

struct queue_track *queue_track_for(struct queue_tracks *q, const struct launch *launch)
{
	for (uint64_t number = 1; number <= MAX_TRACKS_OF_QUEUE; number++) {
		uint64_t key[] = { launch->device_id, launch->process, launch->queue, number };
		size_t index = names_add_bytes(&q->keys, key, sizeof(key));

		if (index == q->tracks.count)
			*ARRAY_ADD(q->tracks) =
				(struct queue_track){ track_name(launch, number), INT64_MIN, 0 };

		struct queue_track *track = &q->tracks.items[index];
		if (track->free_ns <= launch->start_ns) {
			track->free_ns = launch_end_ns(launch);
			return track;
		}
	}
	return NULL;
}

void queue_tracks_clear(struct queue_tracks *q)
{
	for (size_t i = 0; i < q->tracks.count; i++)
		free(q->tracks.items[i].name);
	free(q->tracks.items);
	names_clear(&q->keys);
	*q = (struct queue_tracks){ 0 };
}
