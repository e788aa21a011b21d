#include "replay/dump/view.h"

#include "common/base/duration.h"
#include "common/cli/cli.h"
#include "common/log/stack.h"

static int follow(struct dump *d, const struct log_event *event, struct error *err)
{
	if (event->type == LOG_RUN_BEGIN) {
		d->selected.count = 0;
		return time_axis_begin(&d->axis, event->run, input_name(d->input), err);
	}
	if (event->type == LOG_CLOCKS)
		time_axis_follow(&d->axis, &event->clocks);
	if (event->type == LOG_STREAM) {
		const struct stream *s = event->stream.definition;

		*ARRAY_ADD(d->selected) = selection_offer(&d->streams, s->name, s->alias) >= 0;
		if (!d->selected.items[event->stream.id])
			log_event_skip_stream(event);
	}
	return 0;
}

int dump_next(struct dump *d, struct log_event *event, struct error *err)
{
	int got;

	do
		got = d->copy ? log_next(d->copy, event, err) : input_next(d->input, event, err);
	while (got > 0 && event->type == LOG_READING && !d->selected.items[event->readings.stream]);
	if (!got)
		return selection_check(&d->streams, err);
	return got < 0 || follow(d, event, err) < 0 ? -1 : 1;
}

struct report dump_report(const struct dump *d, const char *const *columns, size_t count)
{
	return (struct report){
		.out = d->out, .format = d->format, .columns = columns, .column_count = count
	};
}

void dump_run_and_time(const struct dump *d, struct report *r, const struct log_event *event)
{
	report_int(r, event->run->number);
	report_number(r, number_from_ns(event->time_ns + d->axis.offset_ns));
}

bool dump_lacks_name(const struct log_run *run, const struct sample *sample)
{
	return sample->frame_count && !*sample->frames->function &&
	       mapping_is_file(frame_mapping(run, sample->frames));
}

void dump_warn_of_samples(const struct dump *d, uint64_t count, uint64_t unnamed)
{
	if (!count)
		cli_warn("%s holds no samples; record them with -F", input_name(d->input));
	else if (unnamed * 2 > count)
		cli_warn(
			"the samples have addresses but no names; gpusymbolize --obj ELF adds them");
}
