#include "common/log/writer.h"

#include "common/base/clock.h"
#include "common/base/io.h"
#include "common/log/block_encode.h"
#include "common/log/frame_encode.h"
#include "common/log/launch_encode.h"
#include "common/log/list.h"

/* The writer flushes by itself once this much waits. Longer columns compress better. */
#define FLUSH_READINGS 65536
#define FLUSH_READINGS_PER_STREAM 32
#define FLUSH_LIST_BYTES (256u << 10)

/* Labels go first, so that a log cut in mid-flush has no readings without their phase. */
enum { LABELS, NOTES, CLOCKS, SAMPLES, LIST_COUNT };
static const enum record_type list_types[LIST_COUNT] = { RECORD_LABELS, RECORD_NOTES, RECORD_CLOCKS,
							 RECORD_SAMPLES };

struct writer_stream {
	struct series series;
	struct names states;
	bool is_state, after_loss;
};

struct log_writer {
	struct frame_encoder encoder;
	int fd;
	const char *name;
	struct bytes body;
	struct list lists[LIST_COUNT];
	struct launch_encoder launches;
	ARRAY(struct writer_stream) streams;
	ARRAY(struct series *) waiting;
	struct writer_run {
		size_t readings_waiting, most_rows;
		uint32_t mappings;
		uint64_t late;
		int64_t origin_ns; /* the caller's time at time zero; see log_resume_run() */
		int64_t watermark_ns, sent_watermark_ns, last_ns, phase_ns;
		char *phase;
		bool has_phases;
	} run;
};

struct log_writer *log_writer_new(log_write_fn *write, void *context)
{
	struct log_writer *w = xcalloc(1, sizeof(*w));

	w->encoder.write = write;
	w->encoder.context = context;
	return w;
}

static int write_to_fd(void *writer, const void *data, size_t size, struct error *err)
{
	const struct log_writer *w = writer;

	return write_all(w->fd, data, size) < 0 ? error_errno(err, "cannot write %s", w->name) : 0;
}

struct log_writer *log_writer_to_fd(int fd, const char *name)
{
	struct log_writer *w = log_writer_new(write_to_fd, NULL);

	w->encoder.context = w;
	w->fd = fd;
	w->name = name;
	return w;
}

void log_writer_keep_plain(struct log_writer *w, size_t most_bytes)
{
	w->encoder.packer.most_plain_bytes = most_bytes;
}

void log_writer_prefer_speed(struct log_writer *w)
{
	w->encoder.packer.stores_noise = true;
}

static void forget_run(struct log_writer *w)
{
	for (size_t i = 0; i < w->streams.count; i++) {
		series_free(&w->streams.items[i].series);
		names_clear(&w->streams.items[i].states);
	}
	w->streams.count = 0;
	for (int i = 0; i < LIST_COUNT; i++)
		list_free(&w->lists[i]);
	memset(w->lists, 0, sizeof(w->lists));
	launch_encoder_clear(&w->launches);
	free(w->run.phase);
	memset(&w->run, 0, sizeof(w->run));
}

void log_writer_free(struct log_writer *w)
{
	if (!w)
		return;
	forget_run(w);
	frame_encoder_free(&w->encoder);
	free(w->body.data);
	free(w->streams.items);
	free(w->waiting.items);
	free(w);
}

static bool failed(const struct log_writer *w)
{
	return w->encoder.failure.status;
}

int log_writer_check(const struct log_writer *w, struct error *err)
{
	if (!failed(w))
		return 0;
	*err = w->encoder.failure;
	return -1;
}

/* Fails the writer if a limit is passed. Returns whether it may go on. */
static bool within(struct log_writer *w, uint64_t amount, uint64_t limit, const char *what)
{
	if (amount > limit && !failed(w))
		error_set(&w->encoder.failure, STATUS_FAILED, "over the log's limit of %llu %s",
			  (unsigned long long)limit, what);
	return !failed(w);
}

static bool text_fits(struct log_writer *w, const char *text)
{
	return within(w, text ? strlen(text) : 0, LOG_MAX_TEXT, "bytes in one text");
}

static struct bytes *new_body(struct log_writer *w)
{
	w->body.size = 0;
	return &w->body;
}

static void define(struct log_writer *w, enum record_type type)
{
	frame_encoder_add_definition(&w->encoder, type, &w->body);
}

void log_begin_run(struct log_writer *w, int64_t wall_ns, int64_t monotonic_ns)
{
	forget_run(w);
	frame_encoder_begin_run(&w->encoder);
	encode_clocks(new_body(w), &(struct clock_pair){ 0, wall_ns, monotonic_ns });
	define(w, RECORD_RUN);
}

void log_resume_run(struct log_writer *w, const struct clock_pair *start)
{
	encode_clocks(new_body(w), start);
	frame_encoder_resume_run(&w->encoder, &w->body);
	free(w->run.phase);
	w->run = (struct writer_run){ .mappings = w->run.mappings,
				      .has_phases = w->run.has_phases,
				      .origin_ns = start->time_ns };
}

void log_set_attribute(struct log_writer *w, const struct attribute *attribute)
{
	if (!text_fits(w, attribute->key) || !text_fits(w, attribute->text))
		return;
	encode_attribute(new_body(w), attribute);
	define(w, RECORD_ATTRIBUTE);
}

void log_expect_phases(struct log_writer *w)
{
	if (w->run.has_phases)
		return;
	w->run.has_phases = true;
	new_body(w);
	define(w, RECORD_HAS_PHASES);
}

uint32_t log_add_stream(struct log_writer *w, const struct stream *stream)
{
	uint32_t id = (uint32_t)w->streams.count;

	if (!within(w, id + 1, LOG_MAX_STREAMS, "streams in a run") || !text_fits(w, stream->name))
		return 0;
	*ARRAY_ADD(w->streams) = (struct writer_stream){
		.series = { .stream = id, .width = 1 + stream->form },
		.is_state = stream->kind == KIND_STATE,
	};
	encode_stream(new_body(w), stream);
	define(w, RECORD_STREAM);
	return id;
}

uint32_t log_add_mapping(struct log_writer *w, const struct mapping *mapping)
{
	encode_mapping(new_body(w), mapping);
	define(w, RECORD_MAPPING);
	return ++w->run.mappings;
}

static void emit_blocks(struct log_writer *w)
{
	w->waiting.count = 0;
	for (size_t i = 0; i < w->streams.count; i++) {
		struct series *s = &w->streams.items[i].series;

		series_sort(s);
		if (s->count) {
			*ARRAY_ADD(w->waiting) = s;
		} else if (s->capacity) {
			/* Free idle buffers, since a merge writes thousands of streams, each for a
			 * short while. */
			series_free(s);
			*s = (struct series){ .stream = s->stream, .width = s->width };
		}
	}
	blocks_encode(&w->encoder, &w->body, w->waiting.items, w->waiting.count);
	w->run.readings_waiting = w->run.most_rows = 0;
}

static void emit_time(struct log_writer *w, enum record_type type, int64_t time_ns)
{
	bytes_add_uint(new_body(w), (uint64_t)time_ns);
	frame_encoder_add_data(&w->encoder, type, &w->body, 0);
}

static void flush(struct log_writer *w, bool ends_run)
{
	bool repeat = ends_run || frame_encoder_repeat_is_due(&w->encoder);

	if (repeat)
		frame_encoder_repeat_definitions(&w->encoder);
	for (int i = 0; i < LIST_COUNT; i++) {
		size_t count = w->lists[i].items.count;

		if (!count)
			continue;
		list_encode(&w->lists[i], new_body(w));
		frame_encoder_add_data(&w->encoder, list_types[i], &w->body, count);
	}
	if (repeat && w->run.phase) {
		bytes_add_uint(new_body(w), (uint64_t)w->run.phase_ns);
		bytes_add_text(&w->body, w->run.phase);
		frame_encoder_add_data(&w->encoder, RECORD_LATEST_PHASE, &w->body, 0);
	}
	emit_blocks(w);
	launch_encoder_flush(&w->launches, &w->encoder);
	if (ends_run)
		emit_time(w, RECORD_END, w->run.last_ns);
	else if (w->run.watermark_ns > w->run.sent_watermark_ns)
		emit_time(w, RECORD_WATERMARK, w->run.watermark_ns);
	w->run.sent_watermark_ns = w->run.watermark_ns;
	frame_encoder_flush(&w->encoder, ends_run);
}

int log_flush(struct log_writer *w, struct error *err)
{
	flush(w, false);
	return log_writer_check(w, err);
}

/* The earliest stamp that the caller may still give. */
static int64_t open_ns(const struct log_writer *w)
{
	return w->run.origin_ns + w->run.watermark_ns;
}

/* The time to store for something stamped time_ns. */
static int64_t admit(struct log_writer *w, int64_t time_ns)
{
	time_ns -= w->run.origin_ns;
	if (time_ns < w->run.watermark_ns) {
		w->run.late++;
		return w->run.watermark_ns;
	}
	if (time_ns > w->run.last_ns &&
	    within(w, (uint64_t)time_ns, LOG_MAX_TIME_NS, "ns in a run"))
		w->run.last_ns = time_ns;
	return time_ns;
}

void log_set_watermark(struct log_writer *w, int64_t time_ns)
{
	if (time_ns > open_ns(w))
		w->run.watermark_ns = admit(w, time_ns);
}

int log_end_run(struct log_writer *w, int64_t end_ns, struct error *err)
{
	end_ns = max_ns(end_ns, w->run.origin_ns + w->run.last_ns);
	admit(w, end_ns);
	if (w->run.late)
		log_put_note(w, &(struct note){ end_ns, NOTE_WARNING, w->run.late,
						"entries came too late for their stamps, and were "
						"given the earliest time that was still open" });
	flush(w, true);
	return log_writer_check(w, err);
}

static struct number state_number(struct log_writer *w, struct writer_stream *s, const char *name)
{
	size_t known = s->states.count, index = names_add(&s->states, name ? name : "");

	if (index == known && within(w, index + 1, LOG_MAX_STATES, "states in a stream") &&
	    text_fits(w, name)) {
		bytes_add_uint(new_body(w), s->series.stream);
		bytes_add_text(&w->body, name);
		define(w, RECORD_STATE);
	}
	return number_from_uint(index);
}

/* Flushing just before a stream's next reading keeps the rows of a table whole. */
static bool must_flush_before(const struct log_writer *w, const struct writer_stream *s,
			      size_t count)
{
	size_t waiting = w->run.readings_waiting;
	bool enough = waiting >= FLUSH_READINGS &&
		      waiting >= w->streams.count * FLUSH_READINGS_PER_STREAM;

	return s->series.count + count > BLOCK_MAX_ROWS ||
	       (enough && s->series.count + count > w->run.most_rows);
}

static void count_readings(struct log_writer *w, const struct writer_stream *s, size_t count)
{
	w->run.readings_waiting += count;
	if (s->series.count > w->run.most_rows)
		w->run.most_rows = s->series.count;
}

void log_put_reading(struct log_writer *w, const struct reading *reading)
{
	if (failed(w))
		return;

	struct writer_stream *s = &w->streams.items[reading->stream];
	if (must_flush_before(w, s, 1))
		flush(w, false);

	int64_t time_ns = admit(w, reading->time_ns);
	if (time_ns != reading->time_ns || s->after_loss || s->is_state) {
		struct reading stored = *reading;

		stored.time_ns = time_ns;
		stored.after_loss |= s->after_loss;
		s->after_loss = false;
		if (s->is_state && !stored.missing)
			stored.value = state_number(w, s, stored.state);
		series_add(&s->series, &stored);
	} else {
		series_add(&s->series, reading);
	}
	count_readings(w, s, 1);
}

void log_put_readings(struct log_writer *w, const struct readings *b)
{
	if (failed(w))
		return;

	struct writer_stream *s = &w->streams.items[b->stream];
	if (must_flush_before(w, s, b->count))
		flush(w, false);

	/* A late stamp, or the name of a state, is changed on the way in. */
	if (b->times_ns[0] < w->run.watermark_ns || s->is_state) {
		for (size_t i = 0; i < b->count; i++) {
			struct reading r = readings_at(b, i);

			log_put_reading(w, &r);
		}
		return;
	}

	struct readings stored = *b;
	stored.after_loss |= s->after_loss;
	s->after_loss = false;
	admit(w, readings_last_ns(b));
	series_add_block(&s->series, &stored);
	count_readings(w, s, b->count);
}

void log_mark_loss(struct log_writer *w)
{
	for (size_t i = 0; i < w->streams.count; i++)
		w->streams.items[i].after_loss = true;
}

static void finish_item(struct log_writer *w, int list, const struct item_encoder *e)
{
	list_finish_item(&w->lists[list], e);
	if (w->lists[list].size >= FLUSH_LIST_BYTES)
		flush(w, false);
}

void log_put_label(struct log_writer *w, const struct label *label)
{
	if (!text_fits(w, label->name))
		return;

	int64_t time_ns = admit(w, label->time_ns);
	if (label_starts_phase(label)) {
		log_expect_phases(w);
		if (time_ns >= w->run.phase_ns) {
			free(w->run.phase);
			w->run.phase = xstrdup(label->name);
			w->run.phase_ns = time_ns;
		}
	}
	struct item_encoder e = list_start_item(&w->lists[LABELS], time_ns);
	encode_label(&e, label);
	finish_item(w, LABELS, &e);
}

void log_put_note(struct log_writer *w, const struct note *note)
{
	if (!text_fits(w, note->text))
		return;

	/* A note's time is only a hint, so moving it is not worth another note. */
	int64_t time_ns = admit(w, max_ns(note->time_ns, open_ns(w)));
	struct item_encoder e = list_start_item(&w->lists[NOTES], time_ns);
	encode_note(&e, note);
	finish_item(w, NOTES, &e);
}

void log_put_clocks(struct log_writer *w, const struct clock_pair *pair)
{
	/* Moved to another time, the pair would be wrong. */
	if (failed(w) || pair->time_ns < open_ns(w))
		return;

	struct item_encoder e = list_start_item(&w->lists[CLOCKS], admit(w, pair->time_ns));
	encode_clocks(e.out, pair);
	finish_item(w, CLOCKS, &e);
}

void log_put_sample(struct log_writer *w, const struct sample *sample)
{
	if (!within(w, sample->frame_count, LOG_MAX_STACK, "frames in a stack") ||
	    !within(w, sample->tag_count, LOG_MAX_SAMPLE_TAGS, "tags on a sample"))
		return;

	struct item_encoder e = list_start_item(&w->lists[SAMPLES], admit(w, sample->time_ns));
	encode_sample(&e, sample);
	finish_item(w, SAMPLES, &e);
}

void log_expect_launches(struct log_writer *w, const struct launch_device *device)
{
	launch_encoder_expect(&w->launches, &w->encoder, device);
}

void log_put_launch(struct log_writer *w, const struct launch *launch)
{
	int64_t first_ns = launch->is_total ? 0 : min_ns(launch_call_ns(launch), launch->start_ns);

	if (!within(w, (uint64_t)launch->duration_ns, LOG_MAX_TIME_NS, "ns in a launch") ||
	    !within(w, (uint64_t)max_ns(0, max_ns(launch->start_ns, launch_call_ns(launch))),
		    LOG_MAX_TIME_NS, "ns in a run"))
		return;
	first_ns = max_ns(first_ns, launch->is_total ? open_ns(w) : launch->time_ns);

	struct launch stored = *launch;
	stored.start_ns -= w->run.origin_ns;
	stored.call_ns -= w->run.origin_ns;
	launch_encoder_add(&w->launches, &w->encoder, &stored, admit(w, first_ns));
	if (w->launches.rows.count == LAUNCH_RECORD_MAX_ROWS)
		flush(w, false);
}
