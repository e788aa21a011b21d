#include "replay/rewrite/slice_split.h"

#include <string.h>

#include "common/base/duration.h"

static int give(struct split *s, struct log_event event, struct error *err)
{
	/* A result is a figure of the whole run, and would be wrong for a slice of it. */
	if (!s->slice_wanted || (event.type == LOG_ATTRIBUTE && s->cuts_time &&
				 event.attribute->kind == ATTRIBUTE_RESULT))
		return 0;
	event.run = &s->slice;
	if (event.type == LOG_LAUNCH_DEVICE) {
		event.launch_device.from_ns = max_ns(event.launch_device.from_ns - s->from_ns, 0);
		event.launch_device.until_ns = max_ns(event.launch_device.until_ns - s->from_ns, 0);
	}
	return sink_put(s->sink.next, &event, err);
}

static int give_number(struct split *s, enum attribute_kind kind, const char *key, struct number n,
		       struct error *err)
{
	char text[NUMBER_TEXT_SIZE];
	struct attribute attribute = { .kind = kind, .key = key, .text = text };

	number_format(text, n);
	return give(s, (struct log_event){ LOG_ATTRIBUTE, .attribute = &attribute }, err);
}

static int give_definitions(struct split *s, const struct log_run *run, struct error *err)
{
	int rc = give(s, (struct log_event){ .type = LOG_RUN_BEGIN }, err);

	for (size_t i = 0; !rc && i < run->attributes.count; i++)
		rc = give(
			s,
			(struct log_event){ LOG_ATTRIBUTE, .attribute = &run->attributes.items[i] },
			err);
	for (uint32_t i = 0; !rc && i < run->streams.count; i++)
		rc = give(s,
			  (struct log_event){ LOG_STREAM,
					      .stream = { i, run->streams.items[i], NULL } },
			  err);
	for (size_t i = 0; !rc && i < run->mappings.count; i++)
		rc = give(s, (struct log_event){ LOG_MAPPING, .mapping = run->mappings.items[i] },
			  err);
	for (size_t i = 0; !rc && i < run->launch_devices.count; i++)
		rc = give(s,
			  (struct log_event){ LOG_LAUNCH_DEVICE,
					      .launch_device = run->launch_devices.items[i] },
			  err);
	return rc;
}

static int64_t clock_at(int64_t start_ns, int64_t time_ns)
{
	return !start_ns || __builtin_add_overflow(start_ns, time_ns, &time_ns) ? 0 : time_ns;
}

static int begin_slice(struct split *s, const struct log_run *run, const struct cut_window *w,
		       struct error *err)
{
	s->in_slice = true;
	s->from_ns = w->from_ns;
	s->slice_wanted = run_filter_takes_tags(s->choice, run);
	s->slices_given += s->slice_wanted;
	s->slice = (struct log_run){ .wall_ns = clock_at(run->wall_ns, w->from_ns),
				     .monotonic_ns = clock_at(run->monotonic_ns, w->from_ns),
				     .has_phases = run->has_phases };
	if (give_definitions(s, run, err) < 0 ||
	    (s->cuts_time &&
	     give_number(s, ATTRIBUTE_INFO, "slice.start_s", number_from_ns(w->from_ns), err) < 0))
		return -1;
	return s->by_phase ? give_number(s, ATTRIBUTE_TAG, TAG_VISIT,
					 number_from_uint(s->plan->retired + s->finished + 1), err)
			   : 0;
}

static int end_slice(struct split *s, int64_t duration_ns, struct error *err)
{
	struct attribute wall = { ATTRIBUTE_RESULT, RESULT_WALL, "s", number_from_ns(duration_ns) };
	struct log_event result = { LOG_ATTRIBUTE, &s->slice, .attribute = &wall };
	struct cut_plan *plan = s->plan;

	/* A loss is noted when it is found out, so it may be of any slice's launches. */
	for (size_t i = 0; i < s->losses->count; i++) {
		struct log_event loss = { LOG_NOTE, .time_ns = duration_ns,
					  .note = s->losses->items[i] };

		loss.note.time_ns = duration_ns;
		if (give(s, loss, err) < 0)
			return -1;
	}
	if ((s->by_phase && s->slice_wanted && sink_put(s->sink.next, &result, err) < 0) ||
	    give(s, (struct log_event){ LOG_RUN_END, .time_ns = duration_ns }, err) < 0)
		return -1;
	s->in_slice = s->slice_wanted = false;
	if (++s->finished > plan->windows.count / 2) {
		plan->windows.count -= s->finished;
		memmove(plan->windows.items, plan->windows.items + s->finished,
			plan->windows.count * sizeof(*plan->windows.items));
		plan->retired += s->finished;
		s->finished = 0;
	}
	return 0;
}

/* Begins and ends slices up to the event's time, and gives the event to the one that it is in. */
static int put_timed(struct split *s, const struct log_event *event, struct error *err)
{
	while (s->finished < s->plan->windows.count) {
		struct cut_window w = s->plan->windows.items[s->finished];
		int64_t time_ns = event->time_ns - w.shift_ns;

		if (time_ns < w.from_ns)
			break;
		if (!s->in_slice && begin_slice(s, event->run, &w, err) < 0)
			return -1;
		if (time_ns <= w.until_ns && event->type != LOG_RUN_END)
			return give(s,
				    log_event_shifted(*event, -w.shift_ns - w.from_ns, s->times_ns),
				    err);
		if (end_slice(s, min_ns(time_ns, w.until_ns) - w.from_ns, err) < 0)
			return -1;
	}
	return 0;
}

int split_put(struct sink *sink, const struct log_event *event, struct error *err)
{
	struct split *s = (struct split *)sink;

	s->slice.has_phases = event->run->has_phases;
	return log_event_is_timed(event) ? put_timed(s, event, err) : give(s, *event, err);
}
