/*
 * The value model's face: feed it a run's readings, then take each stream's time, stretch after
 * stretch, into tallies. A stretch can be taken once it is settled:
 *
 *	LOG_STREAM	timeline_watch(), if the stream is wanted
 *	LOG_READING	timeline_read()
 *	LOG_PROGRESS	take up to timeline_settle()
 *	LOG_RUN_END	timeline_end(), then take the rest, the last stretch until TIMELINE_END
 */
#pragma once

#include "common/value/accumulator.h"
#include "common/value/reading_spans.h"

#define TIMELINE_END INT64_MAX

struct timeline;

struct timeline *timeline_new(const struct meter_rules *rules);
/* Accepts NULL. */
void timeline_free(struct timeline *tl);

/* `stream` must last as long as the timeline is used. Other streams' readings are ignored. */
void timeline_watch(struct timeline *tl, uint32_t id, const struct stream *stream);
void timeline_read(struct timeline *tl, const struct readings *b);
/* The time before which no stream's figures can change, given the progress now_ns; or -1. */
int64_t timeline_settle(struct timeline *tl, int64_t now_ns, struct error *err);
int timeline_end(struct timeline *tl, int64_t end_ns, struct error *err);
/* Reports a failure of its temporary file, after which the tallies are not to be trusted. */
int timeline_check(const struct timeline *tl, struct error *err);

/*
 * Adds a watched stream's time from from_ns until just before until_ns to a tally.
 * Stretches must not overlap or go back. What lies before from_ns and was not taken is added too if
 * it is an increase, so that totals always add up: to leave time out, take it into NULL.
 */
void timeline_take(struct timeline *tl, uint32_t id, int64_t from_ns, int64_t until_ns,
		   struct tally *tally);

/*
 * A tally that gets all of one stream's time that is taken between timeline_follow() and
 * timeline_unfollow(). It is brought up to date once for each chain of spans, and not for each
 * stretch, so that many followers do not make short stretches costly.
 */
struct follower {
	struct tally *tally;
	int64_t from_ns;
	size_t place;	   /* among the stream's followers */
	size_t passed;	   /* spans of the current chain that were over before from_ns */
	double mass_taken; /* of the next one, before from_ns */
};

/* The follower must stay in place, and from_ns is where the next stretch will start. */
void timeline_follow(struct timeline *tl, uint32_t id, struct follower *follower,
		     struct tally *tally, int64_t from_ns);
void timeline_unfollow(struct timeline *tl, uint32_t id, struct follower *follower);

/* Takes cells one after another, and gives their figures, for as long as a level's readings cover
 * them without a break. Returns how many it took: the next one is for timeline_take(). */
size_t timeline_take_cells(struct timeline *tl, uint32_t id, struct cells cells, enum figure figure,
			   double *figures);
/* The start of the earliest span that is still to be taken, or TIMELINE_END if there is none. */
int64_t timeline_next_ns(struct timeline *tl);
/* When the next span of any stream starts or ends, or TIMELINE_END. */
int64_t timeline_next_edge_ns(struct timeline *tl);
/*
 * How uncertain the last edge is: 0 if it fell on a reading. Otherwise, if the stream's rate had
 * changed exactly at the edge, the time for which interpolation would credit that change to the
 * wrong side.
 */
int64_t timeline_blur_ns(struct timeline *tl, uint32_t id);
/* Was any of what has been taken from a watched stream scaled up from a partial count? */
bool timeline_was_estimated(const struct timeline *tl, uint32_t id);
/* How much of a watched stream's time so far lay in gaps between its readings. */
int64_t timeline_gap_ns(const struct timeline *tl, uint32_t id);
