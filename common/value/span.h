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

/* All zeros is empty. Spans go from the back, through the spool if they pile up, to the front. */
struct span_queue {
	struct bytes front, back;
	size_t taken; /* bytes of the front */
	struct spool middle;
	struct error *failure; /* where a failure of the spool goes */
};

#define SPAN_PAGE (2048 * sizeof(struct span))

void span_queue_spill(struct span_queue *q);
bool span_queue_refill(struct span_queue *q);
void span_queue_free(struct span_queue *q);

/* Room for `count` spans, at most a page, which the caller then fills. */
static inline struct span *span_queue_add_many(struct span_queue *q, size_t count)
{
	size_t size = count * sizeof(struct span);

	if (q->back.size + size > SPAN_PAGE)
		span_queue_spill(q);

	struct span *room = (struct span *)bytes_room(&q->back, size);
	q->back.size += size;
	return room;
}

static inline void span_queue_add(struct span_queue *q, struct span span)
{
	*span_queue_add_many(q, 1) = span;
}

/* The oldest span, which may be changed in place, or NULL. */
static inline struct span *span_queue_first(struct span_queue *q)
{
	if (q->taken == q->front.size && !span_queue_refill(q))
		return NULL;
	return (struct span *)(q->front.data + q->taken);
}

/* How many spans lie in a row from the oldest on, itself included. */
static inline size_t span_queue_in_row(const struct span_queue *q)
{
	return (q->front.size - q->taken) / sizeof(struct span);
}

static inline void span_queue_drop(struct span_queue *q, size_t count)
{
	q->taken += count * sizeof(struct span);
}
