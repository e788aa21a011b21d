#include "replay/dump/info.h"

#include <inttypes.h>

#include "common/base/duration.h"
#include "common/log/notes.h"
#include "common/output/table.h"

#define DATE_SIZE 64

struct stream_counts {
	uint64_t readings, missing;
	bool partial; /* multiplexed */
};

struct run_counts {
	ARRAY(struct stream_counts) streams;
	uint64_t labels, samples, launches;
	struct notes notes;
};

static void count_readings(struct stream_counts *counts, const struct stream *s,
			   const struct readings *b)
{
	*(b->missing ? &counts->missing : &counts->readings) += b->count;
	counts->partial |= b->estimated;
	for (size_t i = 0; s->form == FORM_MULTIPLEXED && i < b->count; i++)
		counts->partial |= number_difference(numbers_at(&b->numbers[1], i),
						     numbers_at(&b->numbers[2], i)) > 0;
}

static void count_event(struct run_counts *c, const struct log_event *event)
{
	switch (event->type) {
	case LOG_READING:
		if (event->readings.stream < c->streams.count)
			count_readings(&c->streams.items[event->readings.stream],
				       event->run->streams.items[event->readings.stream],
				       &event->readings);
		break;
	case LOG_STREAM:
		*ARRAY_ADD(c->streams) = (struct stream_counts){ 0 };
		break;
	case LOG_NOTE:
		notes_add(&c->notes, &event->note);
		break;
	case LOG_LABEL:
		c->labels++;
		break;
	case LOG_SAMPLE:
		c->samples++;
		break;
	case LOG_LAUNCH:
		c->launches += event->launch.is_carried ? 0 : event->launch.count;
		break;
	case LOG_RUN_BEGIN:
	case LOG_ATTRIBUTE:
	case LOG_MAPPING:
	case LOG_LAUNCH_DEVICE:
	case LOG_CLOCKS:
	case LOG_PROGRESS:
	case LOG_RUN_END:
	case LOG_DAMAGE:
		break;
	}
}

static const char *format_date(char text[DATE_SIZE], int64_t wall_ns)
{
	time_t seconds = wall_ns / NS_PER_S;
	struct tm local;

	if (!localtime_r(&seconds, &local) || !strftime(text, DATE_SIZE, "%F %T %z", &local))
		*text = '\0';
	return text;
}

static void print_attribute(struct out *o, const struct attribute *a)
{
	static const char *const prefixes[] = { "tag ", "", "result " };
	char value[NUMBER_TEXT_SIZE] = "";

	if (a->kind == ATTRIBUTE_RESULT)
		number_format(value, a->value);
	out_paragraph(o, STYLE_PLAIN, "  %s%s%s%s%s%s", prefixes[a->kind], a->key,
		      a->kind == ATTRIBUTE_TAG ? "=" : ": ", value, *value && *a->text ? " " : "",
		      a->text);
}

static char *stream_note(const struct stream *s, const struct stream_counts *counts)
{
	return xasprintf("%s%s%s", counts->partial ? "multiplexed" : "",
			 counts->partial && *s->caveat ? "; " : "", s->caveat);
}

static void add_stream_row(struct table *t, const struct stream *s,
			   const struct stream_counts *counts, const char *note)
{
	char text[NUMBER_TEXT_SIZE];

	table_cell(t, STYLE_PLAIN, "  %s", s->name);
	table_cell(t, STYLE_PLAIN, "%s", stream_kind_name(s->kind));
	table_cell(t, STYLE_PLAIN, "%s", s->unit);
	table_cell(t, STYLE_PLAIN, "%s", s->period_ns ? duration_format(text, s->period_ns) : "");
	table_cell(t, STYLE_PLAIN, "%s", s->update_ns ? duration_format(text, s->update_ns) : "");
	table_cell(t, STYLE_PLAIN, "%" PRIu64, counts->readings);
	table_cell(t, STYLE_DOUBTFUL, "%.0" PRIu64, counts->missing);
	table_cell(t, STYLE_DIM, "%s", s->alias);
	table_cell(t, STYLE_DOUBTFUL, "%s", note);
}

/* A terminal has no room for the notes in a column, so there each follows the table, once. */
static void print_streams(const struct dump *d, const struct run_counts *c,
			  const struct log_run *run)
{
	static const struct table_column columns[] = {
		{ "  stream", false }, { "kind", false },	{ "unit", false },
		{ "period", true },    { "updates", true },	{ "readings", true },
		{ "missing", true },   { "also named", false }, { "note", false },
	};
	static const char *const optional[] = { "also named", "updates", "period", "kind", NULL };
	struct table table = { columns, COUNT_OF(columns), .optional = optional };
	struct names notes = { 0 };
	ARRAY(char *) noted = { 0 }; /* the streams' names, by note */

	for (size_t i = 0; i < c->streams.count; i++) {
		const struct stream *s = run->streams.items[i];

		if (!d->selected.items[i])
			continue;

		AUTO_FREE char *note = stream_note(s, &c->streams.items[i]);
		add_stream_row(&table, s, &c->streams.items[i], d->out->width ? "" : note);
		if (!d->out->width || !*note)
			continue;

		size_t index = names_add(&notes, note);
		if (index == noted.count)
			*ARRAY_ADD(noted) = xstrdup(s->name);
		else
			xappendf(&noted.items[index], ", %s", s->name);
	}
	table_print(&table, d->out);
	for (size_t i = 0; i < noted.count; i++)
		out_paragraph(d->out, STYLE_DOUBTFUL, "  %s: %s", noted.items[i],
			      notes.items[i].text);
	ARRAY_FREE_ALL(noted);
	names_clear(&notes);
}

static void print_heading(struct out *o, const struct run_counts *c, const struct log_event *end)
{
	const struct log_run *run = end->run;
	char text[NUMBER_TEXT_SIZE];
	AUTO_FREE char *line =
		xasprintf("run %d: %s", run->number, duration_format(text, end->time_ns));

	if (run->wall_ns)
		xappendf(&line, " from %s", format_date(text, run->wall_ns));
	xappendf(&line, ", %" PRIu64 " labels, %" PRIu64 " samples", c->labels, c->samples);
	if (run->launch_devices.count)
		xappendf(&line, ", %" PRIu64 " launches", c->launches);
	out_text(o, run->number > 1 ? "\n" : "");
	out_paragraph(o, STYLE_PLAIN, "%s%s", line, run->damaged ? ", damaged" : "");
}

static void print_text(const struct dump *d, const struct run_counts *c,
		       const struct log_event *end)
{
	const struct log_run *run = end->run;
	struct out *o = d->out;

	print_heading(o, c, end);
	for (enum attribute_kind kind = ATTRIBUTE_TAG; kind <= ATTRIBUTE_RESULT; kind++)
		for (size_t i = 0; i < run->attributes.count; i++)
			if (run->attributes.items[i].kind == kind)
				print_attribute(o, &run->attributes.items[i]);
	for (size_t i = 0; i < run->mappings.count; i++) {
		const struct mapping *m = run->mappings.items[i];

		out_paragraph(o, STYLE_PLAIN, "  mapping: %s%s%s", m->path,
			      *m->build_id ? ", build id " : "", m->build_id);
	}
	for (size_t i = 0; i < c->notes.count; i++) {
		AUTO_FREE char *note = note_describe(&c->notes.items[i]);

		out_paragraph(o, STYLE_DOUBTFUL, "  note: %s", note);
	}
	print_streams(d, c, run);
}

static void put_clock(struct json *j, const char *key, int64_t ns)
{
	if (ns)
		json_put_number(j, key, number_from_ns(ns));
	else
		json_put_text(j, key, NULL);
}

static void put_attributes(struct json *j, const char *key, const struct log_run *run,
			   enum attribute_kind kind)
{
	json_open(j, key, '{');
	for (size_t i = 0; i < run->attributes.count; i++) {
		const struct attribute *a = &run->attributes.items[i];

		if (a->kind == kind && kind == ATTRIBUTE_RESULT) {
			json_open(j, a->key, '{');
			json_put_number(j, "value", a->value);
			json_put_text(j, "unit", a->text);
			json_close(j, '}');
		} else if (a->kind == kind) {
			json_put_text(j, a->key, a->text);
		}
	}
	json_close(j, '}');
}

static void put_stream(struct json *j, const struct stream *s, const struct stream_counts *counts)
{
	json_open(j, NULL, '{');
	json_put_text(j, "name", s->name);
	json_put_text(j, "alias", s->alias);
	json_put_text(j, "kind", stream_kind_name(s->kind));
	json_put_text(j, "unit", s->unit);
	json_put_number(j, "scale", s->scale);
	json_put_number(j, "wrap", s->wrap);
	json_put_number(j, "period_s", number_from_ns(s->period_ns));
	json_put_number(j, "update_s", number_from_ns(s->update_ns));
	json_put_text(j, "caveat", s->caveat);
	json_put_count(j, "readings", counts->readings);
	json_put_count(j, "missing", counts->missing);
	json_put_bool(j, "multiplexed", counts->partial);
	json_close(j, '}');
}

static void print_json(const struct dump *d, const struct run_counts *c,
		       const struct log_event *end)
{
	const struct log_run *run = end->run;
	struct json *j = &(struct json){ .out = d->out };

	json_open(j, NULL, '{');
	json_put_number(j, "run", number_from_int(run->number));
	json_put_number(j, "duration_s", number_from_ns(end->time_ns));
	put_clock(j, "wall_s", run->wall_ns);
	put_clock(j, "monotonic_s", run->monotonic_ns);
	json_put_bool(j, "damaged", run->damaged);
	json_put_count(j, "labels", c->labels);
	json_put_count(j, "samples", c->samples);
	put_attributes(j, "tags", run, ATTRIBUTE_TAG);
	put_attributes(j, "info", run, ATTRIBUTE_INFO);
	put_attributes(j, "results", run, ATTRIBUTE_RESULT);
	json_open(j, "streams", '[');
	for (size_t i = 0; i < c->streams.count; i++)
		if (d->selected.items[i])
			put_stream(j, run->streams.items[i], &c->streams.items[i]);
	json_close(j, ']');
	json_open(j, "mappings", '[');
	for (size_t i = 0; i < run->mappings.count; i++) {
		json_open(j, NULL, '{');
		json_put_text(j, "path", run->mappings.items[i]->path);
		json_put_text(j, "build_id", run->mappings.items[i]->build_id);
		json_close(j, '}');
	}
	json_close(j, ']');
	json_open(j, "notes", '[');
	for (size_t i = 0; i < c->notes.count; i++) {
		json_open(j, NULL, '{');
		json_put_text(j, "kind", note_kind_name(c->notes.items[i].kind));
		json_put_number(j, "time_s", number_from_ns(c->notes.items[i].time_ns));
		json_put_count(j, "count", c->notes.items[i].count);
		json_put_text(j, "text", c->notes.items[i].text);
		json_close(j, '}');
	}
	json_close(j, ']');
	json_put_count(j, "launches", c->launches);
	json_close(j, '}');
	out_char(d->out, '\n');
}

static void run_counts_clear(struct run_counts *c)
{
	free(c->streams.items);
	notes_clear(&c->notes);
	*c = (struct run_counts){ 0 };
}

int dump_info(struct dump *d, struct error *err)
{
	struct run_counts counts = { 0 };
	struct log_event event;
	int got;

	input_read_in_bulk(d->input);
	while ((got = dump_next(d, &event, err)) > 0) {
		count_event(&counts, &event);
		if (event.type != LOG_RUN_END)
			continue;
		(d->format == FORMAT_JSONL ? print_json : print_text)(d, &counts, &event);
		run_counts_clear(&counts);
	}
	run_counts_clear(&counts);
	return got;
}
