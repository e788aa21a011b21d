/*
 * The launches of a run that is being sliced. Each counts in the slice that holds its call. In any
 * other slice in which it waits or runs, it is carried: it keeps the GPU busy, and is not counted.
 */
#pragma once

#include "common/log/notes.h"
#include "common/log/writer.h"
#include "common/run/calls.h"
#include "common/value/clip.h"

/* Set the first three members and zero the rest. */
struct slice_launches {
	struct log_writer *writer;
	/* Opens and closes the slices that --start and --end make, up to that time. */
	void (*pass_time)(void *context, int64_t time_ns);
	void *context;

	struct cut_window window;
	bool is_open;
	int64_t now_ns;
	struct calls calls;
	struct time_heap unfinished; /* copies of launches, by their ends */
	int64_t early_since_ns;	     /* no launch that waits for its call started before this */
	struct notes losses;	     /* of the run so far */
	int64_t lost_until_ns; /* just after a loss of unknown size that no launch has followed; or
				  0 */
};

/* Takes every event of the run, before the slicer acts on it. It writes the launches. */
void slice_launches_take(struct slice_launches *s, const struct log_event *event);
void slice_launches_open(struct slice_launches *s, const struct cut_window *window);
void slice_launches_close(struct slice_launches *s);
/* The time before which no further launch will be written. */
int64_t slice_launches_settled_ns(const struct slice_launches *s);
void slice_launches_free(struct slice_launches *s);
