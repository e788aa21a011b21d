#include "common/run/calls.h"

#include <inttypes.h>

void calls_take(struct calls *c, const struct log_event *event)
{
	/* A call comes after the labels of its own time. */
	int64_t before_ns = event->type == LOG_RUN_END ? INT64_MAX : event->time_ns;

	/* In bulk, readings may run ahead of the labels. */
	if (event->type == LOG_READING)
		return;
	while (time_heap_earliest(&c->early) < before_ns && log_event_is_timed(event)) {
		AUTO_FREE struct launch *launch = time_heap_pop(&c->early).pointer;

		c->called(c->context, launch);
	}
	if (event->type == LOG_RUN_END)
		calls_clear(c);
	if (event->type != LOG_LAUNCH || event->launch.is_carried)
		return;

	const struct launch *launch = &event->launch;
	if (launch_call_ns(launch) <= launch->time_ns)
		c->called(c->context, launch);
	else
		time_heap_add(&c->early, (struct time_heap_entry){
						 .time_ns = launch_call_ns(launch),
						 .pointer = xmemdup(launch, sizeof(*launch)) });
}

void calls_clear(struct calls *c)
{
	for (size_t i = 0; i < c->early.entries.count; i++)
		free(c->early.entries.items[i].pointer);
	free(c->early.entries.items);
	c->early = (struct time_heap){ 0 };
}

char *launch_losses_describe(const struct launch_losses *l)
{
	char *text = xstrdup(l->has_uncounted ? "launches were lost" : "");

	if (l->lost && !l->has_uncounted)
		xappendf(&text, "launches lost or left out: %" PRIu64, l->lost);
	if (l->late)
		xappendf(&text, "%slaunches that reached the log late: %" PRIu64, *text ? "; " : "",
			 l->late);
	return text;
}

const char *launch_phase(const struct visits *v, const struct log_run *run,
			 const struct launch *launch)
{
	if (!run->has_phases || launch->is_total)
		return NULL;
	if (v->phase && launch_call_ns(launch) < v->phase->label.time_ns)
		return PHASE_UNKNOWN;
	return v->phase ? v->phase->label.name : PHASE_START;
}

struct visit *launch_range(const struct visits *v, const struct launch *launch,
			   const struct visit *previous)
{
	if (!v->open_count || launch->is_total)
		return NULL;

	struct visit *range = visits_at_call(v, launch->process, launch->track, previous);
	while (range && range->label.time_ns > launch_call_ns(launch))
		range = visits_at_call(v, launch->process, launch->track, range);
	return range;
}
