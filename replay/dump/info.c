/* --info: what each run is and holds, as text or as one JSON object. */
#include <inttypes.h>

#include "common/base/duration.h"
#include "common/log/notes.h"
#include "common/output/escape.h"
#include "common/output/table.h"
#include "replay/dump/view.h"

#define DATE_SIZE 64

struct stream_counts {
	uint64_t readings, missing;
	bool partial; /* multiplexed */
};

struct census {
	ARRAY(struct stream_counts) streams;
	uint64_t labels, samples;
	struct notes notes;
};

static void count_event(struct census *c, const struct log_event *event)
{
	if (event->type == LOG_READING && event->reading.stream < c->streams.count) {
		const struct reading *r = &event->reading;
		struct stream_counts *counts = &c->streams.items[r->stream];

		counts->readings += !r->missing;
		counts->missing += !!r->missing;
		counts->partial |=
			r->estimated ||
			(event->run->streams.items[r->stream]->form == FORM_MULTIPLEXED &&
			 number_difference(r->extra[0], r->extra[1]) > 0);
	} else if (event->type == LOG_STREAM) {
		*ARRAY_ADD(c->streams) = (struct stream_counts){ 0 };
	} else if (event->type == LOG_NOTE) {
		notes_add(&c->notes, &event->note);
	}
	c->labels += event->type == LOG_LABEL;
	c->samples += event->type == LOG_SAMPLE;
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

	out_printf(o, "  %s", prefixes[a->kind]);
	out_plain_text(o, a->key);
	out_text(o, a->kind == ATTRIBUTE_TAG ? "=" : ": ");
	if (a->kind == ATTRIBUTE_RESULT) {
		out_number(o, a->value);
		out_text(o, *a->text ? " " : "");
	}
	out_plain_text(o, a->text);
	out_char(o, '\n');
}

static void add_stream_row(struct table *t, const struct stream *s,
			   const struct stream_counts *counts)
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
	table_cell(t, STYLE_DOUBTFUL, "%s%s%s", counts->partial ? "multiplexed" : "",
		   counts->partial && *s->caveat ? "; " : "", s->caveat);
}

static void print_text(const struct dump *d, const struct census *c, const struct log_event *end)
{
	static const struct table_column columns[] = {
		{ "  stream", false }, { "kind", false },	{ "unit", false },
		{ "period", true },    { "updates", true },	{ "readings", true },
		{ "missing", true },   { "also named", false }, { "note", false },
	};
	struct table table = { .columns = columns, .column_count = COUNT_OF(columns) };
	const struct log_run *run = end->run;
	struct out *o = d->out;
	char text[NUMBER_TEXT_SIZE];

	out_printf(o, "%srun %d: %s", run->number > 1 ? "\n" : "", run->number,
		   duration_format(text, end->time_ns));
	if (run->wall_ns)
		out_printf(o, " from %s", format_date(text, run->wall_ns));
	out_printf(o, ", %" PRIu64 " labels, %" PRIu64 " samples%s\n", c->labels, c->samples,
		   run->damaged ? ", damaged" : "");
	for (enum attribute_kind kind = ATTRIBUTE_TAG; kind <= ATTRIBUTE_RESULT; kind++)
		for (size_t i = 0; i < run->attributes.count; i++)
			if (run->attributes.items[i].kind == kind)
				print_attribute(o, &run->attributes.items[i]);
	for (size_t i = 0; i < run->mappings.count; i++) {
		out_text(o, "  mapping: ");
		out_plain_text(o, run->mappings.items[i]->path);
		out_text(o, *run->mappings.items[i]->build_id ? ", build id " : "");
		out_plain_text(o, run->mappings.items[i]->build_id);
		out_char(o, '\n');
	}
	for (size_t i = 0; i < c->notes.count; i++) {
		char *note = note_describe(&c->notes.items[i]);

		out_text(o, "  note: ");
		out_styled(o, STYLE_DOUBTFUL, note);
		out_char(o, '\n');
		free(note);
	}
	for (size_t i = 0; i < c->streams.count; i++)
		if (d->selected.items[i])
			add_stream_row(&table, run->streams.items[i], &c->streams.items[i]);
	table_print(&table, o);
}

static void json_text(struct out *o, const char *before, const char *text)
{
	out_text(o, before);
	out_json_text(o, text);
}

static void json_number(struct out *o, const char *before, struct number n)
{
	out_text(o, before);
	out_number(o, n);
}

static void json_clock(struct out *o, const char *before, int64_t ns)
{
	if (ns)
		json_number(o, before, number_from_ns(ns));
	else
		out_printf(o, "%snull", before);
}

static void json_attributes(struct out *o, const char *key, const struct log_run *run,
			    enum attribute_kind kind)
{
	const char *comma = "";

	out_printf(o, ",\"%s\":{", key);
	for (size_t i = 0; i < run->attributes.count; i++) {
		const struct attribute *a = &run->attributes.items[i];

		if (a->kind != kind)
			continue;
		json_text(o, comma, a->key);
		comma = ",";
		if (kind == ATTRIBUTE_RESULT)
			json_number(o, ":{\"value\":", a->value);
		json_text(o, kind == ATTRIBUTE_RESULT ? ",\"unit\":" : ":", a->text);
		out_text(o, kind == ATTRIBUTE_RESULT ? "}" : "");
	}
	out_char(o, '}');
}

static void json_stream(struct out *o, const struct stream *s, const struct stream_counts *counts)
{
	json_text(o, "{\"name\":", s->name);
	json_text(o, ",\"alias\":", s->alias);
	json_text(o, ",\"kind\":", stream_kind_name(s->kind));
	json_text(o, ",\"unit\":", s->unit);
	json_number(o, ",\"scale\":", s->scale);
	json_number(o, ",\"wrap\":", s->wrap);
	json_number(o, ",\"period_s\":", number_from_ns(s->period_ns));
	json_number(o, ",\"update_s\":", number_from_ns(s->update_ns));
	json_text(o, ",\"caveat\":", s->caveat);
	out_printf(o, ",\"readings\":%" PRIu64 ",\"missing\":%" PRIu64 ",\"multiplexed\":%s}",
		   counts->readings, counts->missing, counts->partial ? "true" : "false");
}

static void print_json(const struct dump *d, const struct census *c, const struct log_event *end)
{
	const struct log_run *run = end->run;
	struct out *o = d->out;

	out_printf(o, "{\"run\":%d", run->number);
	json_number(o, ",\"duration_s\":", number_from_ns(end->time_ns));
	json_clock(o, ",\"wall_s\":", run->wall_ns);
	json_clock(o, ",\"monotonic_s\":", run->monotonic_ns);
	out_printf(o, ",\"damaged\":%s,\"labels\":%" PRIu64 ",\"samples\":%" PRIu64,
		   run->damaged ? "true" : "false", c->labels, c->samples);
	json_attributes(o, "tags", run, ATTRIBUTE_TAG);
	json_attributes(o, "info", run, ATTRIBUTE_INFO);
	json_attributes(o, "results", run, ATTRIBUTE_RESULT);
	out_text(o, ",\"streams\":[");
	for (size_t i = 0, shown = 0; i < c->streams.count; i++) {
		if (!d->selected.items[i])
			continue;
		out_text(o, shown++ ? "," : "");
		json_stream(o, run->streams.items[i], &c->streams.items[i]);
	}
	out_text(o, "],\"mappings\":[");
	for (size_t i = 0; i < run->mappings.count; i++) {
		json_text(o, i ? ",{\"path\":" : "{\"path\":", run->mappings.items[i]->path);
		json_text(o, ",\"build_id\":", run->mappings.items[i]->build_id);
		out_char(o, '}');
	}
	out_text(o, "],\"notes\":[");
	for (size_t i = 0; i < c->notes.count; i++) {
		const struct note *note = &c->notes.items[i];

		json_text(o, i ? ",{\"kind\":" : "{\"kind\":", note_kind_name(note->kind));
		json_number(o, ",\"time_s\":", number_from_ns(note->time_ns));
		json_number(o, ",\"count\":", number_from_uint(note->count));
		json_text(o, ",\"text\":", note->text);
		out_char(o, '}');
	}
	out_text(o, "]}\n");
}

static void census_clear(struct census *c)
{
	free(c->streams.items);
	notes_clear(&c->notes);
	*c = (struct census){ 0 };
}

int dump_info(struct dump *d, struct error *err)
{
	struct census census = { 0 };
	struct log_event event;
	int got;

	while ((got = dump_next(d, &event, err)) > 0) {
		count_event(&census, &event);
		if (event.type != LOG_RUN_END)
			continue;
		(d->format == DUMP_JSONL ? print_json : print_text)(d, &census, &event);
		census_clear(&census);
	}
	census_clear(&census);
	return got;
}
