#include <inttypes.h>
#include <stdlib.h>

#include "common/perf/counters.h"
#include "record/lib/gpurec.h"

struct gpurec_counters {
	struct perf_events events;
	struct perf_counters *counters;
	/* The kernel's reset does not clear the times, so we reset by subtracting a reading. */
	struct perf_count *zero, *now;
};

static _Thread_local struct error last_error;

const char *gpurec_error(void)
{
	return last_error.text;
}

/* Refuses the events whose counts would look right and be wrong. */
static int check_events(const struct perf_events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		const struct perf_event *event = &events->items[i];

		if (event->encodings[0].pmu.scope == PERF_SCOPE_DEVICE)
			return error_set(&last_error, STATUS_USAGE,
					 "%s counts a whole device, not a thread; record it with "
					 "gpurec",
					 event->name);
		if (perf_event_is_blind(event))
			return error_set(
				&last_error, STATUS_FAILED,
				"%s would always read 0, as it happens only in the kernel; "
				"counting there takes no modifier, and `sudo sysctl "
				"kernel.perf_event_paranoid=1` or root",
				event->name);
	}
	return 0;
}

static int open_events(struct gpurec_counters *c, const char *events, unsigned flags)
{
	const struct perf_target self = { .threads = &(pid_t){ 0 },
					  .thread_count = 1,
					  .inherit = flags & GPUREC_INHERIT };

	if (flags & ~GPUREC_INHERIT)
		return error_set(&last_error, STATUS_USAGE, "unknown flags 0x%x", flags);
	if (perf_events_parse(&c->events, PERF_REAL_ROOT, events ? events : "", &last_error) < 0 ||
	    check_events(&c->events) < 0)
		return -1;
	c->counters = perf_counters_open(&c->events, &self, &last_error);
	/* Opening may have made them user-only. */
	if (!c->counters || check_events(&c->events) < 0)
		return -1;
	c->zero = calloc(c->events.count, sizeof(*c->zero));
	c->now = calloc(c->events.count, sizeof(*c->now));
	if (!c->zero || !c->now)
		return error_errno(&last_error, "perf events");
	/* So that the page faults of the first read are not counted. */
	return gpurec_counters_reset(c);
}

struct gpurec_counters *gpurec_counters_open(const char *events, unsigned flags)
{
	struct gpurec_counters *counters = calloc(1, sizeof(*counters));

	if (!counters)
		error_errno(&last_error, "perf events");
	else if (open_events(counters, events, flags) == 0)
		return counters;
	gpurec_counters_close(counters);
	return NULL;
}

void gpurec_counters_close(struct gpurec_counters *counters)
{
	if (!counters)
		return;
	perf_counters_close(counters->counters);
	perf_events_clear(&counters->events);
	free(counters->zero);
	free(counters->now);
	free(counters);
}

size_t gpurec_counters_size(const struct gpurec_counters *counters)
{
	return counters->events.count;
}

const char *gpurec_counters_name(const struct gpurec_counters *counters, size_t index)
{
	return index < counters->events.count ? counters->events.items[index].name : NULL;
}

/* A pinned event cannot be read from the loss of its counter until it is enabled again. */
static void finish_reset(struct gpurec_counters *c)
{
	bool has_read = false;

	for (size_t i = 0; i < c->events.count; i++) {
		if (c->zero[i].state == PERF_READ_OK)
			continue;
		if (!has_read)
			perf_counters_read(c->counters, c->now);
		has_read = true;
		c->zero[i] = c->now[i];
	}
}

int gpurec_counters_enable(struct gpurec_counters *counters)
{
	if (perf_counters_enable(counters->counters) < 0)
		return error_errno(&last_error, "cannot enable the counters");
	finish_reset(counters);
	return GPUREC_OK;
}

int gpurec_counters_disable(struct gpurec_counters *counters)
{
	if (perf_counters_disable(counters->counters) < 0)
		return error_errno(&last_error, "cannot disable the counters");
	return GPUREC_OK;
}

static int read_counts(struct gpurec_counters *c, struct perf_count *counts)
{
	perf_counters_read(c->counters, counts);
	for (size_t i = 0; i < c->events.count; i++)
		if (counts[i].state == PERF_READ_FAILED)
			return error_errno(&last_error, "cannot read %s", c->events.items[i].name);
	return GPUREC_OK;
}

int gpurec_counters_reset(struct gpurec_counters *counters)
{
	return read_counts(counters, counters->zero);
}

static int check_room(const struct gpurec_counters *c, size_t size)
{
	if (size < c->events.count)
		return error_set(&last_error, STATUS_USAGE,
				 "there are %zu events, and room for %zu readings", c->events.count,
				 size);
	return GPUREC_OK;
}

static int partial(const struct perf_event *event, const struct gpurec_reading *reading)
{
	if (!reading->enabled_ns)
		error_set(
			&last_error, STATUS_PARTIAL,
			"partial read: %s is pinned and got no counter; count fewer events at once",
			event->name);
	else
		error_set(&last_error, STATUS_PARTIAL,
			  "partial read: %s was counted for %" PRIu64 " of %" PRIu64 " ns; %s",
			  event->name, reading->running_ns, reading->enabled_ns,
			  event->on_some_cores ? "keep the thread on the cores that have this event"
					       : "count fewer events at once, or try again");
	return GPUREC_PARTIAL;
}

int gpurec_counters_read(struct gpurec_counters *counters, struct gpurec_reading *readings,
			 size_t size)
{
	int status = GPUREC_OK;

	if (check_room(counters, size) < 0 || read_counts(counters, counters->now) < 0)
		return GPUREC_FAILED;
	for (size_t i = 0; i < counters->events.count; i++) {
		const struct perf_count *now = &counters->now[i], *zero = &counters->zero[i];
		bool known = now->state == PERF_READ_OK && zero->state == PERF_READ_OK;

		readings[i] = (struct gpurec_reading){ 0 };
		if (known)
			readings[i] = (struct gpurec_reading){ now->value - zero->value,
							       now->enabled_ns - zero->enabled_ns,
							       now->running_ns - zero->running_ns };
		if (status == GPUREC_OK &&
		    (!known || readings[i].running_ns < readings[i].enabled_ns))
			status = partial(&counters->events.items[i], &readings[i]);
	}
	return status;
}

int gpurec_measure(struct gpurec_counters *counters, void (*function)(void *), void *argument,
		   struct gpurec_reading *readings, size_t size)
{
	if (check_room(counters, size) < 0 || gpurec_counters_disable(counters) < 0 ||
	    gpurec_counters_reset(counters) < 0 || gpurec_counters_enable(counters) < 0)
		return GPUREC_FAILED;
	function(argument);
	if (gpurec_counters_disable(counters) < 0)
		return GPUREC_FAILED;
	return gpurec_counters_read(counters, readings, size);
}

int gpurec_measure_until_full_read(struct gpurec_counters *counters, void (*function)(void *),
				   void *argument, struct gpurec_reading *readings, size_t size,
				   unsigned max_tries)
{
	if (!max_tries)
		return error_set(&last_error, STATUS_USAGE, "max_tries must be at least 1");
	for (unsigned tries = 0; tries < max_tries; tries++) {
		int status = gpurec_measure(counters, function, argument, readings, size);

		if (status != GPUREC_PARTIAL)
			return status;
	}
	error_set(&last_error, STATUS_PARTIAL, "after %u tries, %s", max_tries, last_error.text);
	return GPUREC_PARTIAL;
}
