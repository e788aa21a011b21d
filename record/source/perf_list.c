#include "record/source/perf_list.h"

#include <string.h>

#include "common/perf/generic.h"
#include "record/source/perf_streams.h"

struct listing {
	struct setup *setup;
	const char *pmu;
};

static bool can_count(struct perf_events *events, struct error *err)
{
	const struct perf_target self = { .threads = &(pid_t){ 0 }, .thread_count = 1 };
	struct perf_counters *counters = perf_counters_open(events, &self, err);

	perf_counters_close(counters);
	return counters != NULL;
}

static void list_event(struct setup *setup, const struct perf_event *event, const char *about)
{
	struct number scale;

	setup_list(setup, event->typed, perf_stream_unit(event, &scale), about);
}

/* For events that are unavailable, the best-known event of each kind carries the reason. */
static void list_generic(void *setup, const char *name)
{
	struct perf_events events = { 0 };
	struct error err;

	if (perf_events_parse(&events, ((struct setup *)setup)->root_fd, name, &err) < 0)
		return;

	const struct perf_event *event = &events.items[0];
	if (!can_count(&events, &err)) {
		if (!strcmp(name, "task-clock") || !strcmp(name, "instructions"))
			setup_unavailable(setup, name, "%s",
					  err.text + strlen(name) + strlen(": "));
	} else if (perf_event_is_blind(event)) {
		setup_unavailable(setup, name,
				  "it happens only in the kernel; run `sudo sysctl "
				  "kernel.perf_event_paranoid=1` to count there");
	} else {
		list_event(setup, event,
			   perf_event_is_software(event) ? "software event" : "hardware event");
	}
	perf_events_clear(&events);
}

/* These are not tried: opening some of them wakes a device. */
static void list_named(void *context, const char *name)
{
	const struct listing *listing = context;
	AUTO_FREE char *text = xasprintf("%s/%s/", listing->pmu, name);
	struct perf_events events = { 0 };
	struct error err;

	if (perf_events_parse(&events, listing->setup->root_fd, text, &err) == 0)
		list_event(listing->setup, &events.items[0],
			   events.items[0].encodings[0].pmu.scope == PERF_SCOPE_DEVICE
				   ? "PMU event, of the whole machine"
				   : "PMU event");
	perf_events_clear(&events);
}

static void list_pmu(void *context, const char *pmu)
{
	struct listing listing = { .setup = context, .pmu = pmu };

	perf_pmu_each_event(listing.setup->root_fd, pmu, list_named, &listing);
}

void perf_list(struct setup *setup)
{
	perf_generic_each(list_generic, setup);
	perf_pmu_each(setup->root_fd, list_pmu, setup);
}
