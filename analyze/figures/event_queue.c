#include "analyze/figures/event_queue.h"

#include <stdlib.h>

#include "common/log/record.h"

int event_queue_add(struct event_queue *q, const struct log_event *event, struct error *err)
{
	q->scratch.size = 0;
	bytes_add_int(&q->scratch, event->time_ns);
	bytes_add_uint(&q->scratch, event->type);
	if (event->type == LOG_CLOCKS) {
		encode_clocks(&q->scratch, &event->clocks);
	} else if (event->type == LOG_LAUNCH) {
		bytes_add_int(&q->scratch, event->time_ns - launch_call_ns(&event->launch));
		bytes_add_int(&q->scratch, event->launch.duration_ns);
		bytes_add_uint(&q->scratch, event->launch.device_id);
		bytes_add_uint(&q->scratch, event->launch.process);
		bytes_add_text(&q->scratch, event->launch.track);
	} else {
		bytes_add_uint(&q->scratch, event->label.kind);
		bytes_add_uint(&q->scratch, event->label.is_off_main);
		bytes_add_uint(&q->scratch, event->label.process);
		bytes_add_text(&q->scratch, event->label.name);
		bytes_add_text(&q->scratch, event->label.track);
	}
	return spool_push(&q->later, q->scratch.data, q->scratch.size, err);
}

int event_queue_next(struct event_queue *q, int64_t until_ns, struct log_event *event,
		     struct error *err)
{
	if (q->first_given || !q->first.size) {
		int got = spool_pop(&q->later, &q->first, err);

		q->first_given = false;
		if (got <= 0)
			return got;
	}

	struct cursor c = cursor_over(q->first.data, q->first.size);
	event->time_ns = cursor_int(&c);
	q->first_given = event->time_ns <= until_ns;
	if (!q->first_given)
		return 0;
	event->type = (enum log_event_type)cursor_uint(&c);
	if (event->type == LOG_CLOCKS) {
		event->clocks.time_ns = event->time_ns;
		decode_clocks(&c, &event->clocks);
		return 1;
	}
	if (event->type == LOG_LAUNCH) {
		event->launch = (struct launch){ .call_ns = event->time_ns - cursor_int(&c),
						 .has_call = true };
		event->launch.duration_ns = cursor_int(&c);
		event->launch.device_id = (uint32_t)cursor_uint(&c);
		event->launch.process = (uint32_t)cursor_uint(&c);
		event->launch.track = cursor_text(&c);
		return 1;
	}
	event->label = (struct label){ .time_ns = event->time_ns,
				       .kind = (enum label_kind)cursor_uint(&c) };
	event->label.is_off_main = cursor_uint(&c);
	event->label.process = (uint32_t)cursor_uint(&c);
	event->label.name = cursor_text(&c);
	event->label.track = cursor_text(&c);
	return 1;
}

void event_queue_clear(struct event_queue *q)
{
	spool_clear(&q->later);
	free(q->first.data);
	free(q->scratch.data);
	*q = (struct event_queue){ 0 };
}
