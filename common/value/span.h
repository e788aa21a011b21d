/* What a stream did between two of its readings, and a queue of those that can grow without bound.
 */
#ifndef COMMON_VALUE_SPAN_H
#define COMMON_VALUE_SPAN_H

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
	SPAN_SHORT = 4, /* too short for its rate to mean anything alone */
};

/* A span with no length is a lone reading, or an amount at an instant. */
struct span {
	int64_t from_ns, to_ns;
	double first, last;
	uint32_t readings;
	uint8_t shape, flags;
};

/* All zeros is empty. Spans go from the back, through the spool if they pile up, to the front. */
struct span_queue {
	struct bytes front, back;
	size_t taken; /* bytes of the front */
	struct spool middle;
	struct error *failure; /* where a failure of the spool goes */
};

#define SPAN_PAGE (512 * sizeof(struct span))

void span_queue_spill(struct span_queue *q);
bool span_queue_refill(struct span_queue *q);
void span_queue_free(struct span_queue *q);

static inline void span_queue_add(struct span_queue *q, struct span span)
{
	if (q->back.size == SPAN_PAGE)
		span_queue_spill(q);
	*(struct span *)bytes_room(&q->back, sizeof(span)) = span;
	q->back.size += sizeof(span);
}

/* The oldest span, which may be changed in place, or NULL. */
static inline struct span *span_queue_first(struct span_queue *q)
{
	if (q->taken == q->front.size && !span_queue_refill(q))
		return NULL;
	return (struct span *)(q->front.data + q->taken);
}

static inline void span_queue_drop_first(struct span_queue *q)
{
	q->taken += sizeof(struct span);
}

#endif
