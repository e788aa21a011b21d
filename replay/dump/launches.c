#include "replay/dump/launches.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/duration.h"
#include "common/cli/cli.h"
#include "common/kernel/name.h"
#include "common/run/calls.h"

struct launch_lister {
	struct dump *dump;
	struct report report;
	const struct log_run *run;
	struct visits visits;
	struct kernel_names names;
};

const char *kernel_names_of(struct kernel_names *names, const struct launch *launch)
{
	while (names->count <= launch->name_id)
		*ARRAY_ADD(*names) = NULL;
	if (!names->items[launch->name_id])
		names->items[launch->name_id] = kernel_demangle(launch->name);
	return names->items[launch->name_id];
}

void kernel_names_clear(struct kernel_names *names)
{
	ARRAY_FREE_ALL(*names);
	*names = (struct kernel_names){ 0 };
}

const char *shape_format(char text[SHAPE_TEXT_SIZE], const uint32_t shape[3])
{
	if (!shape[0])
		return NULL;
	snprintf(text, SHAPE_TEXT_SIZE, "%" PRIu32 "x%" PRIu32 "x%" PRIu32, shape[0], shape[1],
		 shape[2]);
	return text;
}

static void report_if_known(struct report *r, struct number value, bool is_known)
{
	if (is_known)
		report_number(r, value);
	else
		report_numeral(r, NULL);
}

static void print_launch(void *launch_lister, const struct launch *l)
{
	struct launch_lister *lister = launch_lister;
	const struct visit *range = launch_range(&lister->visits, l, NULL);
	int64_t offset_ns = lister->dump->axis.offset_ns;
	struct report *r = &lister->report;
	char shape[SHAPE_TEXT_SIZE];

	report_int(r, lister->run->number);
	report_if_known(r, number_from_ns(l->start_ns + offset_ns), !l->is_total);
	report_number(r, number_from_ns(l->duration_ns));
	report_text(r, l->device);
	report_if_known(r, number_from_uint(l->queue), !l->is_total);
	report_text(r, launch_kind_name(l->kind));
	report_text(r, kernel_names_of(&lister->names, l));
	report_if_known(r, number_from_ns(l->call_ns + offset_ns), l->has_call);
	report_if_known(r, number_from_uint(l->process), l->process);
	report_text(r, range ? range->label.name : NULL);
	report_text(r, *l->op ? l->op : NULL);
	report_text(r, shape_format(shape, l->grid));
	report_text(r, shape_format(shape, l->block));
	report_if_known(r, number_from_uint(l->registers), l->registers);
	report_if_known(r, number_from_uint(l->bytes), l->bytes);
	report_number(r, number_from_uint(l->count));
}

static void forget_run(struct launch_lister *lister)
{
	visits_clear(&lister->visits);
	kernel_names_clear(&lister->names);
}

int dump_launches(struct dump *d, struct error *err)
{
	static const char *const columns[] = { "run",	  "time_s",    "duration_s", "device",
					       "queue",	  "kind",      "kernel",     "call_s",
					       "process", "range",     "op",	     "grid",
					       "block",	  "registers", "bytes",	     "launches" };
	struct launch_lister lister = { .dump = d,
					.report = dump_report(d, columns, COUNT_OF(columns)) };
	struct calls calls = { .called = print_launch, .context = &lister };
	bool were_recorded = false;
	struct log_event event;
	int got;

	while ((got = dump_next(d, &event, err)) > 0) {
		lister.run = event.run;
		calls_take(&calls, &event);
		were_recorded |= event.type == LOG_LAUNCH_DEVICE;
		if (event.type == LOG_RUN_BEGIN && event.run->number == 1)
			report_begin(&lister.report);
		else if (event.type == LOG_STREAM)
			log_event_skip_stream(&event);
		else if (event.type == LOG_LABEL)
			visits_take(&lister.visits, &event.label, err);
		else if (event.type == LOG_RUN_END)
			forget_run(&lister);
	}
	if (!got && !were_recorded)
		cli_warn("%s holds no launches; record them with -K", input_name(d->input));
	calls_clear(&calls);
	forget_run(&lister);
	return got;
}
