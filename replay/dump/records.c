#include "replay/dump/records.h"

/* JSON Lines has these after `value`, where they apply. */
static void print_extras(struct json *j, const struct stream *s, const struct reading *r)
{
	char numeral[NUMBER_TEXT_SIZE];

	if (r->missing) {
		json_put_text(j, "missing", missing_name(r->missing));
	} else if (s->form == FORM_CLOCKED) {
		number_format_product(numeral, r->extra[0], s->scale);
		json_put_raw(j, "clock", numeral);
	} else if (s->form == FORM_MULTIPLEXED) {
		json_put_number(j, "enabled_ns", r->extra[0]);
		json_put_number(j, "running_ns", r->extra[1]);
	}
	if (r->estimated)
		json_put_bool(j, "estimated", true);
	if (r->after_loss)
		json_put_bool(j, "after_loss", true);
}

static void print_reading(const struct dump *d, struct report *report,
			  const struct log_event *event)
{
	const struct reading reading = readings_at(&event->readings, 0), *r = &reading;
	const struct stream *s = event->run->streams.items[r->stream];
	char numeral[NUMBER_TEXT_SIZE] = "";

	report_text(report, s->name);
	report_text(report, s->unit);
	report_hold_row(report);
	if (s->kind == KIND_STATE && !r->missing) {
		report_text(report, r->state);
	} else {
		if (!r->missing)
			number_format_product(numeral, r->value, s->scale);
		report_numeral(report, numeral);
	}
	if (d->format == FORMAT_JSONL)
		print_extras(&(struct json){ .out = d->out, .needs_comma = true }, s, r);
	report_end_row(report);
}

static void print_label(const struct dump *d, struct report *report, const struct log_event *event)
{
	(void)d;
	report_text(report, label_kind_name(event->label.kind));
	report_text(report, event->label.name);
	report_text(report, event->label.track);
}

/* A row for each event of the type. `print` gives the cells after the run and the time. */
static int dump_rows(struct dump *d, struct report report, enum log_event_type type,
		     void (*print)(const struct dump *, struct report *, const struct log_event *),
		     struct error *err)
{
	struct log_event event;
	int got;

	while ((got = dump_next(d, &event, err)) > 0) {
		if (event.type == LOG_RUN_BEGIN && event.run->number == 1)
			report_begin(&report);
		if (event.type != type)
			continue;
		dump_run_and_time(d, &report, &event);
		print(d, &report, &event);
	}
	return got;
}

int dump_readings(struct dump *d, struct error *err)
{
	static const char *const columns[] = { "run", "time_s", "stream", "unit", "value" };

	return dump_rows(d, dump_report(d, columns, COUNT_OF(columns)), LOG_READING, print_reading,
			 err);
}

int dump_labels(struct dump *d, struct error *err)
{
	static const char *const columns[] = { "run", "time_s", "kind", "name", "track" };

	return dump_rows(d, dump_report(d, columns, COUNT_OF(columns)), LOG_LABEL, print_label,
			 err);
}
