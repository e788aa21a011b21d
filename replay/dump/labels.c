#include "replay/dump/labels.h"

static const char *const columns[] = { "run", "time_s", "kind", "name", "track" };

int dump_labels(struct dump *d, struct error *err)
{
	struct report report = dump_report(d, columns, COUNT_OF(columns));
	struct log_event event;
	int got;

	while ((got = dump_next(d, &event, err)) > 0) {
		if (event.type == LOG_RUN_BEGIN && event.run->number == 1)
			report_begin(&report);
		if (event.type != LOG_LABEL)
			continue;
		dump_run_and_time(d, &report, &event);
		report_text(&report, label_kind_name(event.label.kind));
		report_text(&report, event.label.name);
		report_text(&report, event.label.track);
	}
	return got;
}
