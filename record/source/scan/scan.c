#include "record/source/scan/scan.h"

#include <inttypes.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/intern.h"
#include "common/value/period.h"
#include "record/mp/line.h"
#include "record/source/core/wall_clock.h"
#include "record/source/scan/output_tee.h"

#define MAX_STREAMS 1024
/* A stream's period is the median of its first intervals: this many, or what a second brings. */
#define PERIOD_INTERVALS 32
#define PERIOD_PATIENCE_NS NS_PER_S
#define MAX_HELD_READINGS 4096

/* A stream, whose first readings are held until they tell its period. */
struct scanned_stream {
	int stream;
	ARRAY(struct reading) held;
	size_t intervals;
	int64_t held_since_ns;
};

struct scan {
	struct source source;
	struct output_tee *tee;
	struct bytes lines;
	struct names names;
	ARRAY(struct scanned_stream) series;
	struct wall_clock wall_clock;
	uint64_t unreadable, out_of_run;
};

static int64_t median_interval_ns(const struct scanned_stream *series)
{
	struct period period = { 0 };

	for (size_t i = 0; i < series->held.count; i++)
		period_add(&period, series->held.items[i].time_ns);
	return period_ns(&period);
}

static void release_series(struct scan *s, size_t index)
{
	struct scanned_stream *series = &s->series.items[index];
	struct stream stream = mp_stream(s->names.items[index].text);

	if (!series->held.count)
		return;
	stream.period_ns = median_interval_ns(series);
	series->stream = source_add_stream(&s->source, &stream, OFFER_ALWAYS);
	for (size_t i = 0; i < series->held.count; i++)
		source_put(&s->source, series->stream, &series->held.items[i]);
	series->held.count = 0;
}

static void take_reading(struct scan *s, const char *name, struct reading reading, int64_t now_ns)
{
	if (s->names.count == MAX_STREAMS && names_find(&s->names, name) == NAMES_NONE) {
		source_warn(&s->source, "--scan: streams past the limit of %d are left out",
			    MAX_STREAMS);
		return;
	}

	size_t index = names_add(&s->names, name);
	if (index == s->series.count)
		*ARRAY_ADD(s->series) = (struct scanned_stream){ .stream = STREAM_UNWANTED,
								 .held_since_ns = now_ns };

	struct scanned_stream *series = &s->series.items[index];
	if (series->stream != STREAM_UNWANTED) {
		source_put(&s->source, series->stream, &reading);
		return;
	}
	series->intervals += series->held.count &&
			     series->held.items[series->held.count - 1].time_ns != reading.time_ns;
	*ARRAY_ADD(series->held) = reading;
	if (series->intervals == PERIOD_INTERVALS || series->held.count == MAX_HELD_READINGS)
		release_series(s, index);
}

static void take_record(struct scan *s, const struct mp_record *record, int64_t now_ns)
{
	int64_t time_ns;
	/* A phase that began before the run did is still in force. */
	bool is_in_run = wall_clock_place(&s->wall_clock, record->wall_ns, &time_ns) ||
			 (time_ns < 0 && record->kind == MP_LABEL);

	if (record->kind == MP_MALFORMED)
		s->unreadable++;
	else if (record->kind == MP_WARNING)
		source_warn(&s->source, "the command reports an error: %s", record->text);
	else if (!is_in_run || time_ns > now_ns + WALL_TOLERANCE_NS)
		s->out_of_run++;
	else if (record->kind == MP_LABEL)
		source_put_label(&s->source, &(struct label){ .time_ns = time_ns,
							      .kind = LABEL_PHASE,
							      .name = record->text });
	else
		take_reading(
			s, record->text,
			(struct reading){ .time_ns = max_ns(time_ns, 0), .value = record->value },
			now_ns);
}

static void take_lines(struct scan *s, int64_t now_ns)
{
	struct clock_pair now = wall_clock_read(s->source.run->zero_ns);

	if (wall_clock_follow(&s->wall_clock, &now) < 0)
		source_warn(&s->source, "--scan: the wall clock was set back, so a #MP: line whose "
					"stamp came round twice may lie too late");
	for (size_t start = 0; start < s->lines.size;) {
		char *line = (char *)s->lines.data + start;
		struct mp_record record;

		start += strlen(line) + 1;
		for (char *at = mp_find(line); at;) {
			record = (struct mp_record){ 0 };
			at = mp_parse(at, &record);
			take_record(s, &record, now_ns);
		}
	}
}

/* A line that the program has buffered may bear any time, so nothing is settled before the end. */
static int64_t scan_drain(struct source *src, int64_t now_ns)
{
	struct scan *s = (struct scan *)src;
	eventfd_t ignored;

	eventfd_read(src->wake_fd, &ignored);
	output_tee_take(s->tee, &s->lines);
	take_lines(s, source_now_ns(src));
	for (size_t i = 0; i < s->series.count; i++)
		if (s->series.items[i].intervals &&
		    now_ns - s->series.items[i].held_since_ns >= PERIOD_PATIENCE_NS)
			release_series(s, i);
	return 0;
}

void scan_finish(struct scan *s, int64_t end_ns, bool is_complete)
{
	if (!s->tee)
		return;
	s->unreadable += output_tee_finish(s->tee, is_complete, &s->lines);
	s->tee = NULL;
	take_lines(s, end_ns);
	for (size_t i = 0; i < s->series.count; i++)
		release_series(s, i);
	if (s->unreadable)
		source_warn(
			&s->source,
			"--scan: #MP: lines that were malformed or cut short, and so left out: %" PRIu64,
			s->unreadable);
	if (s->out_of_run)
		source_warn(&s->source,
			    "--scan: #MP: lines stamped outside the run, and so left out: %" PRIu64
			    "; T is wall-clock microseconds, and gpuimport reads saved output",
			    s->out_of_run);
}

void scan_abandon(struct scan *s)
{
	if (s->tee)
		output_tee_finish(s->tee, false, &s->lines);
	s->tee = NULL;
	for (size_t i = 0; i < s->series.count; i++)
		s->series.items[i].held.count = s->series.items[i].intervals = 0;
	s->unreadable = s->out_of_run = 0;
}

int scan_intercept(struct scan *s, int fds[3], struct error *err)
{
	s->tee = output_tee_start(fds, MP_MARK, s->source.wake_fd, err);
	return s->tee ? 0 : -1;
}

void scan_close_command_ends(struct scan *s)
{
	output_tee_close_command_ends(s->tee);
}

static void scan_begin(struct source *src)
{
	wall_clock_begin(&((struct scan *)src)->wall_clock, src->run->zero_wall_ns);
}

static void scan_close(struct source *src)
{
	struct scan *s = (struct scan *)src;

	for (size_t i = 0; i < s->series.count; i++)
		free(s->series.items[i].held.items);
	free(s->series.items);
	free(s->lines.data);
	free(s->wall_clock.stretches.items);
	names_clear(&s->names);
	close(src->wake_fd);
	free(s);
}

struct scan *scan_open(struct setup *setup, struct error *err)
{
	static const struct source_ops ops = {
		.name = "--scan", .begin = scan_begin, .drain = scan_drain, .close = scan_close
	};
	int wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);

	if (wake_fd < 0) {
		error_errno(err, "--scan: cannot make an eventfd");
		return NULL;
	}

	struct scan *s = xcalloc(1, sizeof(*s));
	setup_add_source(setup, &s->source, &ops);
	s->source.period_ns = 0;
	s->source.wake_fd = wake_fd;
	return s;
}
