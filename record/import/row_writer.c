#include "record/import/row_writer.h"

#include <inttypes.h>

#include "common/base/clock.h"
#include "record/import/backlog.h"
#include "record/import/row_writer_streams.h"

#define HELD_ROWS 1024 /* enough to measure a column that is mostly empty */
#define ROWS_PER_WATERMARK 256
#define MAX_RESTART_WARNINGS 3
/* How long live rows are held back: to see two intervals, to see one, or to learn that the input is
 * really live. */
#define SHORT_HOLD_NS (200 * NS_PER_MS)
#define LONG_HOLD_NS NS_PER_S
#define LONGEST_HOLD_NS (3 * NS_PER_S)
/* A series that is this far behind, and ten of its periods, has stopped. */
#define STOPPED_SERIES_NS (2 * NS_PER_S)
#define STOPPED_LANE_PERIODS 10

struct row_series {
	struct period period;
	int64_t last_ns;
};

struct row_writer {
	struct import *im;
	enum row_order order;
	bool has_wall;
	int64_t wall_offset_ns;
	ARRAY(struct import_tag) infos;
	struct row_writer_streams streams;
	struct backlog backlog;
	ARRAY(struct row_series) series_set;
	struct error failure;
	uint64_t restarts;
	size_t series; /* of the row */
	int64_t stamp_ns;
	uint64_t line;
	struct {
		uint64_t count, line;
		uint32_t stream;
		struct number value;
	} impossible; /* how many readings were, and the first */
	struct {
		bool begun, flowing, has_phases;
		uint64_t rows, held_rows;
		int64_t origin_ns, newest_ns, watermark_ns;
		int64_t held_at_ns, held_stamp_ns; /* the clock and the stamp when holding began */
		char *phase;
		bool is_cut_back; /* so what is held from after newest_ns is dropped */
	} run;
};

static void write_reading(void *writer, const struct held_reading *held)
{
	struct row_writer *t = writer;
	const struct row_writer_stream *s = &t->streams.all.items[held->stream];
	struct reading r = { .time_ns = held->stamp_ns - t->run.origin_ns,
			     .stream = s->run.id,
			     .missing = held->missing,
			     .estimated = held->estimated,
			     .value = held->value };

	if (s->run.fate != FATE_DECLARED ||
	    (t->run.is_cut_back && held->stamp_ns > t->run.newest_ns))
		return;
	if (s->definition.kind == KIND_STATE && !r.missing)
		r.state = s->run.states.items[r.value.digits].text;
	log_put_reading(t->im->log, &r);
}

/* The time before which no series that is still going can add a row. */
static int64_t settled_ns(const struct row_writer *t)
{
	int64_t time_ns = t->run.newest_ns;

	for (size_t i = 0; i < t->series_set.count; i++) {
		const struct row_series *series = &t->series_set.items[i];
		int64_t behind_ns = t->run.newest_ns - series->last_ns;

		if (series->period.count && series->last_ns < time_ns &&
		    (behind_ns < STOPPED_SERIES_NS ||
		     behind_ns / STOPPED_LANE_PERIODS < period_ns(&series->period)))
			time_ns = series->last_ns;
	}
	return max_ns(time_ns, t->run.watermark_ns);
}

static void advance_watermark(struct row_writer *t)
{
	t->run.watermark_ns = settled_ns(t);
	log_set_watermark(t->im->log, t->run.watermark_ns - t->run.origin_ns);
}

static int begin_run(struct row_writer *t, struct error *err)
{
	if (row_writer_streams_check_counters(&t->streams, t->im, err) < 0)
		return -1;
	import_begin_run(t->im, t->has_wall ? t->run.origin_ns + t->wall_offset_ns : 0, 0);
	for (size_t i = 0; i < t->infos.count; i++)
		log_set_info(t->im->log, t->infos.items[i].key, "%s", t->infos.items[i].value);
	t->run.begun = true;
	t->run.watermark_ns = t->run.origin_ns;
	return 0;
}

/* Writes what is held. If more rows may follow, they go straight to the log. */
static int release(struct row_writer *t, bool is_last, struct error *err)
{
	if (!t->run.begun && begin_run(t, err) < 0)
		return -1;
	if (t->run.has_phases)
		log_expect_phases(t->im->log);
	for (size_t i = 0; i < t->streams.all.count; i++) {
		struct row_writer_stream *s = &t->streams.all.items[i];

		if (s->run.fate == FATE_HELD)
			row_writer_stream_declare(
				s, t->im, period_ns(&t->series_set.items[s->run.series].period));
	}
	t->run.flowing = true;
	t->run.held_rows = 0;
	t->run.watermark_ns = is_last ? t->run.newest_ns : settled_ns(t);
	return backlog_write(&t->backlog, t->im->log, t->run.origin_ns, t->run.watermark_ns,
			     write_reading, t, err);
}

static int on_pause(void *writer, struct error *err)
{
	struct row_writer *t = writer;

	if (!t->run.rows || t->order == ROWS_ANY_ORDER)
		return 0;
	if (!t->run.flowing) {
		size_t stamps = t->series_set.items[t->series].period.count;
		int64_t now_ns = clock_ns(CLOCK_MONOTONIC), held_ns = now_ns - t->run.held_at_ns;
		bool is_live = now_ns - t->im->read_ns >= SHORT_HOLD_NS ||
			       (t->run.newest_ns - t->run.held_stamp_ns) / 4 <= held_ns ||
			       held_ns >= LONGEST_HOLD_NS;

		if (stamps < 2)
			return 0;
		if (!is_live || held_ns < (stamps > 2 ? SHORT_HOLD_NS : LONG_HOLD_NS))
			return IMPORT_PAUSE_AGAIN;
		if (release(t, false, err) < 0)
			return -1;
	}
	advance_watermark(t);
	return 0;
}

struct row_writer *row_writer_new(struct import *im)
{
	struct row_writer *t = xcalloc(1, sizeof(*t));

	t->im = im;
	im->on_pause = on_pause;
	im->pause_context = t;
	return t;
}

static int check(const struct row_writer *t, struct error *err)
{
	if (!t->failure.status)
		return 0;
	*err = t->failure;
	return -1;
}

int row_writer_end_run(struct row_writer *t, struct error *err)
{
	int rc = check(t, err);

	if (!rc && t->run.rows && (release(t, true, err) < 0 || import_end_run(t->im, 0, err) < 0))
		rc = -1;
	row_writer_streams_forget_run(&t->streams);
	t->series_set.count = 0;
	free(t->run.phase);
	memset(&t->run, 0, sizeof(t->run));
	return rc;
}

static void warn_of_impossible(const struct row_writer *t)
{
	char value[NUMBER_TEXT_SIZE];

	number_format(value, t->impossible.value);
	import_warn(t->im, t->impossible.line,
		    "%s cannot be a reading of %s; %" PRIu64 " such value%s taken as missing",
		    value, t->streams.all.items[t->impossible.stream].definition.name,
		    t->impossible.count, t->impossible.count == 1 ? " was" : "s were");
}

int row_writer_finish(struct row_writer *t, int rc, struct error *err)
{
	if (!rc)
		rc = row_writer_end_run(t, err);
	else if (t->run.rows && !t->failure.status)
		release(t, true, &t->failure);
	if (t->restarts > MAX_RESTART_WARNINGS)
		import_warn(t->im, 0,
			    "time goes backwards %" PRIu64
			    " times, each starting a run; if that is one "
			    "recording, sort its rows by time",
			    t->restarts);
	if (t->impossible.count)
		warn_of_impossible(t);
	t->im->on_pause = NULL;
	for (size_t i = 0; i < t->infos.count; i++) {
		free(t->infos.items[i].key);
		free((char *)t->infos.items[i].value);
	}
	free(t->infos.items);
	free(t->series_set.items);
	free(t->run.phase);
	row_writer_streams_free(&t->streams);
	backlog_free(&t->backlog);
	free(t);
	return rc;
}

void row_writer_set_order(struct row_writer *t, enum row_order order)
{
	t->order = order;
}

void row_writer_set_wall_offset(struct row_writer *t, int64_t offset_ns)
{
	t->has_wall = true;
	t->wall_offset_ns = offset_ns;
}

void row_writer_forget_wall(struct row_writer *t)
{
	t->has_wall = false;
}

void row_writer_set_info(struct row_writer *t, const char *key, const char *value)
{
	for (size_t i = 0; i < t->infos.count; i++) {
		if (!strcmp(key, t->infos.items[i].key)) {
			free((char *)t->infos.items[i].value);
			t->infos.items[i].value = xstrdup(value);
			return;
		}
	}
	*ARRAY_ADD(t->infos) = (struct import_tag){ xstrdup(key), xstrdup(value) };
}

uint32_t row_writer_stream(struct row_writer *t, const struct stream *stream)
{
	uint32_t index = row_writer_streams_add(&t->streams, t->im, stream);

	if (index == LOG_MAX_STREAMS)
		import_fail(t->im, 0, &t->failure, "over the limit of %d streams", LOG_MAX_STREAMS);
	return index;
}

bool row_writer_knows(const struct row_writer *t, const char *name)
{
	return names_find(&t->streams.names, name) != NAMES_NONE ||
	       names_find(&t->streams.texts, name) != NAMES_NONE;
}

void row_writer_tag_if_constant(struct row_writer *t, uint32_t stream, const char *info_key)
{
	struct row_writer_stream *s = &t->streams.all.items[stream];

	s->may_be_tag = true;
	if (info_key && !s->info_key)
		s->info_key = xstrdup(info_key);
}

static bool goes_back(const struct row_writer *t, size_t series, int64_t stamp_ns)
{
	if (t->run.begun && stamp_ns < t->run.watermark_ns)
		return true;
	return t->order != ROWS_ANY_ORDER && series < t->series_set.count &&
	       t->series_set.items[series].period.count &&
	       stamp_ns < t->series_set.items[series].last_ns;
}

static void start_holding(struct row_writer *t)
{
	t->run.flowing = false;
	t->run.held_at_ns = clock_ns(CLOCK_MONOTONIC);
	t->run.held_stamp_ns = t->stamp_ns;
}

int row_writer_row(struct row_writer *t, size_t series, int64_t stamp_ns, uint64_t line,
		   struct error *err)
{
	if (goes_back(t, series, stamp_ns)) {
		if (t->restarts++ < MAX_RESTART_WARNINGS)
			import_warn(t->im, line, "time goes backwards, so a new run starts");
		if (row_writer_end_run(t, err) < 0)
			return -1;
	}
	if (!t->run.flowing && t->run.held_rows++ >= HELD_ROWS && t->order == ROWS_IN_ORDER &&
	    period_is_full(&t->series_set.items[t->series].period) && release(t, false, err) < 0)
		return -1;
	t->series = series;
	t->line = line;
	t->stamp_ns = stamp_ns;
	if (!t->run.rows++) {
		t->run.origin_ns = t->run.newest_ns = stamp_ns;
		start_holding(t);
	}
	while (t->series_set.count <= series)
		*ARRAY_ADD(t->series_set) = (struct row_series){ 0 };
	period_add(&t->series_set.items[series].period, stamp_ns);
	t->series_set.items[series].last_ns = stamp_ns;
	t->run.origin_ns = min_ns(t->run.origin_ns, stamp_ns);
	t->run.newest_ns = max_ns(t->run.newest_ns, stamp_ns);
	if (t->run.flowing && !(t->run.rows % ROWS_PER_WATERMARK))
		advance_watermark(t);
	return check(t, err);
}

void row_writer_row_starts(struct row_writer *t, int64_t start_ns)
{
	if (t->run.rows == 1)
		t->run.origin_ns = min_ns(t->run.origin_ns, start_ns);
}

bool row_writer_cut_back(struct row_writer *t, int64_t last_ns)
{
	if (t->run.begun || last_ns < t->run.origin_ns || last_ns >= t->run.newest_ns)
		return false;
	t->run.newest_ns = last_ns;
	return t->run.is_cut_back = true;
}

static void put(struct row_writer *t, struct held_reading r)
{
	struct row_writer_stream *s = &t->streams.all.items[r.stream];
	enum stream_kind kind = s->definition.kind;

	r.stamp_ns = t->stamp_ns;
	if (s->run.fate == FATE_UNSEEN) {
		s->run.fate = FATE_HELD;
		s->run.series = t->series;
		if (t->run.flowing)
			start_holding(t);
	}
	/* A figure over an interval starts at the stamp before it, even if that has no value. */
	if (s->run.fate == FATE_HELD &&
	    (!r.missing || kind == KIND_WINDOW_MEAN || kind == KIND_AMOUNT))
		period_add(&s->run.period, r.stamp_ns);
	if (t->run.flowing)
		write_reading(t, &r);
	else
		backlog_add_reading(&t->backlog, &r, &t->failure);
}

static bool is_possible(const struct row_writer_stream *s, struct number value)
{
	return !s->bounds.apply || bounds_allow(&s->bounds, number_to_double(value));
}

static void put_impossible(struct row_writer *t, uint32_t stream, struct number value)
{
	if (!t->impossible.count++) {
		t->impossible.line = t->line;
		t->impossible.stream = stream;
		t->impossible.value = value;
	}
	row_writer_missing(t, stream, MISSING_FAILED);
}

void row_writer_value(struct row_writer *t, uint32_t stream, struct number value)
{
	const struct row_writer_stream *s = &t->streams.all.items[stream];

	if (s->definition.kind == KIND_STATE) {
		char text[NUMBER_TEXT_SIZE];

		number_format(text, value);
		row_writer_state(t, stream, text);
	} else if (!is_possible(s, value)) {
		put_impossible(t, stream, value);
	} else if (t->run.flowing && s->run.fate == FATE_DECLARED) {
		log_put_value(t->im->log, s->run.id, t->stamp_ns - t->run.origin_ns, value);
	} else {
		put(t, (struct held_reading){ .stream = stream, .value = value });
	}
}

/* Can the block go to the log as it is? */
static bool is_ready(const struct row_writer *t, const struct row_block *b)
{
	const struct row_writer_stream *s = &t->streams.all.items[b->first_stream];
	bool ready = t->run.flowing && !goes_back(t, 0, b->stamps_ns[0]);

	for (size_t i = 0; ready && i < b->streams; i++)
		ready = s[i].run.fate == FATE_DECLARED &&
			bounds_allow_all(&s[i].bounds, &b->values[i], b->count);
	return ready;
}

int row_writer_block(struct row_writer *t, const struct row_block *b, struct error *err)
{
	int64_t times_ns[READINGS_MAX_COUNT];
	bool ready = is_ready(t, b);

	for (size_t row = 0; row < b->count && !ready; row++) {
		if (row_writer_row(t, 0, b->stamps_ns[row], b->first_line + row, err) < 0)
			return -1;
		for (uint32_t i = 0; i < b->streams; i++)
			row_writer_value(t, b->first_stream + i, numbers_at(&b->values[i], row));
	}
	if (!ready)
		return 0;

	advance_watermark(t);
	for (size_t row = 0; row < b->count; row++)
		times_ns[row] = b->stamps_ns[row] - t->run.origin_ns;
	for (uint32_t i = 0; i < b->streams; i++)
		log_put_readings(t->im->log,
				 &(struct readings){
					 .stream = t->streams.all.items[b->first_stream + i].run.id,
					 .count = b->count,
					 .times_ns = times_ns,
					 .numbers[0] = b->values[i] });
	t->run.rows += b->count;
	t->stamp_ns = t->series_set.items[0].last_ns = b->stamps_ns[b->count - 1];
	t->run.newest_ns = max_ns(t->run.newest_ns, t->stamp_ns);
	return check(t, err);
}

void row_writer_estimate(struct row_writer *t, uint32_t stream, struct number value)
{
	if (is_possible(&t->streams.all.items[stream], value))
		put(t,
		    (struct held_reading){ .stream = stream, .value = value, .estimated = true });
	else
		put_impossible(t, stream, value);
}

void row_writer_missing(struct row_writer *t, uint32_t stream, enum missing reason)
{
	put(t, (struct held_reading){ .stream = stream, .missing = (uint8_t)reason });
}

void row_writer_state(struct row_writer *t, uint32_t stream, const char *state)
{
	struct row_writer_stream *s = &t->streams.all.items[stream];

	if (s->definition.kind != KIND_STATE) {
		row_writer_missing(t, stream, MISSING_UNKNOWN);
		return;
	}
	if (s->run.fate == FATE_LEFT_OUT)
		return;

	size_t known = s->run.states.count, index = names_add(&s->run.states, state);
	if (index == LOG_MAX_STATES) {
		import_warn(t->im, 0,
			    "'%s' is left out, as it is over the limit of %d different texts",
			    s->definition.name, LOG_MAX_STATES);
		s->run.fate = FATE_LEFT_OUT;
		return;
	}
	if (s->run.fate == FATE_TAG && index == known)
		s->run.fate = FATE_UNSEEN;
	put(t, (struct held_reading){ .stream = stream, .value = number_from_uint(index) });
}

void row_writer_label(struct row_writer *t, const char *name)
{
	if (t->run.flowing)
		log_put_label(t->im->log,
			      &(struct label){ .time_ns = t->stamp_ns - t->run.origin_ns,
					       .kind = LABEL_PHASE,
					       .name = name });
	else
		backlog_add_text(&t->backlog, t->stamp_ns, true, name, &t->failure);
}

void row_writer_phase(struct row_writer *t, const char *name)
{
	/* Rows that are sorted by device go through the phases once for each. */
	if (!*name || t->stamp_ns < t->run.newest_ns ||
	    (t->run.phase && !strcmp(name, t->run.phase)))
		return;
	if (t->run.phase || strcmp(name, PHASE_START) != 0)
		row_writer_label(t, name);
	t->run.has_phases = true;
	free(t->run.phase);
	t->run.phase = xstrdup(name);
}

void row_writer_warning(struct row_writer *t, const char *text)
{
	backlog_add_text(&t->backlog, t->stamp_ns, false, text, &t->failure);
}
