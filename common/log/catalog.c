#include "common/log/catalog.h"

struct catalog_mapping {
	struct mapping definition;
	uint8_t encoded[];
};

static void add_pending(struct catalog *c, enum log_event_type type, size_t index)
{
	*ARRAY_ADD(c->pending) = (struct pending_definition){ type, index };
}

/* Notes a limit that has been reached, and returns whether it has. */
static bool is_at_limit(struct catalog *c, size_t count, size_t most, const char *limit)
{
	if (count >= most)
		c->limit = limit;
	return count >= most;
}

static bool add_run(struct catalog *c, struct cursor body)
{
	struct clock_pair start;

	decode_clocks(&body, &start);
	c->run.wall_ns = start.wall_ns;
	c->run.monotonic_ns = start.monotonic_ns;
	return !body.bad;
}

static bool add_attribute(struct catalog *c, struct cursor body)
{
	struct attribute a;

	if (!decode_attribute(&body, &a))
		c->met_unknown = true;
	else if (!body.bad)
		add_pending(c, LOG_ATTRIBUTE, run_set_attribute(&c->run, a));
	return !body.bad;
}

/* Copies what is left of a body, and gives a cursor over the copy. */
static struct cursor keep(uint8_t *copy, struct cursor body)
{
	return cursor_over(memcpy(copy, body.at, cursor_left(&body)), cursor_left(&body));
}

static bool add_stream(struct catalog *c, struct cursor body)
{
	struct run_stream *s = xcalloc(1, sizeof(*s) + cursor_left(&body));

	body = keep(s->encoded, body);
	decode_stream(&body, &s->definition);
	if (body.bad || is_at_limit(c, c->run.streams.count, LOG_MAX_STREAMS,
				    LIMIT_TEXT(LOG_MAX_STREAMS, "streams in a run"))) {
		free(s);
		return false;
	}
	add_pending(c, LOG_STREAM, c->run.streams.count);
	*ARRAY_ADD(c->run.streams) = (struct stream *)s;
	return true;
}

static bool add_state(struct catalog *c, struct cursor body)
{
	uint64_t id = cursor_uint(&body);
	const char *name = cursor_text(&body);

	if (body.bad || id >= c->run.streams.count)
		return false;

	struct run_stream *s = run_stream(&c->run, id);
	if (is_at_limit(c, s->states.count, LOG_MAX_STATES,
			LIMIT_TEXT(LOG_MAX_STATES, "states in a stream")))
		return false;
	*ARRAY_ADD(s->states) = xstrdup(name);
	return true;
}

static bool add_mapping(struct catalog *c, struct cursor body)
{
	struct catalog_mapping *m = xcalloc(1, sizeof(*m) + cursor_left(&body));

	body = keep(m->encoded, body);
	decode_mapping(&body, &m->definition);
	if (body.bad) {
		free(m);
		return false;
	}
	add_pending(c, LOG_MAPPING, c->run.mappings.count);
	*ARRAY_ADD(c->run.mappings) = (struct mapping *)m;
	return true;
}

/* Text 0 is the empty one, and has no definition. */
static void start_launch_texts(struct catalog *c)
{
	if (!c->run.launch_texts.count)
		*ARRAY_ADD(c->run.launch_texts) = xstrdup("");
}

static bool add_launch_text(struct catalog *c, struct cursor body)
{
	const char *text = cursor_text(&body);

	start_launch_texts(c);
	if (!body.bad)
		*ARRAY_ADD(c->run.launch_texts) = xstrdup(text);
	return !body.bad;
}

static bool add_launch_device(struct catalog *c, struct cursor body)
{
	start_launch_texts(c);

	uint32_t id = (uint32_t)cursor_bounded(&body, c->run.launch_texts.count - 1);
	unsigned flags = cursor_uint(&body) & DEVICE_FLAGS;
	int64_t from_ns =
		flags & DEVICE_HAS_SPAN ? (int64_t)cursor_bounded(&body, LOG_MAX_TIME_NS) : 0;
	int64_t until_ns =
		flags & DEVICE_HAS_SPAN ? (int64_t)cursor_bounded(&body, LOG_MAX_TIME_NS) : 0;
	size_t index = 0;

	while (index < c->run.launch_devices.count && c->run.launch_devices.items[index].id != id)
		index++;
	if (body.bad || is_at_limit(c, index, LOG_MAX_LAUNCH_DEVICES,
				    LIMIT_TEXT(LOG_MAX_LAUNCH_DEVICES, "launch devices in a run")))
		return false;
	if (index == c->run.launch_devices.count)
		*ARRAY_ADD(c->run.launch_devices) =
			(struct launch_device){ c->run.launch_texts.items[id], flags, id, from_ns,
						until_ns };
	c->run.launch_devices.items[index].flags |= flags & ~DEVICE_HAS_SPAN;
	add_pending(c, LOG_LAUNCH_DEVICE, index);
	return true;
}

static enum decode_result count_definition(struct catalog *c, bool good)
{
	c->definitions += good;
	return good ? DECODE_OK : DECODE_MALFORMED;
}

static enum decode_result add_definition(struct catalog *c, uint64_t type, struct cursor body)
{
	c->definition_bytes += cursor_left(&body) + 1;
	if ((type == RECORD_RUN) != !c->definitions ||
	    is_at_limit(c, c->definition_bytes, MAX_DEFINITION_BYTES + 1,
			"64 MiB of definitions in a run"))
		return DECODE_MALFORMED;
	switch (record_type_of(type)) {
	case RECORD_RUN:
		return count_definition(c, add_run(c, body));
	case RECORD_ATTRIBUTE:
		return count_definition(c, add_attribute(c, body));
	case RECORD_STREAM:
		return count_definition(c, add_stream(c, body));
	case RECORD_STATE:
		return count_definition(c, add_state(c, body));
	case RECORD_MAPPING:
		return count_definition(c, add_mapping(c, body));
	case RECORD_LAUNCH_TEXT:
		return count_definition(c, add_launch_text(c, body));
	case RECORD_LAUNCH_DEVICE:
		return count_definition(c, add_launch_device(c, body));
	case RECORD_HAS_PHASES:
		c->run.has_phases = true;
		return count_definition(c, true);
	CASE_DATA_RECORDS:
		break;
	}
	c->met_unknown = true;
	return type & 1 ? DECODE_TOO_NEW : count_definition(c, true);
}

enum decode_result catalog_add_frame(struct catalog *c, struct cursor payload)
{
	/* If definitions before this frame were lost, skip it, and wait for the writer to repeat
	 * them. */
	for (uint64_t index = cursor_uint(&payload);
	     cursor_left(&payload) && index <= c->definitions; index++) {
		uint64_t type = cursor_uint(&payload);
		struct cursor body = cursor_sized(&payload);

		if (payload.bad || index < c->definitions)
			continue;
		enum decode_result result = add_definition(c, type, body);
		if (result != DECODE_OK)
			return result;
	}
	return payload.bad ? DECODE_MALFORMED : DECODE_OK;
}

bool catalog_next_definition(struct catalog *c, struct log_event *event)
{
	if (c->pending_given == c->pending.count) {
		c->pending_given = c->pending.count = 0;
		return false;
	}

	struct pending_definition pending = c->pending.items[c->pending_given++];
	event->type = pending.type;
	if (pending.type == LOG_ATTRIBUTE) {
		event->attribute = &c->run.attributes.items[pending.index];
	} else if (pending.type == LOG_MAPPING) {
		event->mapping = c->run.mappings.items[pending.index];
	} else if (pending.type == LOG_LAUNCH_DEVICE) {
		event->launch_device = c->run.launch_devices.items[pending.index];
	} else {
		event->stream.id = (uint32_t)pending.index;
		event->stream.definition = c->run.streams.items[pending.index];
		event->stream.wanted_from_ns = &run_stream(&c->run, pending.index)->wanted_from_ns;
	}
	return true;
}

bool catalog_complete_readings(struct catalog *c, struct readings *b, unsigned width,
			       uint32_t losses)
{
	if (b->stream >= c->run.streams.count)
		return false;

	struct run_stream *s = run_stream(&c->run, b->stream);
	if (width != 1 + s->definition.form)
		return false;
	if (s->definition.kind == KIND_STATE && !b->missing) {
		for (size_t i = 0; i < b->count; i++) {
			struct number state = numbers_at(&b->numbers[0], i);

			if (state.exp || state.negative || state.digits >= s->states.count)
				return false;
		}
		b->states = s->states.items;
	}
	b->after_loss |= s->losses_seen != losses;
	s->losses_seen = losses;
	return true;
}

bool catalog_complete_launch(const struct catalog *c, struct launch *l)
{
	char *const *texts = c->run.launch_texts.items;
	size_t count = c->run.launch_texts.count;

	if (l->name_id >= count || l->device_id >= count || l->op_id >= count ||
	    l->track_id >= count)
		return false;
	l->name = texts[l->name_id];
	l->device = texts[l->device_id];
	l->op = texts[l->op_id];
	l->track = texts[l->track_id];
	return true;
}

void catalog_clear(struct catalog *c)
{
	for (size_t i = 0; i < c->run.attributes.count; i++)
		free((char *)c->run.attributes.items[i].text);
	for (size_t i = 0; i < c->run.streams.count; i++) {
		AUTO_FREE struct run_stream *s = run_stream(&c->run, i);

		ARRAY_FREE_ALL(s->states);
	}
	ARRAY_FREE_ALL(c->run.mappings);
	ARRAY_FREE_ALL(c->run.launch_texts);
	free(c->run.launch_devices.items);
	free(c->run.attributes.items);
	free(c->run.streams.items);
	free(c->pending.items);
	names_clear(&c->run.attribute_keys);
	*c = (struct catalog){ 0 };
}
