#include "replay/drive/listing.h"

#include <libevdev/libevdev.h>

#include "common/base/duration.h"
#include "common/output/report.h"
#include "replay/drive/schedule.h"

static void report_unless_zero(struct report *r, unsigned value)
{
	if (value)
		report_int(r, value);
	else
		report_numeral(r, NULL);
}

static int write_row(void *report, const struct cue *cue)
{
	static const char *const events[] = {
		[CUE_DOWN] = "down", [CUE_UP] = "up", [CUE_PHASE] = "phase", [CUE_END] = "end"
	};
	struct report *r = report;

	report_number(r, number_from_ns(cue->time_ns));
	report_text(r, events[cue->kind]);
	report_text(r, cue->code ? libevdev_event_code_get_name(EV_KEY, cue->code) : cue->phase);
	report_unless_zero(r, cue->code);
	report_unless_zero(r, cue->line);
	return r->out->failure ? -1 : 0;
}

void listing_write(struct out *out, const struct script *s, int64_t duration_ns)
{
	static const char *const columns[] = { "time_s", "event", "name", "code", "line" };
	struct report r = { .out = out,
			    .format = FORMAT_CSV,
			    .columns = columns,
			    .column_count = COUNT_OF(columns) };

	report_begin(&r);
	schedule_walk(s, duration_ns, write_row, &r);
	report_end(&r);
}
