/* What a stream did between two of its readings, and an unbounded queue of such spans. */
#pragma once

#include "common/base/alloc.h"
#include "common/base/spool.h"

enum span_shape {
	SPAN_LINE,    /* a level, from `first` to `last`, which is the reading at to_ns */
	SPAN_HELD,    /* a state: `first` until to_ns, where `last` is read */
	SPAN_STEP,    /* a window mean of `last` */
	SPAN_MASS,    /* an increase or amount of `last`, spread evenly */
	SPAN_TAIL,    /* after a level's last reading, `last`: it covers no time, but can be held */
	SPAN_NOTHING, /* readings that say nothing about a time, such as a counter's first */
};

enum span_flag {
	SPAN_OVER_GAP = 1,
	SPAN_ESTIMATED = 2,
	SPAN_SHORT = 4,	 /* too short for its rate to mean anything alone */
	SPAN_REPEAT = 8, /* a counter's rise between two readings with one stamp */
};

/* A span with no length is a lone reading, or an amount at an instant. */
struct span {
	int64_t from_ns, to_ns;
	double first, last;
	uint32_t readings;
	uint8_t shape, flags;
};

static inline double span_line_at(const struct span *s, int64_t time_ns)
{
	if (time_ns == s->to_ns)
		return s->last;
	return s->first + (s->last - s->first) * ((double)(time_ns - s->from_ns) /
						  (double)(s->to_ns - s->from_ns));
}

struct point {
	int64_t time_ns;
	double value;
};

/*
 * Spans that are alike but for their times and values, each starting where the one before ends.
 * Span i goes from points[i] to points[i + 1], whose value is its `last`. A span with no length is
 * alone in its chain.
 */
struct chain {
	const struct point *points;
	size_t count;	   /* of spans */
	uint32_t readings; /* in each */
	uint8_t shape, flags;
};

static inline bool span_has_first(enum span_shape shape)
{
	return shape == SPAN_LINE || shape == SPAN_HELD;
}

static inline struct span chain_span(const struct chain *c, size_t i)
{
	const struct point *p = &c->points[i];

	return (struct span){ p[0].time_ns, p[1].time_ns, p[!span_has_first(c->shape)].value,
			      p[1].value,   c->readings,  c->shape,
			      c->flags };
}

/* All zeros is empty. Chains go from the back, through the spool if they pile up, to the front. */
struct span_queue {
	struct bytes front, back;
	size_t taken, newest; /* where the front's next chain and the back's last one are */
	struct chain oldest;  /* what is left of it */
	struct span first;
	struct spool middle;
	struct error *failure; /* where a failure of the spool goes */
};

/* Adds a span, and if it has a length, `more` spans like it, whose ends the caller fills in. */
struct point *span_queue_add_chain(struct span_queue *q, const struct span *span, size_t more);
bool span_queue_refill(struct span_queue *q);
void span_queue_free(struct span_queue *q);

static inline void span_queue_add(struct span_queue *q, struct span span)
{
	span_queue_add_chain(q, &span, 0);
}

/* The chain that starts with the oldest span, or NULL. */
static inline const struct chain *span_queue_chain(struct span_queue *q)
{
	return q->oldest.count || span_queue_refill(q) ? &q->oldest : NULL;
}

/* The oldest span, or NULL. */
static inline const struct span *span_queue_first(struct span_queue *q)
{
	if (!span_queue_chain(q))
		return NULL;
	q->first = chain_span(&q->oldest, 0);
	return &q->first;
}

/* `count` is at most that of the oldest chain. */
static inline void span_queue_drop(struct span_queue *q, size_t count)
{
	q->oldest.points += count;
	q->oldest.count -= count;
}
