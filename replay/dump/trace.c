/*
 * Trace Event JSON, as Perfetto reads it. A run is a process. Perfetto holds a counter's value
 * until the next, sorts events itself, and drops slices that overlap on one thread without nesting.
 */
#include <inttypes.h>
#include <math.h>

#include "common/log/open_ranges.h"
#include "common/output/escape.h"
#include "common/value/curve.h"
#include "replay/dump/view.h"

/* Thread ids lie above the process ids, as Perfetto takes an equal one for the main thread. */
#define FIRST_THREAD_ID 100000000

struct traced_stream {
	struct tracer *tracer;
	struct curve curve;
	uint32_t id;
	char *unit;
	bool has_drawn;
	struct segment last; /* for a state, all that it has lasted so far */
};

struct tracer {
	struct dump *dump;
	struct out *out;
	uint64_t events, async_slices;
	size_t first_thread;

	const struct log_run *run;
	ARRAY(struct traced_stream *) streams; /* NULL where not selected */
	struct names threads;
	char *phase;
	int64_t phase_ns;
	struct open_ranges ranges; /* a mark says that it cannot be a plain slice */
};

static void print_microseconds(struct out *o, const char *key, int64_t ns)
{
	struct number us = number_from_int(ns);

	us.exp = -3;
	out_text(o, key);
	out_number(o, us);
}

/* Leaves the object open. */
static void begin_event(struct tracer *t, char type, const char *name, int64_t time_ns)
{
	out_text(t->out, t->events++ ? ",\n" : "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n");
	out_text(t->out, "{\"ph\":\"");
	out_char(t->out, type);
	out_text(t->out, "\",\"name\":");
	out_json_text(t->out, name);
	out_text(t->out, ",\"pid\":");
	out_number(t->out, number_from_int(t->run->number));
	print_microseconds(t->out, ",\"ts\":", time_ns + t->dump->axis.offset_ns);
}

static void end_with_name(struct tracer *t, const char *name)
{
	out_text(t->out, ",\"args\":{\"name\":");
	out_json_text(t->out, name);
	out_text(t->out, "}}");
}

static size_t thread_id(struct tracer *t, const char *prefix, const char *name)
{
	char *full = xasprintf("%s%s%s", prefix, *prefix && *name ? " " : "", name);
	size_t known = t->threads.count, index = names_add(&t->threads, full);

	if (index == known) {
		begin_event(t, 'M', "thread_name", 0);
		out_printf(t->out, ",\"tid\":%zu", t->first_thread + index);
		end_with_name(t, full);
	}
	free(full);
	return t->first_thread + index;
}

static void print_slice(struct tracer *t, const char *category, size_t thread, const char *name,
			int64_t from_ns, int64_t to_ns)
{
	begin_event(t, 'X', name, from_ns);
	print_microseconds(t->out, ",\"dur\":", to_ns - from_ns);
	out_printf(t->out, ",\"cat\":\"%s\",\"tid\":%zu}", category, thread);
}

static void print_async_slice(struct tracer *t, const char *category, const char *name,
			      int64_t from_ns, int64_t to_ns)
{
	t->async_slices++;
	for (int is_end = 0; is_end < 2; is_end++) {
		begin_event(t, is_end ? 'e' : 'b', name, is_end ? to_ns : from_ns);
		out_printf(t->out, ",\"cat\":\"%s\",\"id2\":{\"local\":\"0x%" PRIx64 "\"}}",
			   category, t->async_slices);
	}
}

static void print_value(const struct traced_stream *s, int64_t time_ns, double value)
{
	struct out *o = s->tracer->out;
	const struct stream *stream = s->curve.meter.stream;

	if (!isfinite(value))
		return;
	begin_event(s->tracer, 'C', stream->name, time_ns);
	out_text(o, ",\"args\":{");
	out_json_text(o, *s->unit ? s->unit : "value");
	out_char(o, ':');
	out_double(o, value, stream->kind == KIND_LEVEL ? DIGITS_RAW : DIGITS_DERIVED);
	out_text(o, "}}");
}

/* A counter's track cannot be left open, so a slice says where its value is not to be believed. */
static void print_gap(const struct traced_stream *s, int64_t to_ns)
{
	char *name = xasprintf("no data: %s", s->curve.meter.stream->name);

	print_async_slice(s->tracer, "gap", name, s->last.to_ns, to_ns);
	free(name);
}

static void draw_values(void *traced_stream, const struct segment *segment)
{
	struct traced_stream *s = traced_stream;

	if (s->has_drawn && segment->from_ns > s->last.to_ns)
		print_gap(s, segment->from_ns);
	if (s->curve.meter.stream->kind == KIND_LEVEL)
		print_value(s, segment->to_ns, segment->last);
	else
		print_value(s, segment->from_ns, segment->first);
	s->has_drawn = true;
	s->last = *segment;
}

static void print_state(const struct traced_stream *s)
{
	struct tracer *t = s->tracer;

	if (s->last.to_ns > s->last.from_ns)
		print_slice(t, "state", thread_id(t, "", s->curve.meter.stream->name),
			    run_state_name(t->run, s->id, (size_t)s->last.first), s->last.from_ns,
			    s->last.to_ns);
}

static void draw_states(void *traced_stream, const struct segment *segment)
{
	struct traced_stream *s = traced_stream;

	if (segment->from_ns == s->last.to_ns && segment->first == s->last.first) {
		s->last.to_ns = segment->to_ns;
		return;
	}
	print_state(s);
	s->last = *segment;
}

static void add_stream(struct tracer *t, uint32_t id, const struct stream *stream)
{
	struct traced_stream *s = t->dump->selected.items[id] ? xcalloc(1, sizeof(*s)) : NULL;

	*ARRAY_ADD(t->streams) = s;
	if (!s)
		return;
	*s = (struct traced_stream){ .tracer = t, .id = id, .unit = curve_unit(stream) };
	curve_init(&s->curve, stream, 0, stream->kind == KIND_STATE ? draw_states : draw_values, s);
}

static void end_stream(struct traced_stream *s, int64_t end_ns)
{
	curve_end(&s->curve, end_ns);
	if (s->curve.meter.stream->kind == KIND_STATE)
		print_state(s);
	else if (s->has_drawn && end_ns - s->last.to_ns > s->curve.meter.max_gap_ns)
		print_gap(s, end_ns);
	if (curve_is_running_total(s->curve.meter.stream))
		print_value(s, end_ns, s->curve.running_total);
}

static void end_phase(struct tracer *t, int64_t time_ns)
{
	if (t->phase || time_ns)
		print_slice(t, "phase", thread_id(t, "", "phases"),
			    t->phase ? t->phase : PHASE_START, t->phase_ns, time_ns);
}

static void end_range(struct tracer *t, struct open_range *range, int64_t time_ns)
{
	bool nests = !range->mark;

	for (struct open_range *later = range + 1; later < t->ranges.items + t->ranges.count;
	     later++)
		nests &= strcmp(later->track, range->track) != 0;
	if (nests)
		print_slice(t, "range", thread_id(t, "ranges", range->track), range->name,
			    range->begin_ns, time_ns);
	else
		print_async_slice(t, "range", range->name, range->begin_ns, time_ns);
	open_ranges_remove(&t->ranges, range);
}

static void end_ranges(struct tracer *t, int64_t time_ns)
{
	while (t->ranges.count)
		end_range(t, &t->ranges.items[t->ranges.count - 1], time_ns);
}

static int take_label(struct tracer *t, const struct label *label, struct error *err)
{
	struct open_range *range;

	if (label->kind == LABEL_BEGIN) {
		/* Slices are printed as they end, but of two with one start the outer must be
		 * first. */
		for (size_t i = t->ranges.count;
		     i-- && t->ranges.items[i].begin_ns == label->time_ns;)
			t->ranges.items[i].mark |= !strcmp(t->ranges.items[i].track, label->track);
		return open_ranges_begin(&t->ranges, label, err) ? 0 : -1;
	}
	if (label->kind == LABEL_END) {
		if ((range = open_ranges_find(&t->ranges, label)))
			end_range(t, range, label->time_ns);
		return 0;
	}
	if (label->kind == LABEL_LOST)
		end_ranges(t, label->time_ns);
	end_phase(t, label->time_ns);
	free(t->phase);
	t->phase = xstrdup(label->name);
	t->phase_ns = label->time_ns;
	return 0;
}

static void print_note(struct tracer *t, const struct note *note)
{
	begin_event(t, 'i', *note->text ? note->text : note_kind_name(note->kind), note->time_ns);
	out_printf(t->out, ",\"cat\":\"note\",\"s\":\"p\",\"args\":{\"count\":%" PRIu64 "}}",
		   note->count);
}

static void name_process(struct tracer *t)
{
	const char *what = run_tag(t->run, "variant");

	what = what ? what : run_info(t->run, "command");
	char *name = xasprintf("run %d%s%s", t->run->number, what ? ": " : "", what ? what : "");
	begin_event(t, 'M', "process_name", 0);
	end_with_name(t, name);
	free(name);
}

static void forget_run(struct tracer *t)
{
	for (size_t i = 0; i < t->streams.count; i++) {
		struct traced_stream *s = t->streams.items[i];

		if (s) {
			curve_free(&s->curve);
			free(s->unit);
		}
		free(s);
	}
	t->streams.count = 0;
	t->first_thread += t->threads.count;
	names_clear(&t->threads);
	open_ranges_clear(&t->ranges);
	free(t->phase);
	t->phase = NULL;
	t->phase_ns = 0;
}

static void end_run(struct tracer *t, int64_t end_ns)
{
	for (size_t i = 0; i < t->streams.count; i++)
		if (t->streams.items[i])
			end_stream(t->streams.items[i], end_ns);
	if (t->phase)
		end_phase(t, end_ns);
	end_ranges(t, end_ns);
	name_process(t);
	forget_run(t);
}

int dump_trace(struct dump *d, struct error *err)
{
	struct tracer t = { .dump = d, .out = d->out, .first_thread = FIRST_THREAD_ID };
	struct log_event event;
	int got;

	while ((got = dump_next(d, &event, err)) > 0) {
		t.run = event.run;
		if (event.type == LOG_READING && event.reading.stream < t.streams.count)
			curve_read(&t.streams.items[event.reading.stream]->curve, &event.reading);
		else if (event.type == LOG_STREAM)
			add_stream(&t, event.stream.id, event.stream.definition);
		else if (event.type == LOG_NOTE)
			print_note(&t, &event.note);
		else if (event.type == LOG_RUN_END)
			end_run(&t, event.time_ns);
		else if (event.type == LOG_LABEL && (got = take_label(&t, &event.label, err)) < 0)
			break;
	}
	if (t.events)
		out_text(d->out, "\n]}\n");
	forget_run(&t);
	free(t.streams.items);
	return got;
}
