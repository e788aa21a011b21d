#include "replay/rewrite/slice_launches.h"

#include "common/base/clock.h"

static void put_launch(struct slice_launches *s, struct launch launch, bool is_carried)
{
	if (!s->is_open)
		return;
	launch.is_carried = is_carried;
	launch_shift(&launch, s->window.shift_ns);
	launch.time_ns = max_ns(launch.time_ns, s->window.from_ns + s->window.shift_ns);
	log_put_launch(s->writer, &launch);
}

static void keep_until_it_ends(struct slice_launches *s, const struct launch *launch)
{
	while (time_heap_earliest(&s->unfinished) <= launch->time_ns)
		free(time_heap_pop(&s->unfinished).pointer);
	time_heap_add(&s->unfinished,
		      (struct time_heap_entry){ .time_ns = launch_end_ns(launch),
						.pointer = xmemdup(launch, sizeof(*launch)) });
}

static void take_call(void *slice_launches, const struct launch *launch)
{
	struct slice_launches *s = slice_launches;

	/* Like a result, a total holds only for the whole run. */
	if (launch->is_total)
		return;
	s->pass_time(s->context, min_ns(launch_credit_ns(launch), s->now_ns));
	if (launch->time_ns >= s->lost_until_ns)
		s->lost_until_ns = 0;
	put_launch(s, *launch, false);
	keep_until_it_ends(s, launch);
}

static void take_loss(struct slice_launches *s, const struct note *note)
{
	s->pass_time(s->context, note->time_ns);
	notes_add(&s->losses, note);
	if (!note->count)
		s->lost_until_ns = note->time_ns + 1;
}

void slice_launches_take(struct slice_launches *s, const struct log_event *event)
{
	if (!log_event_is_timed(event))
		return;
	s->now_ns = event->time_ns;
	if (!s->calls.early.entries.count)
		s->early_since_ns = event->time_ns;
	s->calls.called = take_call;
	s->calls.context = s;
	calls_take(&s->calls, event);
	if (event->type == LOG_LAUNCH && event->launch.is_carried) {
		s->pass_time(s->context, event->time_ns);
		put_launch(s, event->launch, true);
		keep_until_it_ends(s, &event->launch);
	}
	if (event->type == LOG_NOTE && event->note.kind == NOTE_LOST_LAUNCHES)
		take_loss(s, &event->note);
}

void slice_launches_open(struct slice_launches *s, const struct cut_window *window)
{
	s->window = *window;
	s->is_open = true;
	while (time_heap_earliest(&s->unfinished) <= window->from_ns)
		free(time_heap_pop(&s->unfinished).pointer);
	for (size_t i = 0; i < s->unfinished.entries.count; i++)
		put_launch(s, *(struct launch *)s->unfinished.entries.items[i].pointer, true);
	if (s->lost_until_ns)
		log_put_note(s->writer,
			     &(struct note){ window->from_ns + window->shift_ns, NOTE_LOST_LAUNCHES,
					     0, "since before this slice" });
}

/* Where clocks disagree, a launch can start in this slice and be called after it. */
void slice_launches_close(struct slice_launches *s)
{
	for (size_t i = 0; i < s->calls.early.entries.count; i++)
		put_launch(s, *(struct launch *)s->calls.early.entries.items[i].pointer, true);
	s->is_open = false;
}

int64_t slice_launches_settled_ns(const struct slice_launches *s)
{
	return s->calls.early.entries.count ? s->early_since_ns : INT64_MAX;
}

void slice_launches_free(struct slice_launches *s)
{
	for (size_t i = 0; i < s->unfinished.entries.count; i++)
		free(s->unfinished.entries.items[i].pointer);
	free(s->unfinished.entries.items);
	calls_clear(&s->calls);
	notes_clear(&s->losses);
}
