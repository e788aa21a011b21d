#include "common/value/span.h"

#define PAGE_SIZE_BYTES (64u << 10)

/* A chain as a page holds it. */
struct stored_chain {
	uint32_t count, readings;
	uint8_t shape, flags;
	struct point points[];
};

static bool continues(const struct stored_chain *c, const struct span *s)
{
	const struct point *end = &c->points[c->count];

	return c->shape == s->shape && c->flags == s->flags && c->readings == s->readings &&
	       c->points[0].time_ns < end->time_ns && end->time_ns == s->from_ns &&
	       s->from_ns < s->to_ns && (!span_has_first(s->shape) || end->value == s->first);
}

struct point *span_queue_add_chain(struct span_queue *q, const struct span *span, size_t more)
{
	if (q->back.size > PAGE_SIZE_BYTES) {
		spool_push(&q->middle, q->back.data, q->back.size, q->failure);
		q->back.size = 0;
	}
	bytes_room(&q->back, sizeof(struct stored_chain) + (2 + more) * sizeof(struct point));

	struct stored_chain *c = (void *)(q->back.data + (q->back.size ? q->newest : 0));
	if (!q->back.size || !continues(c, span)) {
		q->newest = q->back.size;
		c = (void *)(q->back.data + q->newest);
		*c = (struct stored_chain){ 0, span->readings, span->shape, span->flags };
		c->points[0] = (struct point){ span->from_ns, span->first };
	}

	struct point *end = &c->points[c->count + 1];
	*end = (struct point){ span->to_ns, span->last };
	c->count += 1 + (uint32_t)more;
	q->back.size = (size_t)((uint8_t *)(end + 1 + more) - q->back.data);
	return end + 1;
}

bool span_queue_refill(struct span_queue *q)
{
	if (q->taken == q->front.size) {
		q->taken = 0;
		if (spool_pop(&q->middle, &q->front, q->failure) == 0) {
			struct bytes empty = q->front;

			q->front = q->back;
			q->back = empty;
		}
		if (!q->front.size)
			return false;
	}

	const struct stored_chain *c = (void *)(q->front.data + q->taken);
	q->oldest = (struct chain){ c->points, c->count, c->readings, c->shape, c->flags };
	q->taken += sizeof(*c) + (c->count + 1) * sizeof(struct point);
	return true;
}

void span_queue_free(struct span_queue *q)
{
	free(q->front.data);
	free(q->back.data);
	spool_clear(&q->middle);
}
