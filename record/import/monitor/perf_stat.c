/* perf stat: with -I, an amount for each interval; without, a run for each set of totals. */
#include "common/base/clock.h"
#include "record/import/monitor/perf_count.h"
#include "record/import/row_writer.h"
#include "record/import/table/heading.h"
#include "record/import/table/time_column.h"

#define SEPARATORS ",;\t|: "
#define STARTED "# started on "
#define TOTALS "Performance counter stats for"
#define CRASHED                                                                           \
	"*: Segmentation fault|*: Aborted|*: Killed|*: Bus error|*: Illegal instruction|" \
	"*: Floating point exception"
#define ONLY_MEANS                                                                                 \
	"perf stat -r keeps only the means of its runs; for a verdict, repeat perf stat --append " \
	"-o FILE, or use gpubench"

/* A count without a time waits for the end of its set, which may say how long that took. */
struct total {
	uint32_t stream;
	struct parsed_cell count;
	bool estimated;
};

struct perf_import {
	struct import *im;
	struct row_writer *writer;
	struct perf_parser parser;
	struct names in_row; /* the streams that have had a count at this stamp */
	int64_t stamp_ns, stamp_before_ns, elapsed_ns;
	ARRAY(int64_t) thread_stamps_ns; /* by stream: a thread's latest stamp, or 0 */
	bool has_intervals, in_summary, holds_means;
	bool has_crashed, had_crash; /* the program of the next totals, and of any so far */
	ARRAY(struct total) totals;
};

static bool is_bare_clock(const struct perf_stat_count *c)
{
	return !*c->unit && key_matches("task-clock|cpu-clock|task-clock:*|cpu-clock:*", c->event);
}

static struct parsed_cell count_of(const struct perf_stat_count *c)
{
	struct parsed_cell count = c->count;

	/* An event that was never multiplexed out is "not counted" because its task did not run. */
	if (c->has_time && count.missing == MISSING_NOT_COUNTED && !c->estimated &&
	    !key_matches("*_time|*_time:*", c->event))
		return (struct parsed_cell){ .type = CELL_NUMBER };
	/* Old versions printed the clocks in ms, also with no unit, but with a fraction. */
	if (is_bare_clock(c) && c->has_fraction)
		count.value.exp += 6;
	return count;
}

static struct stream stream_of(const struct perf_stat_count *c)
{
	/* Recent versions print the clocks in ns, with no unit. */
	int64_t time_unit_ns = is_bare_clock(c) ? 1 : unit_ns(c->unit);
	struct stream s = {
		.alias = c->event, .unit = c->unit, .kind = KIND_AMOUNT, .flags = STREAM_UNBROKEN
	};

	if (time_unit_ns) {
		int exp = -9;

		for (; time_unit_ns % 10 == 0; time_unit_ns /= 10)
			exp++;
		s.unit = "s";
		s.scale = number_decimal(time_unit_ns, exp);
	} else if (!strncasecmp(c->unit, "Joules", strlen("Joules"))) {
		s.unit = "J";
		s.scale = number_decimal(1, 0);
	}
	/* Temperatures, fans and xe's frequencies are levels, not counts. */
	if (key_matches("C|'C|rpm|MHz", c->unit))
		s = (struct stream){ .alias = c->event, .unit = c->unit + (*c->unit == '\'') };
	return s;
}

static char *name_of(const struct perf_stat_count *c)
{
	bool is_cpu = key_matches("CPU[0-9]*", c->place);

	return xasprintf("%s%s%s%s%s%s", is_cpu ? "cpu" : "", c->place + (is_cpu ? 3 : 0),
			 *c->place ? "." : "", c->event, *c->cgroup ? "@" : "", c->cgroup);
}

/* An event that is in two groups is printed twice, and must not count double. */
static uint32_t find_stream(struct perf_import *p, const struct perf_stat_count *c)
{
	struct stream stream = stream_of(c);
	AUTO_FREE char *name = name_of(c);

	stream.name = import_add_unique(&p->in_row, name);
	return row_writer_stream(p->writer, &stream);
}

static void put(struct perf_import *p, const struct total *t)
{
	if (t->count.type == CELL_MISSING)
		row_writer_missing(p->writer, t->stream, t->count.missing);
	else if (t->estimated)
		row_writer_estimate(p->writer, t->stream, t->count.value);
	else
		row_writer_value(p->writer, t->stream, t->count.value);
}

/*
 * With -a, perf leaves out a thread's counts of 0. One reading covers all the intervals that it
 * skipped. These readings are a series of their own, since they are one interval behind.
 */
static int fill_thread(struct perf_import *p, uint32_t stream, int64_t until_ns, struct error *err)
{
	while (p->thread_stamps_ns.count <= stream)
		*ARRAY_ADD(p->thread_stamps_ns) = 0;
	if (row_writer_row(p->writer, 1, until_ns, 0, err) < 0)
		return -1;
	if (p->thread_stamps_ns.items[stream] < until_ns)
		row_writer_value(p->writer, stream, (struct number){ 0 });
	p->thread_stamps_ns.items[stream] = p->stamp_ns;
	return 0;
}

static int end_run(struct perf_import *p, struct error *err)
{
	int64_t length_ns = p->elapsed_ns ? p->elapsed_ns : p->im->options->interval_ns;

	for (uint32_t i = 0; i < p->thread_stamps_ns.count; i++)
		if (p->thread_stamps_ns.items[i] && fill_thread(p, i, p->stamp_ns, err) < 0)
			return -1;
	p->thread_stamps_ns.count = 0;
	p->stamp_ns = p->stamp_before_ns = 0;
	if (p->totals.count) {
		if (!length_ns && !p->im->runs)
			import_warn(p->im, 0,
				    "its counts have no time, so they give totals but no rates; "
				    "gpuimport --interval says how long they took");
		if (row_writer_row(p->writer, 0, length_ns, 0, err) < 0)
			return -1;
		row_writer_row_starts(p->writer, 0);
		if (p->holds_means)
			row_writer_set_info(p->writer, INFO_IMPORT_SUMMARY, ONLY_MEANS);
	}
	for (size_t i = 0; i < p->totals.count; i++)
		put(p, &p->totals.items[i]);
	p->totals.count = 0;
	p->elapsed_ns = 0;
	p->has_intervals = p->in_summary = false;
	names_clear(&p->in_row);
	return row_writer_end_run(p->writer, err);
}

static int take_total(struct perf_import *p, const struct perf_stat_count *c, struct error *err)
{
	AUTO_FREE char *name = name_of(c);
	bool starts_again = names_find(&p->in_row, name) == 0;

	if (starts_again && end_run(p, err) < 0)
		return -1;
	if (!strcmp(c->event, "duration_time") && c->count.type == CELL_NUMBER &&
	    !c->count.value.negative)
		stamp_from_number(c->count.value, 1, &p->elapsed_ns);

	uint32_t stream = find_stream(p, c);
	*ARRAY_ADD(p->totals) = (struct total){ stream, count_of(c), c->estimated };
	return stream < LOG_MAX_STREAMS ? 0 : row_writer_end_run(p->writer, err);
}

static int take_count(struct perf_import *p, const struct perf_stat_count *c, uint64_t line,
		      struct error *err)
{
	int64_t stamp_ns = 0;

	if (c->has_time ? !stamp_from_number(c->time_s, NS_PER_S, &stamp_ns) : p->has_intervals) {
		if (!p->in_summary)
			import_skip(p->im, line, "it has no time");
		return 0;
	}
	if (!c->has_time)
		return take_total(p, c, err);
	if (p->totals.count && end_run(p, err) < 0)
		return -1;
	if (p->has_intervals && stamp_ns < p->stamp_ns) {
		import_warn(p->im, line, "time goes backwards, so a new run starts");
		if (end_run(p, err) < 0)
			return -1;
		row_writer_forget_wall(p->writer);
	}
	if (stamp_ns != p->stamp_ns) {
		names_clear(&p->in_row);
		p->stamp_before_ns = p->stamp_ns;
	}
	p->stamp_ns = stamp_ns;
	p->has_intervals = true;

	uint32_t stream = find_stream(p, c);
	if ((c->is_thread && fill_thread(p, stream, p->stamp_before_ns, err) < 0) ||
	    row_writer_row(p->writer, 0, stamp_ns, line, err) < 0)
		return -1;
	row_writer_row_starts(p->writer, 0);
	put(p, &(struct total){ stream, count_of(c), c->estimated });
	return 0;
}

/* With -o, perf says when it started, to the second. */
static void take_start(struct perf_import *p, const char *line)
{
	const char *text = strstr(line, STARTED) + strlen(STARTED);
	AUTO_FREE char *when = xstrndup(text, strcspn(text, "\"" CSV_READER_SEPARATORS));
	struct calendar calendar = { 0 };
	int64_t wall_ns;
	struct date d;

	if (date_parse(when, &d) && d.has_day &&
	    calendar_stamp(&calendar, d, &wall_ns) == DATE_GOOD)
		row_writer_set_wall_offset(p->writer, wall_ns);
}

/* A quoted process id or CPU list follows other words, and "system wide" is no command either. */
static void take_command(struct perf_import *p, const char *line)
{
	const char *start = strstr(line, TOTALS " '"), *end = strrchr(line, '\'');

	if (!start || end < (start += strlen(TOTALS " '")))
		return;

	AUTO_FREE char *command = xstrndup(start, (size_t)(end - start));

	if (!key_matches("system wide|CPU(s) *", command))
		row_writer_set_info(p->writer, INFO_COMMAND, command);
}

/* Returns 1 for one of the lines that perf puts around its counts, 0 for any other, or -1. */
static int take_framing(struct perf_import *p, const char *line, struct error *err)
{
	const char *seconds = strstr(line, " seconds ");

	if (strstr(line, STARTED) || (strstr(line, TOTALS) && !p->has_intervals)) {
		if (end_run(p, err) < 0)
			return -1;
		if (strstr(line, STARTED))
			take_start(p, line);
		take_command(p, line);
		if (p->had_crash)
			row_writer_set_info(p->writer, INFO_EXIT_STATUS,
					    p->has_crashed ? "signal" : "0");
		p->has_crashed &= !strstr(line, TOTALS);
		return 1;
	}
	/* perf says so above the counts, which are then those of only part of the work. */
	if (strstr(line, ": ") && key_matches(CRASHED, line))
		return p->has_crashed = p->had_crash = true;
	if (strstr(line, " seconds time elapsed")) {
		line += strspn(line, " \t");

		AUTO_FREE char *word = xstrndup(line, strcspn(line, " \t"));
		struct parsed_cell cell = cell_read(word, strchr(word, ',') ? ',' : '.');
		if (cell.type == CELL_NUMBER && !cell.value.negative)
			stamp_from_number(cell.value, NS_PER_S, &p->elapsed_ns);
	}
	p->in_summary |= strstr(line, TOTALS) != NULL;
	return seconds || strstr(line, TOTALS);
}

/* Joins the next line to one that is unfinished. */
static int parse_record(struct perf_import *p, struct text_line *line, char separator,
			struct perf_stat_count *c, struct error *err)
{
	enum perf_line kind = perf_parse_line(&p->parser, line->text, separator, c);

	if (kind != PERF_UNFINISHED)
		return (int)kind;

	char *start = xstrdup(line->text), *whole;
	int got = text_next(p->im->text, line, err);
	whole = xasprintf("%s%s", start, got > 0 ? line->text : "");
	kind = perf_parse_line(&p->parser, whole, separator, c);
	free(start);
	free(whole);
	return got < 0 ? -1 : (int)kind;
}

/* Without its newline, a line is whole only if its event is followed by something, or is known. */
static bool may_be_cut(const struct perf_import *p, const struct perf_stat_count *c,
		       const struct text_line *line)
{
	size_t size = strlen(c->event);

	return !line->ended && line->size >= size &&
	       !strcmp(line->text + line->size - size, c->event) &&
	       !row_writer_knows(p->writer, c->event);
}

static int read_lines(struct perf_import *p, char separator, struct error *err)
{
	struct perf_stat_count c;
	struct text_line line;
	int got;

	while ((got = text_next(p->im->text, &line, err)) > 0) {
		int framing = take_framing(p, line.text, err);

		/* With -r, a count has its spread: in brackets, or as a field of its own. */
		p->holds_means |=
			!p->has_intervals &&
			(separator == ' ' ? strstr(line.text, "( +-")
					  : strstr(line.text, (char[]){ '%', separator, 0 }));

		int kind = framing ? PERF_REMARK : parse_record(p, &line, separator, &c, err);

		if (framing < 0 || kind < 0)
			return -1;
		if (kind == PERF_COUNT && may_be_cut(p, &c, &line))
			import_skip(p->im, line.number, "it is cut short");
		else if (kind != PERF_COUNT && kind != PERF_REMARK)
			import_skip(p->im, line.number,
				    line.ended ? "it is not a count" : "it is cut short");
		else if (kind == PERF_COUNT && take_count(p, &c, line.number, err) < 0)
			return -1;
	}
	return got;
}

static int read_objects(struct perf_import *p, struct error *err)
{
	struct perf_stat_count c;
	json_t *object;
	int rc;

	if (strstr(p->im->head.lines.items[0], STARTED))
		take_start(p, p->im->head.lines.items[0]);
	while ((rc = import_json_next_record(p->im, &object, err)) > 0) {
		enum perf_line kind = perf_parse_object(&p->parser, object, &c);
		uint64_t line = text_line_number(p->im->text);

		p->in_summary = p->has_intervals;
		p->holds_means |= json_object_get(object, "variance") != NULL;
		if (kind == PERF_OTHER)
			import_skip(p->im, line, "it is not a count");
		rc = kind == PERF_COUNT ? take_count(p, &c, line, err) : 0;
		json_decref(object);
		if (rc < 0)
			break;
	}
	return rc;
}

/* The separator of the first line that is surely perf's, or 0. */
static char find_separator(const struct head *head, bool must_be_certain)
{
	struct perf_parser parser = { 0 };
	struct perf_stat_count c;
	char found = 0;

	for (size_t i = 0; !found && i < head->lines.count; i++) {
		const char *line = head->lines.items[i];

		if (strstr(line, TOTALS) || key_matches("#*time*counts*events*", line))
			found = ' ';
		for (const char *s = SEPARATORS; *s && !found; s++) {
			enum perf_line kind = perf_parse_line(&parser, line, *s, &c);
			/* A time, a number and a word could be any program's log. */
			bool is_certain = c.is_certain && (*s != ' ' || c.estimated || *c.unit ||
							   strchr(line, '#'));

			if ((kind == PERF_COUNT || kind == PERF_UNFINISHED) &&
			    (is_certain || !must_be_certain))
				found = *s;
		}
	}
	perf_parser_free(&parser);
	return found;
}

static bool is_json(const struct head *head)
{
	return head_has_json_key(head, "counter-value");
}

static bool detect(const struct head *head)
{
	return is_json(head) || find_separator(head, true);
}

static int read_perf_stat(struct import *im, struct error *err)
{
	struct perf_import p = { .im = im, .writer = row_writer_new(im) };
	char separator = find_separator(&im->head, detect(&im->head));
	int rc = is_json(&im->head) ? read_objects(&p, err)
				    : read_lines(&p, separator ? separator : ' ', err);

	rc = row_writer_finish(p.writer, rc < 0 ? rc : end_run(&p, err), err);
	perf_parser_free(&p.parser);
	names_clear(&p.in_row);
	free(p.totals.items);
	free(p.thread_stamps_ns.items);
	return rc;
}

const struct import_format perf_stat_format = {
	.name = "perf-stat",
	.about = "perf stat, plain or with -x or -j",
	.detect = detect,
	.read = read_perf_stat,
};
