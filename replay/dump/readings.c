/* The raw readings, a row each. */
#include "common/output/escape.h"
#include "replay/dump/view.h"

/* JSON Lines also has the ones after `value`, where they apply. */
static const char *const columns[] = { "run", "time_s", "stream", "unit", "value" };

static void add_member(struct out *o, const char *key)
{
	out_printf(o, ",\"%s\":", key);
}

static void print_extras(struct out *o, const struct stream *s, const struct reading *r)
{
	if (r->missing) {
		add_member(o, "missing");
		out_json_text(o, missing_name(r->missing));
	} else if (s->form == FORM_CLOCKED) {
		char numeral[NUMBER_TEXT_SIZE];

		number_format_product(numeral, r->extra[0], s->scale);
		add_member(o, "clock");
		out_text(o, numeral);
	} else if (s->form == FORM_MULTIPLEXED) {
		add_member(o, "enabled_ns");
		out_number(o, r->extra[0]);
		add_member(o, "running_ns");
		out_number(o, r->extra[1]);
	}
	if (r->estimated)
		out_text(o, ",\"estimated\":true");
	if (r->after_loss)
		out_text(o, ",\"after_loss\":true");
}

static void print_reading(const struct dump *d, struct report *report,
			  const struct log_event *event)
{
	const struct reading *r = &event->reading;
	const struct stream *s = event->run->streams.items[r->stream];
	char numeral[NUMBER_TEXT_SIZE] = "";

	dump_run_and_time(d, report, event);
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
	if (d->format == DUMP_JSONL)
		print_extras(d->out, s, r);
	report_end_row(report);
}

int dump_readings(struct dump *d, struct error *err)
{
	struct report report = dump_report(d, columns, COUNT_OF(columns));
	struct log_event event;
	int got;

	while ((got = dump_next(d, &event, err)) > 0) {
		if (event.type == LOG_RUN_BEGIN && event.run->number == 1)
			report_begin(&report);
		if (event.type == LOG_READING)
			print_reading(d, &report, &event);
	}
	return got;
}
