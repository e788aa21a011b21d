#include "common/log/catalog.h"

struct catalog_mapping {
	struct mapping definition;
	uint8_t encoded[];
};

static struct catalog_stream *stream_of(const struct log_run *run, size_t id)
{
	return (struct catalog_stream *)run->streams.items[id];
}

static char *attribute_key(enum attribute_kind kind, const char *key)
{
	return xasprintf("%d%s", (int)kind, key);
}

const struct attribute *run_attribute(const struct log_run *run, enum attribute_kind kind,
				      const char *key)
{
	char *both = attribute_key(kind, key);
	size_t index = names_find(&((const struct catalog *)run)->attribute_keys, both);

	free(both);
	return index == NAMES_NONE ? NULL : &run->attributes.items[index];
}

const char *run_tag(const struct log_run *run, const char *key)
{
	const struct attribute *tag = run_attribute(run, ATTRIBUTE_TAG, key);

	return tag ? tag->text : NULL;
}

const char *run_info(const struct log_run *run, const char *key)
{
	const struct attribute *info = run_attribute(run, ATTRIBUTE_INFO, key);

	return info ? info->text : NULL;
}

const char *run_state_name(const struct log_run *run, uint32_t stream, size_t state)
{
	return stream_of(run, stream)->states.items[state];
}

static void announce(struct catalog *c, enum log_event_type type, size_t index)
{
	*ARRAY_ADD(c->news) = (struct catalog_news){ type, index };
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

	if (!decode_attribute(&body, &a) || body.bad)
		return !body.bad;

	char *both = attribute_key(a.kind, a.key);
	size_t index = names_add(&c->attribute_keys, both);
	free(both);
	if (index == c->run.attributes.count)
		ARRAY_ADD(c->run.attributes)->text = NULL;
	free((char *)c->run.attributes.items[index].text);
	a.key = c->attribute_keys.items[index].text + 1;
	a.text = xstrdup(a.text);
	c->run.attributes.items[index] = a;
	announce(c, LOG_ATTRIBUTE, index);
	return true;
}

/* Copies what is left of a body, and gives a cursor over the copy. */
static struct cursor keep(uint8_t *copy, struct cursor body)
{
	return cursor_over(memcpy(copy, body.at, cursor_left(&body)), cursor_left(&body));
}

static bool add_stream(struct catalog *c, struct cursor body)
{
	struct catalog_stream *s = xcalloc(1, sizeof(*s) + cursor_left(&body));

	body = keep(s->encoded, body);
	decode_stream(&body, &s->definition);
	if (body.bad || c->run.streams.count == LOG_MAX_STREAMS) {
		free(s);
		return false;
	}
	announce(c, LOG_STREAM, c->run.streams.count);
	*ARRAY_ADD(c->run.streams) = (struct stream *)s;
	return true;
}

static bool add_state(struct catalog *c, struct cursor body)
{
	uint64_t id = cursor_uint(&body);
	const char *name = cursor_text(&body);

	if (body.bad || id >= c->run.streams.count)
		return false;

	struct catalog_stream *s = stream_of(&c->run, id);
	if (s->states.count == LOG_MAX_STATES)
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
	announce(c, LOG_MAPPING, c->run.mappings.count);
	*ARRAY_ADD(c->run.mappings) = (struct mapping *)m;
	return true;
}

static enum verdict add_definition(struct catalog *c, uint64_t type, struct cursor body)
{
	bool good = true;

	c->definition_bytes += cursor_left(&body) + 1;
	if ((type == RECORD_RUN) != !c->definitions || c->definition_bytes > MAX_DEFINITION_BYTES)
		return VERDICT_MALFORMED;
	if (type == RECORD_RUN)
		good = add_run(c, body);
	else if (type == RECORD_ATTRIBUTE)
		good = add_attribute(c, body);
	else if (type == RECORD_STREAM)
		good = add_stream(c, body);
	else if (type == RECORD_STATE)
		good = add_state(c, body);
	else if (type == RECORD_MAPPING)
		good = add_mapping(c, body);
	else if (type == RECORD_HAS_PHASES)
		c->run.has_phases = true;
	else if (type & 1)
		return VERDICT_TOO_NEW;
	c->definitions += good;
	return good ? VERDICT_GOOD : VERDICT_MALFORMED;
}

enum verdict catalog_add_frame(struct catalog *c, struct cursor payload)
{
	/* A frame that starts past what is known follows a loss, and must wait for the repeat. */
	for (uint64_t index = cursor_uint(&payload);
	     cursor_left(&payload) && index <= c->definitions; index++) {
		uint64_t type = cursor_uint(&payload);
		struct cursor body = cursor_sized(&payload);

		if (payload.bad || index < c->definitions)
			continue;
		enum verdict verdict = add_definition(c, type, body);
		if (verdict != VERDICT_GOOD)
			return verdict;
	}
	return payload.bad ? VERDICT_MALFORMED : VERDICT_GOOD;
}

bool catalog_next_news(struct catalog *c, struct log_event *event)
{
	if (c->news_given == c->news.count) {
		c->news_given = c->news.count = 0;
		return false;
	}

	struct catalog_news news = c->news.items[c->news_given++];
	event->type = news.type;
	if (news.type == LOG_ATTRIBUTE) {
		event->attribute = &c->run.attributes.items[news.index];
	} else if (news.type == LOG_MAPPING) {
		event->mapping = c->run.mappings.items[news.index];
	} else {
		event->stream.id = (uint32_t)news.index;
		event->stream.definition = c->run.streams.items[news.index];
	}
	return true;
}

bool catalog_complete_reading(struct catalog *c, struct reading *r, unsigned width, uint32_t losses)
{
	if (r->stream >= c->run.streams.count)
		return false;

	struct catalog_stream *s = stream_of(&c->run, r->stream);
	if (width != 1 + s->definition.form)
		return false;
	if (s->definition.kind == KIND_STATE && !r->missing) {
		if (r->value.exp || r->value.negative || r->value.digits >= s->states.count)
			return false;
		r->state = s->states.items[r->value.digits];
	}
	r->after_loss |= s->losses_seen != losses;
	s->losses_seen = losses;
	return true;
}

void catalog_clear(struct catalog *c)
{
	for (size_t i = 0; i < c->run.attributes.count; i++)
		free((char *)c->run.attributes.items[i].text);
	for (size_t i = 0; i < c->run.streams.count; i++) {
		struct catalog_stream *s = stream_of(&c->run, i);

		for (size_t k = 0; k < s->states.count; k++)
			free(s->states.items[k]);
		free(s->states.items);
		free(s);
	}
	for (size_t i = 0; i < c->run.mappings.count; i++)
		free((struct mapping *)c->run.mappings.items[i]);
	free(c->run.attributes.items);
	free(c->run.streams.items);
	free(c->run.mappings.items);
	free(c->news.items);
	names_clear(&c->attribute_keys);
	*c = (struct catalog){ 0 };
}
