#include "record/source/perf_streams.h"

#include <string.h>

struct event_stream {
	int id;
	enum missing always_missing;
	bool is_scaled;
	struct perf_count last;
};

struct perf_streams {
	struct source *src;
	size_t count;
	struct event_stream items[];
};

const char *perf_stream_unit(const struct perf_event *event, struct number *scale)
{
	static const struct {
		const char *sysfs, *ours;
		int exp;
	} units[] = {
		{ "ns", "s", -9 },
		{ "us", "s", -6 },
		{ "ms", "s", -3 },
		{ "Joules", "J", 0 },
	};

	if (!number_parse(event->scale, scale))
		*scale = number_from_uint(1);
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (!strcmp(event->unit, units[i].sysfs)) {
			scale->exp = (int16_t)(scale->exp + units[i].exp);
			return units[i].ours;
		}
	}
	return event->unit;
}

enum coverage {
	COVERS_ALL,
	COVERS_TURNS,	  /* it may have to take turns at a hardware counter */
	COVERS_SOME_CORES /* time on the other cores looks like lost turns, so it is not scaled */
};

/* A software event counts only while its group's hardware events do. */
static enum coverage coverage_of(const struct perf_events *events, const struct perf_event *event,
				 bool of_processes)
{
	enum coverage coverage = COVERS_ALL;

	if (!perf_event_is_software(event))
		return event->on_some_cores && of_processes ? COVERS_SOME_CORES : COVERS_TURNS;
	for (size_t i = 0; event->group && i < events->count && coverage != COVERS_TURNS; i++)
		if (events->items[i].group == event->group &&
		    !perf_event_is_software(&events->items[i]))
			coverage = coverage_of(events, &events->items[i], of_processes);
	return coverage;
}

/* An event may be in several groups. The second is NAME#2. */
static char *distinct_name(const struct perf_events *events, size_t index)
{
	const char *name = events->items[index].name;
	int repeats = 0;

	for (size_t i = 0; i < index; i++)
		repeats += !strcmp(events->items[i].name, name);
	return repeats ? xasprintf("%s#%d", name, repeats + 1) : xstrdup(name);
}

static struct event_stream add_stream(struct setup *setup, struct source *src,
				      const struct perf_events *events, size_t index,
				      bool of_processes)
{
	const struct perf_event *event = &events->items[index];
	enum coverage coverage = coverage_of(events, event, of_processes);
	bool fell_back = strcmp(event->name, event->typed) != 0;
	AUTO_FREE char *name = distinct_name(events, index);
	struct stream stream = {
		.name = name,
		.alias = fell_back && !strcmp(name, event->name) ? event->typed : NULL,
		.kind = KIND_COUNTER,
		.form = coverage == COVERS_TURNS ? FORM_MULTIPLEXED : FORM_PLAIN,
		.flags = of_processes ? STREAM_OF_PROCESS : 0,
	};
	struct event_stream added = { .is_scaled = coverage == COVERS_TURNS };

	stream.unit = perf_stream_unit(event, &stream.scale);
	if (coverage == COVERS_SOME_CORES)
		stream.caveat = "counted on only some core types, and not scaled";
	if (perf_event_is_blind(event)) {
		added.always_missing = fell_back ? MISSING_DENIED : MISSING_UNSUPPORTED;
		setup_warn(setup, "%s is missing, as it happens only in the kernel; %s", name,
			   fell_back
				   ? "run `sudo sysctl kernel.perf_event_paranoid=1` to count there"
				   : "leave out the modifier");
	}
	added.id = source_add_stream(src, &stream, OFFER_ALWAYS);
	return added;
}

struct perf_streams *perf_streams_new(struct setup *setup, struct source *src,
				      const struct perf_events *events, bool of_processes)
{
	struct perf_streams *streams =
		xcalloc(1, sizeof(*streams) + events->count * sizeof(*streams->items));

	streams->src = src;
	streams->count = events->count;
	for (size_t i = 0; i < events->count; i++)
		streams->items[i] = add_stream(setup, src, events, i, of_processes);
	return streams;
}

void perf_streams_free(struct perf_streams *streams)
{
	free(streams);
}

static uint64_t raise_to(uint64_t *last, uint64_t value)
{
	if (value > *last)
		*last = value;
	return *last;
}

static enum missing why_missing(const struct event_stream *stream, const struct perf_count *count)
{
	if (stream->always_missing)
		return stream->always_missing;
	if (count->state == PERF_READ_FAILED)
		return MISSING_FAILED;
	if (count->state == PERF_READ_EVICTED ||
	    (stream->is_scaled && count->enabled_ns && !count->running_ns))
		return MISSING_NOT_COUNTED;
	return MISSING_NO;
}

static void put_count(struct source *src, struct event_stream *stream, int64_t time_ns,
		      const struct perf_count *count)
{
	struct reading reading = { .time_ns = time_ns, .missing = why_missing(stream, count) };

	if (!reading.missing)
		reading.value = number_from_uint(raise_to(&stream->last.value, count->value));
	if (!reading.missing && stream->is_scaled) {
		reading.extra[0] =
			number_from_uint(raise_to(&stream->last.enabled_ns, count->enabled_ns));
		reading.extra[1] =
			number_from_uint(raise_to(&stream->last.running_ns, count->running_ns));
	}
	source_put(src, stream->id, &reading);
}

void perf_streams_begin(struct perf_streams *streams)
{
	for (size_t i = 0; i < streams->count; i++) {
		streams->items[i].last = (struct perf_count){ 0 };
		put_count(streams->src, &streams->items[i], 0, &(struct perf_count){ 0 });
	}
}

void perf_streams_put(struct perf_streams *streams, int64_t time_ns,
		      const struct perf_count *counts)
{
	for (size_t i = 0; i < streams->count; i++)
		put_count(streams->src, &streams->items[i], time_ns, &counts[i]);
}
