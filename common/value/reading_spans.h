/*
 * Turns one stream's raw readings into spans. The rules of the five kinds are here and nowhere
 * else.
 */
#pragma once

#include "common/log/readings.h"
#include "common/value/span.h"

struct meter_rules {
	int64_t max_gap_ns; /* 0 for each stream's default: ten periods, at least 100 ms */
	/* Spread a counter's or amount's increase over a gap, as totals need. Time is then not
	 * settled until the gap ends, so leave it off for a live view of means. */
	bool count_gaps;
};

struct meter {
	const struct stream *stream;
	double scale;
	int64_t max_gap_ns, shortest_rate_ns;
	bool count_gaps;
	struct span_queue spans;
	int64_t gap_ns; /* time between readings that nothing covers */

	/* The reading that the next span starts from. */
	bool has_last, broken;
	int64_t last_ns;
	double last;
	struct number base[3]; /* a counter's numbers */
	struct span pending;   /* readings that do not make a span yet, if it has any */

	/* What tells a counter's true steps from its false ones. */
	double max_rate; /* in its unit per second */
	double fastest;	 /* unscaled, per second; kept only for one that wraps */
	bool has_fallen; /* and has not risen since */
	struct number fell_from;
};

/* A failure to queue spans is left in *failure. */
void meter_init(struct meter *m, const struct stream *stream, const struct meter_rules *rules,
		struct error *failure);
void meter_read(struct meter *m, const struct readings *b);
/* Where the time starts that a window mean or spread amount at time_ns would stand for. */
int64_t meter_reach(const struct meter *m, int64_t time_ns);
/* How long before a time the readings start that bear on its spans; -1 if all earlier ones may. */
int64_t meter_memory_ns(const struct meter *m);
/* Given that every reading before now_ns has come, the time before which no span will be added. */
int64_t meter_settle(struct meter *m, int64_t now_ns);
void meter_end(struct meter *m, int64_t end_ns);

static inline void meter_read_one(struct meter *m, const struct reading *r)
{
	struct readings one = readings_of(r);

	meter_read(m, &one);
}
