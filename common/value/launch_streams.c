#include "common/value/launch_streams.h"

#include <inttypes.h>

#include "common/base/clock.h"
#include "common/run/calls.h"

/* In place of a total: the next one starts afresh. */
#define BREAK (-1)

/* A stream, with the readings that wait to be given. */
struct derived_stream {
	struct launch_stream stream;
	uint32_t id;
	bool is_announced;
	ARRAY(int64_t) times_ns, values;
	size_t given;
};

struct device_streams {
	struct gpu_activity activity;
	struct derived_stream *streams[LAUNCH_STREAMS]; /* starved may be NULL */
	uint64_t launches, without_calls;
	int64_t until_ns; /* when it stops being watched */
	bool has_stopped;
	bool is_unknown; /* see lose_track() */
};

struct launch_streams {
	struct log_run run;  /* the log's, with the derived streams among its own */
	ARRAY(uint32_t) ids; /* in `run`, by the log's own */
	ARRAY(struct device_streams *) devices;
	ARRAY(struct device_streams *) devices_by_id; /* has gaps */
	ARRAY(struct derived_stream *) derived;
	ARRAY(uint8_t) classes; /* by a kernel's name: 1 + its activity, or 0 */
	struct calls calls;
	int64_t progress_ns, end_ns;
	struct launch_losses losses;
	char *doubt;
	int64_t lost_at_ns;
	bool has_lost_track, is_in_damage;

	/* What waits in `derived`, from this one on, is given before `held`. */
	size_t next_derived;
	struct log_event held; /* its run is NULL if there is none */
};

static void put_reading(struct derived_stream *d, int64_t time_ns, int64_t value)
{
	*ARRAY_ADD(d->times_ns) = time_ns;
	*ARRAY_ADD(d->values) = value;
}

static void put_total(void *device, enum activity activity, int64_t time_ns, int64_t total_ns)
{
	struct device_streams *d = device;

	if (d->streams[activity] && !d->is_unknown && !d->has_stopped)
		put_reading(d->streams[activity], time_ns, total_ns);
}

static void define_stream(struct launch_streams *s, struct device_streams *d,
			  const struct launch_device *device, int role)
{
	static const char *const names[LAUNCH_STREAMS] = {
		[BUSY] = "busy",
		[BUSY_COMPUTE] = "busy.compute",
		[BUSY_COLLECTIVE] = "busy.collective",
		[BUSY_COPY] = "busy.copy",
		[STARVED] = "starved",
		[STREAM_LAUNCHES] = "launches",
		[STREAM_LAUNCHED] = "launched",
	};
	struct derived_stream *added = xcalloc(1, sizeof(*added));
	bool is_activity = role < ACTIVITIES;

	added->id = (uint32_t)s->run.streams.count;
	added->stream = (struct launch_stream){ .role = role,
						.device_id = device->id,
						.starts_idle = !d->launches && !s->has_lost_track &&
							       !device->from_ns &&
							       s->progress_ns <= d->until_ns };
	added->stream.definition = (struct stream){
		.name = xasprintf("%s%s%s", device->name, *device->name ? "." : "", names[role]),
		.alias = "",
		.unit = role == STREAM_LAUNCHES ? "" : "s",
		.caveat = xstrdup(""),
		.kind = is_activity ? KIND_COUNTER : KIND_AMOUNT,
		.flags = STREAM_OF_PROCESS | (is_activity ? 0 : STREAM_INSTANT),
		.scale = number_from_uint(1),
		.is_of_launches = true,
	};
	*ARRAY_ADD(s->run.streams) = &added->stream.definition;
	*ARRAY_ADD(s->derived) = d->streams[role] = added;
	if (is_activity && added->stream.starts_idle && s->progress_ns)
		put_reading(added, 0, 0);
	if (is_activity)
		gpu_activity_give(&d->activity, (enum activity)role);
}

static struct device_streams *device_of(const struct launch_streams *s, uint32_t id)
{
	return id < s->devices_by_id.capacity ? s->devices_by_id.items[id] : NULL;
}

static void add_device(struct launch_streams *s, const struct launch_device *device)
{
	static const int order[] = { BUSY,    BUSY_COMPUTE,    BUSY_COLLECTIVE, BUSY_COPY,
				     STARVED, STREAM_LAUNCHES, STREAM_LAUNCHED };
	struct device_streams *d = device_of(s, device->id);

	if (!(device->flags & DEVICE_HAS_STARTS))
		return;
	if (!d) {
		d = xcalloc(1, sizeof(*d));
		gpu_activity_init(&d->activity, max_ns(s->progress_ns, device->from_ns), put_total,
				  d);
		d->until_ns = device->flags & DEVICE_HAS_SPAN ? device->until_ns : INT64_MAX;
		ARRAY_RESERVE(s->devices_by_id, (size_t)device->id + 1);
		*ARRAY_ADD(s->devices) = s->devices_by_id.items[device->id] = d;
	}
	for (size_t i = 0; i < COUNT_OF(order); i++)
		if (!d->streams[order[i]] &&
		    (order[i] != STARVED || device->flags & DEVICE_HAS_CALLS))
			define_stream(s, d, device, order[i]);
}

static void credit_call(void *launch_streams, const struct launch *launch)
{
	struct launch_streams *s = launch_streams;
	struct device_streams *d = device_of(s, launch->device_id);
	int64_t time_ns = min_ns(launch_credit_ns(launch), s->end_ns);

	if (!d || launch->is_total)
		return;
	d->without_calls += !launch->has_call;
	put_reading(d->streams[STREAM_LAUNCHES], time_ns, 1);
	put_reading(d->streams[STREAM_LAUNCHED], time_ns, launch->duration_ns);
}

static enum activity class_of(struct launch_streams *s, const struct launch *launch)
{
	if (launch->kind != LAUNCH_KERNEL)
		return BUSY_COPY;
	ARRAY_RESERVE(s->classes, (size_t)launch->name_id + 1);

	uint8_t *class = &s->classes.items[launch->name_id];
	if (!*class)
		*class = 1 + (uint8_t)kernel_activity(launch->name);
	return (enum activity)(*class - 1);
}

static void put_breaks(struct device_streams *d)
{
	for (enum activity i = 0; i < ACTIVITIES; i++)
		put_total(d, i, d->activity.now_ns, BREAK);
}

static void settle(struct launch_streams *s, int64_t time_ns)
{
	s->progress_ns = max_ns(s->progress_ns, time_ns);
	for (size_t i = 0; i < s->devices.count; i++) {
		struct device_streams *d = s->devices.items[i];

		gpu_activity_settle(&d->activity, min_ns(time_ns, d->until_ns));
		if (time_ns > d->until_ns && !d->has_stopped) {
			put_breaks(d);
			d->has_stopped = true;
		}
	}
}

/* After a loss of unknown size, what the GPUs did is not known until a later launch comes. */
static void lose_track(struct launch_streams *s, int64_t time_ns)
{
	settle(s, time_ns);
	s->has_lost_track = true;
	s->lost_at_ns = time_ns;
	for (size_t i = 0; i < s->devices.count; i++) {
		put_breaks(s->devices.items[i]);
		s->devices.items[i]->is_unknown = true;
	}
}

static void regain_track(struct launch_streams *s, int64_t time_ns)
{
	settle(s, time_ns);
	s->has_lost_track = false;
	for (size_t i = 0; i < s->devices.count; i++) {
		struct device_streams *d = s->devices.items[i];

		d->is_unknown = false;
		for (enum activity k = 0; k < ACTIVITIES; k++)
			gpu_activity_give(&d->activity, k);
	}
}

static void take_launch(struct launch_streams *s, const struct launch *launch)
{
	struct device_streams *d = device_of(s, launch->device_id);

	if (!d || launch->is_total)
		return;
	if (s->has_lost_track && !s->is_in_damage && launch->time_ns > s->lost_at_ns)
		regain_track(s, launch->time_ns);
	d->launches++;
	gpu_activity_add(&d->activity, launch, class_of(s, launch));
}

static void note_doubts(struct launch_streams *s)
{
	s->doubt = launch_losses_describe(&s->losses);
	for (size_t i = 0; i < s->derived.count; i++) {
		struct launch_stream *stream = &s->derived.items[i]->stream;
		uint64_t without_calls = device_of(s, stream->device_id)->without_calls;
		char *caveat = xstrdup(s->doubt);

		/* One of these may have been waiting while the GPU seems starved. */
		if (stream->role == STARVED && without_calls)
			xappendf(&caveat, "%slaunches with no known call: %" PRIu64,
				 *caveat ? "; " : "", without_calls);
		free((char *)stream->definition.caveat);
		stream->definition.caveat = caveat;
	}
}

const char *launch_streams_doubt(const struct launch_streams *s)
{
	return s->derived.count && s->doubt && *s->doubt ? s->doubt : NULL;
}

static void forget_run(struct launch_streams *s)
{
	for (size_t i = 0; i < s->derived.count; i++) {
		struct derived_stream *d = s->derived.items[i];

		free((char *)d->stream.definition.name);
		free((char *)d->stream.definition.caveat);
		free(d->times_ns.items);
		free(d->values.items);
	}
	for (size_t i = 0; i < s->devices.count; i++)
		gpu_activity_free(&s->devices.items[i]->activity);
	ARRAY_FREE_ALL(s->derived);
	ARRAY_FREE_ALL(s->devices);
	free(s->devices_by_id.items);
	free(s->classes.items);
	free(s->ids.items);
	free(s->run.streams.items);
	free(s->doubt);
	calls_clear(&s->calls);
	*s = (struct launch_streams){ .calls = { .called = credit_call, .context = s },
				      .end_ns = INT64_MAX };
}

/* Returns whether readings or streams must be given before the event. */
static bool take_event(struct launch_streams *s, struct log_event *event)
{
	if (event->type == LOG_RUN_END)
		s->end_ns = event->time_ns;
	if (s->devices.count)
		calls_take(&s->calls, event);
	launch_losses_take(&s->losses, event);
	switch (event->type) {
	case LOG_STREAM:
		*ARRAY_ADD(s->ids) = event->stream.id = (uint32_t)s->run.streams.count;
		*ARRAY_ADD(s->run.streams) = event->stream.definition;
		break;
	case LOG_LAUNCH_DEVICE:
		add_device(s, &event->launch_device);
		return true;
	case LOG_LAUNCH:
		take_launch(s, &event->launch);
		break;
	case LOG_DAMAGE:
		/* A lost frame's launches lie between the progress before it and that after it. */
		lose_track(s, s->progress_ns);
		s->is_in_damage = true;
		break;
	case LOG_NOTE:
		if (event->note.kind == NOTE_LOST_LAUNCHES && !event->note.count)
			lose_track(s, event->time_ns);
		break;
	case LOG_PROGRESS:
		s->is_in_damage = false;
		settle(s, event->time_ns);
		return true;
	case LOG_RUN_END:
		settle(s, event->time_ns);
		note_doubts(s);
		return true;
	case LOG_RUN_BEGIN:
	case LOG_ATTRIBUTE:
	case LOG_MAPPING:
	case LOG_READING:
	case LOG_LABEL:
	case LOG_CLOCKS:
	case LOG_SAMPLE:
		break;
	}
	return false;
}

void launch_streams_take(struct launch_streams *s, struct log_event *event)
{
	const struct log_run *run = event->run;

	if (!run)
		return;
	event->run = &s->run;
	if (event->type == LOG_READING) {
		event->readings.stream = s->ids.items[event->readings.stream];
		return;
	}
	if (event->type == LOG_RUN_BEGIN)
		forget_run(s);

	struct log_run copy = *run;
	copy.streams = s->run.streams;
	s->run = copy;
	if (!take_event(s, event) || !s->derived.count)
		return;
	s->held = *event;
	s->next_derived = 0;
	launch_streams_next(s, event);
}

static struct readings next_block(struct derived_stream *d)
{
	const int64_t *values = d->values.items + d->given;
	size_t left = d->values.count - d->given;
	struct readings block = { d->id, .count = 1, .times_ns = d->times_ns.items + d->given };

	if (*values == BREAK) {
		block.missing = MISSING_LOST;
	} else {
		block.numbers[0].digits = values;
		block.numbers[0].exp = d->stream.role == STREAM_LAUNCHES ? 0 : -9;
		while (block.count < left && block.count < READINGS_MAX_COUNT &&
		       values[block.count] != BREAK)
			block.count++;
	}
	d->given += block.count;
	return block;
}

bool launch_streams_next(struct launch_streams *s, struct log_event *event)
{
	if (!s->held.run)
		return false;
	for (; s->next_derived < s->derived.count; s->next_derived++) {
		struct derived_stream *d = s->derived.items[s->next_derived];

		if (!d->is_announced) {
			d->is_announced = true;
			*event = (struct log_event){ LOG_STREAM, &s->run, s->progress_ns,
						     .stream = { d->id, &d->stream.definition,
								 NULL } };
			return true;
		}
		if (d->given < d->times_ns.count) {
			*event = (struct log_event){ LOG_READING, &s->run,
						     .readings = next_block(d) };
			event->time_ns = event->readings.times_ns[0];
			return true;
		}
		d->given = d->times_ns.count = d->values.count = 0;
	}
	*event = s->held;
	s->held.run = NULL;
	return true;
}

struct launch_streams *launch_streams_new(void)
{
	return xcalloc(1, sizeof(struct launch_streams));
}

void launch_streams_free(struct launch_streams *s)
{
	if (s)
		forget_run(s);
	free(s);
}
