#include "analyze/summary/when.h"

#include <math.h>

#include "analyze/figures/losses.h"
#include "common/base/duration.h"
#include "common/cli/cli.h"
#include "common/cli/time_axis.h"
#include "common/output/report.h"
#include "common/output/table.h"
#include "common/value/curve.h"

#define MAX_TABLE_ROWS 20

static const char *const columns[] = { "run",	     "stream", "start_s", "end_s",
				       "duration_s", "start",  "end" };

struct held_span {
	uint32_t stream;
	int64_t from_ns, to_ns;
};

struct tested_stream {
	struct span_finder *finder;
	struct curve curve;
	bool is_open;
	struct held_span open;
	struct spool ended;
};

struct clock_step {
	int64_t time_ns, offset_ns;
};

struct span_finder {
	const struct tag_test *test;
	double limit;
	struct selection selection;
	const struct log_run *run;
	struct time_axis wall;
	ARRAY(struct clock_step) clock_steps;
	ARRAY(struct tested_stream *) streams; /* NULL where the test does not name one */
	struct notes notes;
	struct error failure;
	struct report report;
	bool has_begun, has_tested_total;
	/* For a table: the run's longest spans, and how many it has in all. */
	ARRAY(struct held_span) longest;
	size_t span_count;
};

static void end_span(struct tested_stream *s)
{
	if (s->is_open)
		spool_push(&s->ended, &s->open, sizeof(s->open), &s->finder->failure);
	s->is_open = false;
}

/* The test held over this time, which joins the span before if it touches that. */
static void hold(struct tested_stream *s, int64_t from_ns, int64_t to_ns)
{
	if (s->is_open && from_ns > s->open.to_ns)
		end_span(s);
	if (!s->is_open)
		s->open.from_ns = from_ns;
	s->open.to_ns = to_ns;
	s->is_open = true;
}

static bool passes(const struct span_finder *f, double value)
{
	return f->test->accepted & (value < f->limit   ? TEST_LESS
				    : value > f->limit ? TEST_GREATER
						       : TEST_EQUAL);
}

/* A GPU may be throttled for several reasons at once, as in power_cap+sw_thermal. */
static bool is_in_state(const struct tag_test *test, const char *state)
{
	struct tag_test equal = *test;
	AUTO_FREE char *parts = xstrdup(state);

	equal.accepted = TEST_EQUAL;
	for (char *rest = parts, *part; (part = strsep(&rest, "+"));)
		if (tag_test_passes(&equal, part))
			return true;
	return tag_test_passes(&equal, state);
}

static void test_state(void *tested_stream, const struct segment *g)
{
	struct tested_stream *s = tested_stream;
	const struct tag_test *test = s->finder->test;
	const char *state = run_state_name(s->finder->run, s->open.stream, (size_t)g->first);

	if (is_in_state(test, state) == (test->accepted == TEST_EQUAL))
		hold(s, g->from_ns, g->to_ns);
}

/* A level is a straight line between its readings, which may cross the limit. */
static void test_number(void *tested_stream, const struct segment *g)
{
	struct tested_stream *s = tested_stream;
	const struct span_finder *f = s->finder;
	bool first = passes(f, g->first), last = passes(f, g->last);

	if (first == last) {
		if (first)
			hold(s, g->from_ns, g->to_ns);
		return;
	}

	double share = (f->limit - g->first) / (g->last - g->first);
	int64_t crossing_ns =
		g->from_ns + llround(fmin(fmax(share, 0), 1) * (double)(g->to_ns - g->from_ns));
	hold(s, first ? g->from_ns : crossing_ns, first ? crossing_ns : g->to_ns);
}

static int add_stream(struct span_finder *f, const struct log_event *event, int64_t max_gap_ns,
		      struct error *err)
{
	const struct stream *stream = event->stream.definition;
	const struct tag_test *test = f->test;
	bool is_state = stream->kind == KIND_STATE;

	*ARRAY_ADD(f->streams) = NULL;
	if (selection_offer(&f->selection, stream->name, stream->alias) < 0)
		return 0;
	if (!is_state && !test->is_number)
		return error_set(err, STATUS_FAILED,
				 "--when '%s': %s holds numbers; give a number, with no unit",
				 test->text, stream->name);
	if (is_state && test->accepted != TEST_EQUAL &&
	    test->accepted != (TEST_LESS | TEST_GREATER))
		return error_set(err, STATUS_FAILED,
				 "--when '%s': %s is a state; test it with = or !=", test->text,
				 stream->name);
	if (curve_is_running_total(stream) && !f->has_tested_total) {
		cli_warn(
			"%s is a count, so its running total is tested; gpuresample gives its rate",
			stream->name);
		f->has_tested_total = true;
	}

	struct tested_stream *s = xcalloc(1, sizeof(*s));
	*s = (struct tested_stream){ .finder = f, .open.stream = event->stream.id };
	curve_init(&s->curve, stream, max_gap_ns, is_state ? test_state : test_number, s);
	f->streams.items[event->stream.id] = s;
	return 0;
}

static int64_t wall_ns_at(const struct span_finder *f, int64_t time_ns)
{
	size_t step = f->clock_steps.count;

	while (step && f->clock_steps.items[step - 1].time_ns > time_ns)
		step--;
	if (step)
		return time_ns + f->clock_steps.items[step - 1].offset_ns;
	return f->run->wall_ns ? time_ns + f->run->wall_ns : 0;
}

static void report_wall_time(struct report *r, int64_t wall_ns)
{
	char seconds[LOCAL_TIME_SIZE];
	AUTO_FREE char *text = xasprintf("%s.%03d", local_time_format(seconds, "%FT%T", wall_ns),
					 (int)(wall_ns % NS_PER_S / NS_PER_MS));

	report_text(r, wall_ns > 0 ? text : NULL);
}

static void report_span(struct span_finder *f, const struct held_span *span)
{
	struct report *r = &f->report;

	report_int(r, f->run->number);
	report_text(r, f->run->streams.items[span->stream]->name);
	report_number(r, number_from_ns(span->from_ns));
	report_number(r, number_from_ns(span->to_ns));
	report_number(r, number_from_ns(span->to_ns - span->from_ns));
	report_wall_time(r, wall_ns_at(f, span->from_ns));
	report_wall_time(r, wall_ns_at(f, span->to_ns));
}

static int64_t length_ns(const struct held_span *span)
{
	return span->to_ns - span->from_ns;
}

/* Keeps the list in order, longest first. */
static void keep_if_long(struct span_finder *f, const struct held_span *span)
{
	size_t at = f->longest.count;

	ARRAY_RESERVE(f->longest, MAX_TABLE_ROWS + 1);
	for (; at && length_ns(&f->longest.items[at - 1]) < length_ns(span); at--)
		f->longest.items[at] = f->longest.items[at - 1];
	f->longest.items[at] = *span;
	f->longest.count += f->longest.count < MAX_TABLE_ROWS;
	f->span_count++;
}

static void add_time_cell(struct table *t, const char *format, int64_t wall_ns)
{
	char text[LOCAL_TIME_SIZE];

	table_cell(t, STYLE_PLAIN, "%s",
		   wall_ns > 0 ? local_time_format(text, format, wall_ns + NS_PER_S / 2) : "");
}

static void print_table(struct span_finder *f)
{
	static const struct table_column titles[] = { { "stream", false },
						      { "from", true },
						      { "to", true },
						      { "lasted", true },
						      { "into the run", true } };
	struct table t = {
		titles, COUNT_OF(titles), (const char *const[]){ "into the run", NULL }, { 0 }
	};
	struct out *out = f->report.out;
	char text[NUMBER_TEXT_SIZE];

	out_text(out, f->run->number > 1 ? "\n" : "");
	out_paragraph(out, STYLE_BOLD, "Run %d: %s %s", f->run->number, f->test->text,
		      f->span_count ? "held in these spans, longest first" : "never held");
	for (size_t i = 0; i < f->longest.count; i++) {
		const struct held_span *span = &f->longest.items[i];

		table_cell(&t, STYLE_PLAIN, "%s", f->run->streams.items[span->stream]->name);
		add_time_cell(&t, "%F %T", wall_ns_at(f, span->from_ns));
		add_time_cell(&t, length_ns(span) < 86400 * NS_PER_S ? "%T" : "%F %T",
			      wall_ns_at(f, span->to_ns));
		table_cell(&t, STYLE_PLAIN, "%s", duration_format(text, length_ns(span)));
		table_cell(&t, STYLE_PLAIN, "%s", duration_format(text, span->from_ns));
	}
	table_print(&t, out);
	if (f->span_count > f->longest.count)
		out_paragraph(out, STYLE_DIM,
			      "%zu more spans are no longer than these: see --format csv.",
			      f->span_count - f->longest.count);
	f->span_count = f->longest.count = 0;
}

static void forget_run(struct span_finder *f)
{
	for (size_t i = 0; i < f->streams.count; i++) {
		struct tested_stream *s = f->streams.items[i];

		if (s) {
			curve_free(&s->curve);
			spool_clear(&s->ended);
		}
		free(s);
	}
	f->streams.count = f->clock_steps.count = 0;
}

static int end_run(struct span_finder *f, int64_t end_ns, struct error *err)
{
	struct bytes entry = { 0 };
	bool was_tested = false;

	for (size_t i = 0; i < f->streams.count; i++) {
		struct tested_stream *s = f->streams.items[i];

		if (!s)
			continue;
		was_tested = true;
		curve_end(&s->curve, end_ns);
		end_span(s);
		if (!f->has_begun && f->report.format != FORMAT_TABLE)
			report_begin(&f->report);
		f->has_begun = true;
		while (spool_pop(&s->ended, &entry, &f->failure) > 0)
			(f->report.format == FORMAT_TABLE ? keep_if_long : report_span)(
				f, (const struct held_span *)entry.data);
	}
	free(entry.data);
	if (was_tested && f->report.format == FORMAT_TABLE)
		print_table(f);
	forget_run(f);
	if (f->failure.status)
		*err = f->failure;
	return f->failure.status ? -1 : 0;
}

static int take_event(struct span_finder *f, const struct log_event *event, int64_t max_gap_ns,
		      struct error *err)
{
	struct tested_stream *s = event->type == LOG_READING && f->streams.items
					  ? f->streams.items[event->readings.stream]
					  : NULL;

	f->run = event->run;
	if (s) {
		curve_read(&s->curve, &event->readings);
	} else if (event->type == LOG_RUN_BEGIN) {
		f->wall = (struct time_axis){ AXIS_WALL, event->run->wall_ns };
	} else if (event->type == LOG_STREAM) {
		return add_stream(f, event, max_gap_ns, err);
	} else if (event->type == LOG_CLOCKS && time_axis_follow(&f->wall, &event->clocks)) {
		*ARRAY_ADD(f->clock_steps) =
			(struct clock_step){ event->time_ns, f->wall.offset_ns };
	} else if (event->type == LOG_NOTE) {
		notes_add(&f->notes, &event->note);
	} else if (event->type == LOG_RUN_END) {
		return end_run(f, event->time_ns, err);
	}
	return 0;
}

int list_spans(const struct tag_test *test, const struct summary_options *options,
	       struct input *input, struct out *out, struct error *err)
{
	struct span_finder f = {
		.test = test,
		.limit = number_to_double(test->number),
		.report = { .out = out,
			    .format = options->format,
			    .columns = columns,
			    .column_count = COUNT_OF(columns) },
	};
	struct log_event event;
	int rc = selection_add(&f.selection, test->key, err);

	input_read_in_bulk(input);
	input_add_launch_streams(input, true);
	while (rc >= 0 && (rc = input_next(input, &event, err)) > 0)
		rc = take_event(&f, &event, options->max_gap_ns, err);
	if (!rc)
		rc = selection_check(&f.selection, err);
	if (f.has_begun && options->format != FORMAT_TABLE)
		report_end(&f.report);
	warn_of_notes(&f.notes);
	notes_clear(&f.notes);
	forget_run(&f);
	free(f.streams.items);
	free(f.clock_steps.items);
	free(f.longest.items);
	selection_free(&f.selection);
	return rc;
}
