#include "common/value/span.h"

void span_queue_spill(struct span_queue *q)
{
	spool_push(&q->middle, q->back.data, q->back.size, q->failure);
	q->back.size = 0;
}

bool span_queue_refill(struct span_queue *q)
{
	q->taken = 0;
	if (spool_pop(&q->middle, &q->front, q->failure) == 0) {
		struct bytes empty = q->front;

		q->front = q->back;
		q->back = empty;
	}
	return q->front.size;
}

void span_queue_free(struct span_queue *q)
{
	free(q->front.data);
	free(q->back.data);
	spool_clear(&q->middle);
}
