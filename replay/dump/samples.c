#include "replay/dump/samples.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/duration.h"
#include "common/base/spool.h"
#include "common/base/strings.h"
#include "common/cli/event_choice.h"
#include "common/log/stack.h"

#define MAX_TAG_COLUMNS 4096
#define BATCH_BYTES 65536

static const struct {
	const char *name;
	bool is_number;
} fixed_columns[] = {
	{ "run", true },      { "variant", false }, { "time_s", true },
	{ "address", false }, { "weight", true },   { "function", false },
	{ "file", false },    { "line", true },	    { "module", false },
};

/* The header needs every tag, so the rows wait in a spool: their cells, then pairs for the tags. */
struct sample_list {
	struct names tags, events;
	struct spool rows;
	struct bytes row, batch;
	uint64_t count, unnamed;
};

static void add_number(struct bytes *row, struct number n, bool is_known)
{
	char text[NUMBER_TEXT_SIZE] = "";

	if (is_known)
		number_format(text, n);
	bytes_add_text(row, text);
}

static int push_batch(struct sample_list *l, struct error *err)
{
	size_t size = l->batch.size;

	l->batch.size = 0;
	return size ? spool_push(&l->rows, l->batch.data, size, err) : 0;
}

static int keep_sample(struct dump *d, struct sample_list *l, const struct log_event *event,
		       struct error *err)
{
	const struct sample *sample = &event->sample;
	const struct stack_frame none = { .function = "" };
	const struct stack_frame *frame = sample->frame_count ? sample->frames : &none;
	const struct mapping *mapping = frame_mapping(event->run, frame);
	char address[sizeof("0x") + 16] = "";

	if (frame->address)
		snprintf(address, sizeof(address), "0x%" PRIx64, frame->address);
	l->count++;
	l->unnamed += dump_lacks_name(event->run, sample);
	l->row.size = 0;
	add_number(&l->row, number_from_int(event->run->number), true);
	bytes_add_text(&l->row, run_tag(event->run, TAG_VARIANT));
	add_number(&l->row, number_from_ns(event->time_ns + d->axis.offset_ns), true);
	bytes_add_text(&l->row, address);
	add_number(&l->row, sample->weight, true);
	bytes_add_text(&l->row, frame->function);
	bytes_add_text(&l->row, frame->file);
	add_number(&l->row, number_from_uint(frame->line), frame->line);
	bytes_add_text(&l->row, mapping_name(mapping));
	bytes_add_text(&l->row, sample->event);
	names_add(&l->events, sample->event);
	for (size_t i = 0; i < sample->tag_count; i++) {
		bytes_add_uint(&l->row, names_add(&l->tags, sample->tags[i].key));
		bytes_add_text(&l->row, sample->tags[i].value);
	}
	if (l->tags.count > MAX_TAG_COLUMNS)
		return error_set(err, STATUS_FAILED, "%s: over the limit of %d different tags",
				 input_name(d->input), MAX_TAG_COLUMNS);
	bytes_add_sized(&l->batch, l->row.data, l->row.size);
	return l->batch.size < BATCH_BYTES ? 0 : push_batch(l, err);
}

static void print_row(const struct sample_list *l, struct cursor row, struct report *r,
		      const char **values)
{
	for (size_t i = 0; i < COUNT_OF(fixed_columns); i++)
		(fixed_columns[i].is_number ? report_numeral
					    : report_text)(r, unless_empty(cursor_text(&row)));

	const char *event = cursor_text(&row);
	memset(values, 0, l->tags.count * sizeof(*values));
	while (cursor_left(&row)) {
		size_t column = cursor_uint(&row);

		values[column] = cursor_text(&row);
	}
	for (size_t i = 0; i < l->tags.count; i++)
		report_text(r, values[i]);
	if (l->events.count > 1)
		report_text(r, unless_empty(event));
}

/* A tag such as `file` must not take the name of another column. */
static void add_column(struct names *columns, const char *name)
{
	char *unique = xstrdup(name);

	while (names_find(columns, unique) != NAMES_NONE) {
		char *longer = xasprintf("tag.%s", unique);

		free(unique);
		unique = longer;
	}
	names_add(columns, unique);
	free(unique);
}

static int print_rows(struct dump *d, struct sample_list *l, struct error *err)
{
	struct names columns = { 0 };
	int got;

	for (size_t i = 0; i < COUNT_OF(fixed_columns); i++)
		add_column(&columns, fixed_columns[i].name);
	for (size_t i = 0; i < l->tags.count; i++)
		add_column(&columns, l->tags.items[i].text);
	/* Weights of different events must not pass for one kind. */
	if (l->events.count > 1)
		add_column(&columns, "event");

	AUTO_FREE const char **titles = xcalloc(columns.count, sizeof(*titles));
	AUTO_FREE const char **values = xcalloc(columns.count, sizeof(*values));
	for (size_t i = 0; i < columns.count; i++)
		titles[i] = columns.items[i].text;

	struct report report = dump_report(d, titles, columns.count);
	report_begin(&report);
	while ((got = spool_pop(&l->rows, &l->batch, err)) > 0 && !d->out->failure)
		for (struct cursor c = cursor_over(l->batch.data, l->batch.size); cursor_left(&c);)
			print_row(l, cursor_sized(&c), &report, values);
	names_clear(&columns);
	return got < 0 ? -1 : 0;
}

int dump_samples(struct dump *d, struct error *err)
{
	struct sample_list l = { 0 };
	struct event_choice choice = { .wanted = d->event };
	struct log_event event;
	int rc;

	while ((rc = dump_next(d, &event, err)) > 0)
		if (event.type == LOG_SAMPLE &&
		    (!d->event || event_choice_offer(&choice, event.sample.event)) &&
		    (rc = keep_sample(d, &l, &event, err)) < 0)
			break;
	if (!rc && (rc = event_choice_check(&choice, err)) == 0)
		rc = push_batch(&l, err) < 0 ? -1 : print_rows(d, &l, err);
	if (!rc)
		dump_warn_of_samples(d, l.count, l.unnamed);
	event_choice_free(&choice);
	names_clear(&l.tags);
	names_clear(&l.events);
	spool_clear(&l.rows);
	free(l.row.data);
	free(l.batch.data);
	return rc;
}
