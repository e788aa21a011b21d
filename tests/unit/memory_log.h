/* A log in memory, and what a reader makes of it as lines of text. */
#pragma once

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/log/reader.h"
#include "common/log/writer.h"
#include "tests/unit/unit.h"

static inline int write_to_memory(void *log, const void *data, size_t size, struct error *err)
{
	(void)err;
	bytes_add(log, data, size);
	return 0;
}

struct memory_input {
	struct cursor rest;
	size_t most; /* bytes in one read */
};

static inline ssize_t read_from_memory(void *input, void *data, size_t size, struct error *err)
{
	struct memory_input *in = input;

	(void)err;
	size = (size_t)min_ns((int64_t)size,
			      min_ns((int64_t)in->most, (int64_t)cursor_left(&in->rest)));
	memcpy(data, in->rest.at, size);
	in->rest.at += size;
	return (ssize_t)size;
}

struct transcript {
	char *text; /* a line per event, less progress and damage */
	int damage;
	struct error err;
};

static inline const char *numeral(char *text, struct number n)
{
	number_format(text, n);
	return text;
}

static inline void transcribe_reading(FILE *f, const struct log_event *e)
{
	const struct reading reading = readings_at(&e->readings, 0), *r = &reading;
	const struct stream *s = e->run->streams.items[r->stream];
	char text[NUMBER_TEXT_SIZE];

	fprintf(f, "%" PRId64 " %s=%s", e->time_ns, s->name,
		r->missing  ? missing_name(r->missing)
		: *r->state ? r->state
			    : numeral(text, r->value));
	for (unsigned i = 0; i < s->form && !r->missing; i++)
		fprintf(f, ",%s", numeral(text, r->extra[i]));
	fprintf(f, "%s\n%s", r->estimated ? "~" : "", r->after_loss ? "after loss\n" : "");
}

static inline void transcribe_sample(FILE *f, const struct sample *s)
{
	char text[NUMBER_TEXT_SIZE];

	fprintf(f, "%" PRId64 " sample %s %s %u/%u", s->time_ns, numeral(text, s->weight), s->event,
		s->pid, s->tid);
	for (size_t i = 0; i < s->tag_count; i++)
		fprintf(f, " %s=%s", s->tags[i].key, s->tags[i].value);
	for (const struct stack_frame *p = s->frames; p && p < s->frames + s->frame_count; p++)
		fprintf(f, " [%u %" PRIx64 " %s %s:%u%s]", p->mapping, p->address, p->function,
			p->file, p->line, p->inlined ? " inlined" : "");
	fputc('\n', f);
}

static inline void transcribe_event(FILE *f, const struct log_event *e)
{
	char text[NUMBER_TEXT_SIZE];

	if (e->type == LOG_RUN_BEGIN)
		fprintf(f, "run %d %" PRId64 " %" PRId64 "\n", e->run->number, e->run->wall_ns,
			e->run->monotonic_ns);
	else if (e->type == LOG_ATTRIBUTE)
		fprintf(f, "attribute %d %s %s %s\n", e->attribute->kind, e->attribute->key,
			e->attribute->text, numeral(text, e->attribute->value));
	else if (e->type == LOG_MAPPING)
		fprintf(f, "mapping %s %s %" PRIx64 "\n", e->mapping->path, e->mapping->build_id,
			e->mapping->start);
	else if (e->type == LOG_READING)
		transcribe_reading(f, e);
	else if (e->type == LOG_LABEL)
		fprintf(f, "%" PRId64 " %s %s %s\n", e->time_ns, label_kind_name(e->label.kind),
			e->label.name, e->label.track);
	else if (e->type == LOG_NOTE)
		fprintf(f, "%" PRId64 " %s %" PRIu64 "\n", e->time_ns, note_kind_name(e->note.kind),
			e->note.count);
	else if (e->type == LOG_CLOCKS)
		fprintf(f, "%" PRId64 " clocks %" PRId64 " %" PRId64 "\n", e->time_ns,
			e->clocks.wall_ns, e->clocks.monotonic_ns);
	else if (e->type == LOG_SAMPLE)
		transcribe_sample(f, &e->sample);
	else if (e->type == LOG_RUN_END)
		fprintf(f, "end %" PRId64 "\n", e->time_ns);
}

/* Also checks that time never goes back. The caller frees the text. */
static inline struct transcript transcribe(const void *log, size_t size, size_t read_size)
{
	struct memory_input input = { cursor_over(log, size), read_size };
	struct log_reader *reader = log_reader_new("log", read_from_memory, &input, 0);
	struct transcript t = { 0 };
	size_t length;
	FILE *f = open_memstream(&t.text, &length);
	struct log_event e;

	for (int64_t now_ns = 0; log_next(reader, &e, &t.err) > 0;) {
		if (e.type >= LOG_READING && e.type <= LOG_RUN_END) {
			assert_true(e.time_ns >= now_ns);
			now_ns = e.type == LOG_RUN_END ? 0 : e.time_ns;
		}
		t.damage += e.type == LOG_DAMAGE;
		transcribe_event(f, &e);
	}
	fclose(f);
	log_reader_free(reader);
	return t;
}
