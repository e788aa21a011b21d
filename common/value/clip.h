/*
 * Cuts a stream's readings to windows of time. Each window gets readings whose spans are exactly
 * the stream's own, clipped to it, so the totals of windows add up to the whole's. Readings inside
 * a window stay raw, and what its edges need is made up: an interpolated level or counter, a share
 * of an amount, or a missing reading that says where a mean's or an amount's time starts.
 */
#pragma once

#include "common/value/reading_spans.h"

#define CUT_OPEN INT64_MAX

/* From from_ns until just before until_ns, which is CUT_OPEN if it lasts to the end so far. */
struct cut_window {
	int64_t from_ns, until_ns;
	int64_t shift_ns; /* added to the times that come out */
};

/* The caller adds and closes windows no later than the readings reach that time. */
struct cut_plan {
	ARRAY(struct cut_window) windows; /* in time order, and not overlapping */
	size_t retired;			  /* how many were taken off the front once settled */
	int64_t floor_ns;		  /* what would reach back further starts here */
	bool shares_run;		  /* a window does not become a run of its own */
	/* Takes what comes out, which may be earlier than the reading that caused it. */
	void (*put)(void *context, const struct reading *r);
	void (*put_block)(void *context, const struct readings *b); /* if blocks go in */
	void *context;
};

struct cutter {
	const struct cut_plan *plan;
	struct meter meter;
	struct meter echo;   /* what a reader makes of the current window's readings */
	struct reading last; /* the latest with a value */
	size_t window;	     /* 1 + the number of the window that has its start, or 0 */
	bool holds_state;
};

/* A state's name must stay in place, as a reader's does. */
void cutter_init(struct cutter *c, const struct cut_plan *plan, const struct stream *stream,
		 int64_t max_gap_ns);
/* No window may open or close among the readings of one block. */
void cutter_read(struct cutter *c, const struct readings *b);
/* Has it read so far that further readings say nothing of the time up to time_ns? */
bool cutter_is_past(const struct cutter *c, int64_t time_ns);
/* Given that every reading before now_ns has come, the time before which nothing more comes out. */
int64_t cutter_settle(struct cutter *c, int64_t now_ns);
void cutter_end(struct cutter *c, int64_t end_ns);
void cutter_free(struct cutter *c);
