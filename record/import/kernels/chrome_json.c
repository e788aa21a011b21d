#include "record/import/kernels/chrome_json.h"

#include <inttypes.h>
#include <yajl/yajl_parse.h>

#include "common/base/strings.h"

/* YAJL scans an unfinished string again with each piece of input, so its length needs a limit. */
#define MAX_BYTES_WITHOUT_KEY (4u << 20)
#define EVENTS_START "{\"traceEvents\":["

/* How many objects and arrays are open. A device's properties lie as deep as an event. */
enum depth { IN_ROOT = 1, IN_SECTION, IN_EVENT, IN_ARGS, IN_ARGUMENT };

/* The keys that matter. Those of an event's numbers come first, with the same values. */
enum key {
	KEY_OTHER = CHROME_NUMBERS,
	KEY_EVENTS,
	KEY_DEVICES,
	KEY_DISTRIBUTED,
	KEY_BASE_TIME,
	KEY_RANK,
	KEY_ID,
	KEY_PHASE,
	KEY_CATEGORY,
	KEY_NAME,
	KEY_START,
	KEY_DURATION,
	KEY_ARGS,
};

struct parser {
	const struct chrome_reader *reader;
	struct error *err;
	yajl_handle yajl; /* NULL while it looks for the next event after broken JSON */
	size_t depth;
	int keys[IN_ARGS + 1]; /* the latest at each depth */
	size_t element;	       /* of an array in args */
	size_t bytes_without_key;
	bool has_events, failed, after_separator;

	struct chrome_event event;
	bool is_complete_event, is_other_event; /* neither, until its "ph" has come */
	struct bytes category, name;

	struct {
		uint64_t count, first_line;
		char *first_cause;
	} broken;
};

#define IS(literal) (size == sizeof(literal) - 1 && !memcmp(text, literal, sizeof(literal) - 1))

static int root_key(const unsigned char *text, size_t size)
{
	if (IS("deviceProperties") || IS("computeProperties"))
		return KEY_DEVICES;
	if (IS("distributedInfo"))
		return KEY_DISTRIBUTED;
	if (IS("baseTimeNanoseconds"))
		return KEY_BASE_TIME;
	return IS("traceEvents") ? KEY_EVENTS : KEY_OTHER;
}

static int event_key(const unsigned char *text, size_t size)
{
	if (size == 2)
		return IS("ph") ? KEY_PHASE : IS("ts") ? KEY_START : IS("id") ? KEY_ID : KEY_OTHER;
	if (IS("pid") || IS("tid"))
		return *text == 'p' ? CHROME_PID : CHROME_TID;
	if (IS("cat") || IS("dur"))
		return *text == 'c' ? KEY_CATEGORY : KEY_DURATION;
	return IS("name") ? KEY_NAME : IS("args") ? KEY_ARGS : KEY_OTHER;
}

static int argument_key(const unsigned char *text, size_t size)
{
	if (IS("External id") || IS("external id"))
		return CHROME_EXTERNAL_ID;
	if (IS("correlation"))
		return CHROME_CORRELATION;
	if (IS("device") || IS("stream"))
		return *text == 'd' ? CHROME_DEVICE : CHROME_STREAM;
	if (IS("grid") || IS("block"))
		return *text == 'g' ? CHROME_GRID : CHROME_BLOCK;
	if (IS("registers per thread"))
		return CHROME_REGISTERS;
	return IS("bytes") ? CHROME_BYTES : KEY_OTHER;
}

static int on_key(void *parser, const unsigned char *text, size_t size)
{
	struct parser *p = parser;

	p->bytes_without_key = 0;
	if (p->depth == IN_EVENT)
		p->keys[IN_EVENT] = p->is_other_event ? KEY_OTHER : event_key(text, size);
	else if (p->depth == IN_ARGS && p->keys[IN_EVENT] == KEY_ARGS)
		p->keys[IN_ARGS] = argument_key(text, size);
	else if (p->depth == IN_SECTION)
		p->keys[IN_SECTION] = IS("rank") ? KEY_RANK : KEY_OTHER;
	else if (p->depth == IN_ROOT)
		p->keys[IN_ROOT] = root_key(text, size);
	return true;
}

/* The key of the value that has just been read. */
static int current_key(struct parser *p)
{
	if (p->depth <= IN_ARGS)
		return p->keys[p->depth];

	int key = p->keys[IN_ARGS];
	bool is_shape = p->depth == IN_ARGUMENT && (key == CHROME_GRID || key == CHROME_BLOCK);
	return is_shape && p->element < 3 ? key + (int)p->element++ : KEY_OTHER;
}

static void set_number(struct parser *p, int key, struct number value)
{
	int64_t whole;

	if (!number_in_units(value, 0, &whole))
		return;
	p->event.numbers[key] = (uint64_t)whole;
	p->event.has |= 1u << key;
}

static void take_number(struct parser *p, int key, const char *text, size_t size)
{
	struct trace *t = p->reader->trace;
	struct number value;

	if (!number_scan(text, size, &value))
		return;
	if (key < CHROME_NUMBERS)
		set_number(p, key, value);
	else if (key == KEY_START)
		p->event.start_ns = trace_ns(value, 3);
	else if (key == KEY_DURATION)
		p->event.duration_ns = trace_ns(value, 3);
	else if (key == KEY_ID && p->keys[IN_ROOT] == KEY_DEVICES)
		set_number(p, CHROME_DEVICE, value);
	else if (key == KEY_BASE_TIME)
		t->has_wall = number_in_units(value, 0, &t->wall_offset_ns);
	else if (key == KEY_RANK && p->keys[IN_ROOT] == KEY_DISTRIBUTED && !value.negative)
		trace_set_rank(t, (uint32_t)value.digits);
}

static int on_number(void *parser, const char *text, size_t size)
{
	int key = current_key(parser);

	if (key != KEY_OTHER)
		take_number(parser, key, text, size);
	return true;
}

static const char *keep_text(struct bytes *kept, const unsigned char *text, size_t size)
{
	char *copy = memcpy(bytes_room(kept, size + 1), text, size);

	copy[size] = '\0';
	return copy;
}

static int on_string(void *parser, const unsigned char *text, size_t size)
{
	struct parser *p = parser;
	int key = current_key(p);

	if (key == KEY_PHASE) {
		p->is_complete_event = IS("X");
		p->is_other_event = !p->is_complete_event;
	} else if (key == KEY_CATEGORY) {
		p->event.category = keep_text(&p->category, text, size);
	} else if (key == KEY_NAME) {
		p->event.name = keep_text(&p->name, text, size);
	} else if (key != KEY_OTHER) {
		/* Older traces have ids as "24572" and "stream 7". */
		for (; key <= CHROME_TID && size && !is_digit((char)*text) && *text != '-'; size--)
			text++;
		take_number(p, key, (const char *)text, size);
	}
	return true;
}

static void end_event(struct parser *p)
{
	if (p->keys[IN_ROOT] == KEY_EVENTS && p->is_complete_event)
		p->reader->take_event(p->reader->context, &p->event);
	else if (p->keys[IN_ROOT] == KEY_DEVICES && p->event.has >> CHROME_DEVICE & 1)
		trace_set_model(p->reader->trace, (uint32_t)p->event.numbers[CHROME_DEVICE],
				p->event.name);
}

static int end_trace(struct parser *p)
{
	/* What breaks PyTorch's JSON is the name of a Python frame, and not a launch. */
	if (p->broken.count)
		trace_warn_partial(p->reader->trace, NOTE_WARNING, p->broken.first_line,
				   "the JSON is broken in %" PRIu64
				   " place%s (%s), so an event may be missing at %s",
				   p->broken.count, p->broken.count == 1 ? "" : "s",
				   p->broken.first_cause, p->broken.count == 1 ? "it" : "each");
	free(p->broken.first_cause);
	memset(&p->broken, 0, sizeof(p->broken));
	p->has_events = false;
	p->failed = p->reader->end_trace(p->reader->context, p->err) < 0;
	return p->failed ? -1 : 0;
}

static int on_open(void *parser)
{
	struct parser *p = parser;

	if (!p->depth && p->has_events && end_trace(p) < 0)
		return false;
	if (++p->depth <= IN_ARGS)
		p->keys[p->depth] = KEY_OTHER;
	if (p->depth == IN_EVENT) {
		p->event = (struct chrome_event){ "", "", TRACE_NO_TIME, TRACE_NO_TIME, 0, { 0 } };
		p->is_complete_event = p->is_other_event = false;
	} else if (p->depth == IN_SECTION) {
		p->has_events |= p->keys[IN_ROOT] == KEY_EVENTS;
	} else if (p->depth == IN_ARGUMENT) {
		p->element = 0;
	}
	return true;
}

/* A trace may be only the array of events. */
static int on_open_array(void *parser)
{
	struct parser *p = parser;

	if (!p->depth) {
		if (!on_open(p))
			return false;
		p->keys[IN_ROOT] = KEY_EVENTS;
		p->keys[0] = KEY_EVENTS;
	}
	return on_open(p);
}

static int on_close(void *parser)
{
	struct parser *p = parser;

	if (p->depth == IN_EVENT)
		end_event(p);
	if (--p->depth == IN_ROOT && p->keys[0] == KEY_EVENTS) {
		p->keys[0] = KEY_OTHER;
		p->depth = 0;
	}
	return true;
}

/* `start` is JSON that takes the parser to where the input goes on. */
static void start_parser(struct parser *p, const char *start)
{
	static const yajl_callbacks callbacks = {
		.yajl_number = on_number,
		.yajl_string = on_string,
		.yajl_start_map = on_open,
		.yajl_map_key = on_key,
		.yajl_end_map = on_close,
		.yajl_start_array = on_open_array,
		.yajl_end_array = on_close,
	};

	p->yajl = yajl_alloc(&callbacks, NULL, p);
	yajl_config(p->yajl, yajl_dont_validate_strings, 1);
	yajl_config(p->yajl, yajl_allow_multiple_values, 1);
	p->has_events = false;
	p->depth = p->bytes_without_key = 0;
	p->keys[0] = KEY_OTHER;
	yajl_parse(p->yajl, (const unsigned char *)start, strlen(start));
}

static void stop_at_broken_json(struct parser *p)
{
	if (!p->broken.count++) {
		unsigned char *cause = yajl_get_error(p->yajl, 0, NULL, 0);

		p->broken.first_line = text_line_number(p->reader->trace->im->text);
		p->broken.first_cause = xstrndup((char *)cause, strcspn((char *)cause, ".\n"));
		yajl_free_error(p->yajl, cause);
	}
	/* PyTorch writes the times first, so an event with a broken argument is still of use. */
	if (p->depth >= IN_ARGS && p->event.duration_ns != TRACE_NO_TIME)
		end_event(p);
	yajl_free(p->yajl);
	p->yajl = NULL;
	p->after_separator = false;
}

/* Returns how many bytes come before the next object in an array, and starts the parser if that is
 * fewer than all. */
static size_t find_next_event(struct parser *p, const char *data, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (data[i] == '{' && p->after_separator) {
			start_parser(p, EVENTS_START);
			return i;
		}
		if (!is_blank(data[i]) && data[i] != '\n')
			p->after_separator = data[i] == ',' || data[i] == '[';
	}
	return size;
}

static int take_text(struct parser *p, const char *data, size_t size)
{
	struct import *im = p->reader->trace->im;

	if (!p->yajl) {
		text_take(im->text, find_next_event(p, data, size));
		return 0;
	}
	if (p->bytes_without_key > MAX_BYTES_WITHOUT_KEY)
		return import_fail(im, text_line_number(im->text), p->err,
				   "a JSON value is over the limit of %u MiB",
				   MAX_BYTES_WITHOUT_KEY >> 20);
	p->bytes_without_key += size;

	bool is_good = yajl_parse(p->yajl, (const unsigned char *)data, size) == yajl_status_ok;
	size_t used = is_good ? size : yajl_get_bytes_consumed(p->yajl);
	text_take(im->text, used < size ? used : size);
	if (!is_good && !p->failed)
		stop_at_broken_json(p);
	return p->failed ? -1 : 0;
}

int chrome_json_read(const struct chrome_reader *reader, struct error *err)
{
	struct parser p = { .reader = reader, .err = err };
	struct import *im = reader->trace->im;
	const char *data;
	ssize_t size;

	start_parser(&p, "");
	while ((size = text_peek(im->text, &data, err)) > 0 &&
	       take_text(&p, data, (size_t)size) == 0)
		;

	int rc = size ? -1 : 0;
	if (!rc && p.yajl && p.depth)
		trace_warn_cut_short(reader->trace, text_line_number(im->text));
	if (!rc && p.has_events)
		rc = end_trace(&p);
	if (p.yajl)
		yajl_free(p.yajl);
	free(p.category.data);
	free(p.name.data);
	free(p.broken.first_cause);
	return rc;
}
