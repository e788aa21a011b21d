#include "replay/dump/trace.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "common/base/clock.h"
#include "common/run/visits.h"
#include "common/value/curve.h"
#include "replay/dump/launches.h"
#include "replay/dump/queue_tracks.h"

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
	struct json json;
	uint64_t events, async_slices;
	size_t first_thread;

	const struct log_run *run;
	ARRAY(struct traced_stream *) streams; /* NULL where not selected */
	struct names threads;
	struct visits visits; /* a range that cannot be a plain slice has non-NULL data */
	struct queue_tracks queues;
	struct kernel_names kernels;
};

static void put_microseconds(struct json *j, const char *key, int64_t ns)
{
	struct number us = number_from_int(ns);

	us.exp = -3;
	json_put_number(j, key, us);
}

/* Leaves the object open. */
static struct json *begin_event(struct tracer *t, const char *type, const char *name,
				int64_t time_ns)
{
	struct json *j = &t->json;

	if (!t->events++) {
		json_open(j, NULL, '{');
		json_put_text(j, "displayTimeUnit", "ms");
		json_open(j, "traceEvents", '[');
	}
	json_open(json_line(j), NULL, '{');
	json_put_text(j, "ph", type);
	json_put_text(j, "name", name);
	json_put_number(j, "pid", number_from_int(t->run->number));
	put_microseconds(j, "ts", time_ns + t->dump->axis.offset_ns);
	return j;
}

/* Ends an event with an object that has one member. */
static void end_with_text(struct json *j, const char *object, const char *key, const char *text)
{
	json_open(j, object, '{');
	json_put_text(j, key, text);
	json_close(j, '}');
	json_close(j, '}');
}

static void end_with_argument(struct json *j, const char *key, const char *numeral)
{
	json_open(j, "args", '{');
	json_put_raw(j, key, numeral);
	json_close(j, '}');
	json_close(j, '}');
}

static size_t thread_id(struct tracer *t, const char *prefix, const char *name)
{
	AUTO_FREE char *full = xasprintf("%s%s%s", prefix, *prefix && *name ? " " : "", name);
	size_t known = t->threads.count, index = names_add(&t->threads, full);

	if (index == known) {
		json_put_count(begin_event(t, "M", "thread_name", 0), "tid",
			       t->first_thread + index);
		end_with_text(&t->json, "args", "name", full);
	}
	return t->first_thread + index;
}

/* Leaves the object open. */
static void begin_slice(struct tracer *t, const char *category, size_t thread, const char *name,
			int64_t from_ns, int64_t to_ns)
{
	put_microseconds(begin_event(t, "X", name, from_ns), "dur", to_ns - from_ns);
	json_put_text(&t->json, "cat", category);
	json_put_count(&t->json, "tid", thread);
}

static void print_slice(struct tracer *t, const char *category, size_t thread, const char *name,
			int64_t from_ns, int64_t to_ns)
{
	begin_slice(t, category, thread, name, from_ns, to_ns);
	json_close(&t->json, '}');
}

static void print_async_slice(struct tracer *t, const char *category, const char *name,
			      int64_t from_ns, int64_t to_ns)
{
	char id[sizeof("0x") + 16];

	snprintf(id, sizeof(id), "0x%" PRIx64, ++t->async_slices);
	for (int is_end = 0; is_end < 2; is_end++) {
		json_put_text(begin_event(t, is_end ? "e" : "b", name, is_end ? to_ns : from_ns),
			      "cat", category);
		end_with_text(&t->json, "id2", "local", id);
	}
}

static void print_value(const struct traced_stream *s, int64_t time_ns, double value)
{
	const struct stream *stream = s->curve.meter.stream;
	char numeral[NUMBER_TEXT_SIZE];

	if (double_format(numeral, value, stream->kind == KIND_LEVEL ? DIGITS_RAW : DIGITS_DERIVED))
		end_with_argument(begin_event(s->tracer, "C", stream->name, time_ns),
				  *s->unit ? s->unit : "value", numeral);
}

/* A counter's track cannot show a gap, so a slice marks where its value is not valid. */
static void print_gap(const struct traced_stream *s, int64_t to_ns)
{
	AUTO_FREE char *name = xasprintf("no data: %s", s->curve.meter.stream->name);

	print_async_slice(s->tracer, "gap", name, s->last.to_ns, to_ns);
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

/* Slices are printed as they end, but of two that start together the outer must come first. */
static void visit_began(void *tracer, struct visit *visit)
{
	struct visit *outer = visit->in[VISITS_OF_TRACK].older;

	if (outer && outer->label.time_ns == visit->label.time_ns)
		outer->data = tracer;
}

static void visit_ended(void *tracer, struct visit *visit, int64_t end_ns, bool is_cut)
{
	const struct label *l = &visit->label;
	struct tracer *t = tracer;

	(void)is_cut;
	if (label_starts_phase(l))
		print_slice(t, "phase", thread_id(t, "", "phases"), l->name, l->time_ns, end_ns);
	else if (!visit->data && !visit->in[VISITS_OF_TRACK].newer)
		print_slice(t, "range", thread_id(t, "ranges", l->track), l->name, l->time_ns,
			    end_ns);
	else
		print_async_slice(t, "range", l->name, l->time_ns, end_ns);
}

static void put_launch_arguments(struct tracer *t, const struct launch *l)
{
	struct json *j = &t->json;
	char shape[SHAPE_TEXT_SIZE];

	json_open(j, "args", '{');
	if (l->has_call)
		put_microseconds(j, "us after its call", l->start_ns - l->call_ns);
	if (*l->op)
		json_put_text(j, "op", l->op);
	if (shape_format(shape, l->grid))
		json_put_text(j, "grid", shape);
	if (shape_format(shape, l->block))
		json_put_text(j, "block", shape);
	if (l->registers)
		json_put_count(j, "registers", l->registers);
	if (l->bytes)
		json_put_count(j, "bytes", l->bytes);
	json_close(j, '}');
}

static void print_launch(struct tracer *t, const struct launch *l)
{
	/* Viewers drop what starts before 0, as a launch that was carried into a slice may. */
	int64_t from_ns = max_ns(l->start_ns, 0), to_ns = max_ns(launch_end_ns(l), 0);
	const char *name = kernel_names_of(&t->kernels, l);
	struct queue_track *track = queue_track_for(&t->queues, l);
	char categories[32] = "launch,";

	/* With "kernel" alone, gpuimport would take this for PyTorch's trace, and misread it. */
	stpcpy(strchr(categories, '\0'), launch_kind_name(l->kind));
	if (!track) {
		print_async_slice(t, categories, name, from_ns, to_ns);
		return;
	}
	if (!track->thread)
		track->thread = thread_id(t, "", track->name);
	begin_slice(t, categories, track->thread, name, from_ns, to_ns);
	put_launch_arguments(t, l);
	json_close(&t->json, '}');
}

static void print_note(struct tracer *t, const struct note *note)
{
	struct json *j = begin_event(t, "i", *note->text ? note->text : note_kind_name(note->kind),
				     note->time_ns);
	char count[NUMBER_TEXT_SIZE];

	number_format(count, number_from_uint(note->count));
	json_put_text(j, "cat", "note");
	json_put_text(j, "s", "p");
	end_with_argument(j, "count", count);
}

static void name_process(struct tracer *t)
{
	const char *what = run_tag(t->run, TAG_VARIANT);

	what = what ? what : run_info(t->run, INFO_COMMAND);
	AUTO_FREE char *name =
		xasprintf("run %d%s%s", t->run->number, what ? ": " : "", what ? what : "");
	end_with_text(begin_event(t, "M", "process_name", 0), "args", "name", name);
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
	queue_tracks_clear(&t->queues);
	kernel_names_clear(&t->kernels);
	visits_clear(&t->visits);
}

static void end_run(struct tracer *t, int64_t end_ns)
{
	for (size_t i = 0; i < t->streams.count; i++)
		if (t->streams.items[i])
			end_stream(t->streams.items[i], end_ns);
	visits_end_phase(&t->visits, end_ns);
	visits_end_ranges(&t->visits, end_ns);
	name_process(t);
	forget_run(t);
}

static int take_event(struct tracer *t, const struct log_event *event, struct error *err)
{
	t->run = event->run;
	switch (event->type) {
	case LOG_READING:
		if (event->readings.stream < t->streams.count)
			curve_read(&t->streams.items[event->readings.stream]->curve,
				   &event->readings);
		break;
	case LOG_STREAM:
		add_stream(t, event->stream.id, event->stream.definition);
		break;
	case LOG_LABEL:
		return visits_take(&t->visits, &event->label, err);
	case LOG_NOTE:
		print_note(t, &event->note);
		break;
	case LOG_LAUNCH:
		if (!event->launch.is_total)
			print_launch(t, &event->launch);
		break;
	case LOG_RUN_END:
		end_run(t, event->time_ns);
		break;
	case LOG_RUN_BEGIN:
	case LOG_ATTRIBUTE:
	case LOG_MAPPING:
	case LOG_LAUNCH_DEVICE:
	case LOG_CLOCKS:
	case LOG_SAMPLE:
	case LOG_PROGRESS:
	case LOG_DAMAGE:
		break;
	}
	return 0;
}

int dump_trace(struct dump *d, struct error *err)
{
	struct tracer t = { .dump = d, .json.out = d->out, .first_thread = FIRST_THREAD_ID };
	struct log_event event;
	int got;

	t.visits = (struct visits){ visit_began, visit_ended, &t, .max_open = VISITS_MAX_OPEN };
	while ((got = dump_next(d, &event, err)) > 0 && (got = take_event(&t, &event, err)) >= 0)
		continue;
	if (t.events)
		out_text(d->out, "\n]}\n");
	forget_run(&t);
	free(t.streams.items);
	return got;
}
