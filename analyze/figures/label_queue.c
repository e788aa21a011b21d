#include "analyze/figures/label_queue.h"

#include <stdlib.h>
#include <string.h>

int label_queue_add(struct label_queue *q, const struct label *label, struct error *err)
{
	q->scratch.size = 0;
	bytes_add_int(&q->scratch, label->time_ns);
	bytes_add_uint(&q->scratch, label->kind);
	bytes_add_text(&q->scratch, label->name);
	return spool_push(&q->later, q->scratch.data, q->scratch.size, err);
}

int label_queue_next(struct label_queue *q, int64_t until_ns, struct label *label,
		     struct error *err)
{
	if (q->first_given || !q->first.size) {
		int got = spool_pop(&q->later, &q->first, err);

		q->first_given = false;
		if (got <= 0)
			return got;
	}

	struct cursor c = cursor_over(q->first.data, q->first.size);
	label->time_ns = cursor_int(&c);
	label->kind = (enum label_kind)cursor_uint(&c);
	label->name = cursor_text(&c);
	label->track = "";
	q->first_given = label->time_ns <= until_ns;
	return q->first_given;
}

void label_queue_clear(struct label_queue *q)
{
	spool_clear(&q->later);
	free(q->first.data);
	free(q->scratch.data);
	*q = (struct label_queue){ 0 };
}
