#include "replay/rewrite/damage_report.h"

#include "common/base/clock.h"
#include "common/cli/cli.h"

#define MAX_REPORTS 20

struct damage_report {
	struct sink sink;
	int reports;
	bool is_unexplained; /* damage has come, and no reading after it */
	bool is_in_damage;   /* it has come, and no progress after it */
	int64_t told_until_ns;
	ARRAY(int64_t) last_ns; /* by stream */
};

static PRINTF_LIKE(2) void tell(struct damage_report *l, const char *fmt, ...)
{
	if (l->reports++ >= MAX_REPORTS)
		return;
	AUTO_FREE char *text = FORMAT_ARGUMENTS(fmt);
	cli_warn("%s", text);
}

static void take_readings(struct damage_report *l, const struct log_event *event)
{
	int64_t *last_ns = &l->last_ns.items[event->readings.stream];

	/* Each stream's first reading after a loss is marked, and one report serves them all. */
	if (event->readings.after_loss && event->run->damaged && *last_ns >= l->told_until_ns) {
		tell(l, "run %d: readings are lost between %.3f s and %.3f s", event->run->number,
		     seconds_from_ns(*last_ns), seconds_from_ns(event->time_ns));
		l->told_until_ns = event->time_ns;
		l->is_unexplained = false;
	}
	*last_ns = readings_last_ns(&event->readings);
}

/* Until the next progress, what follows each launch may have been in the lost frame. */
static int note_lost_launches(struct damage_report *l, const struct log_event *event,
			      struct error *err)
{
	struct log_event note = { LOG_NOTE, event->run, event->time_ns,
				  .note = { event->time_ns, NOTE_LOST_LAUNCHES, 0, "to damage" } };

	if (event->type == LOG_PROGRESS || event->type == LOG_RUN_BEGIN)
		l->is_in_damage = false;
	if (event->type == LOG_DAMAGE)
		l->is_in_damage = event->run && event->run->launch_devices.count;
	if (!l->is_in_damage || (event->type != LOG_DAMAGE && event->type != LOG_LAUNCH))
		return 0;
	return sink_put(l->sink.next, &note, err);
}

static void take_damage(struct damage_report *l, const struct log_event *event)
{
	l->is_unexplained = true;
	/* The readings of a stream that was being skipped were intact up to here. */
	for (size_t i = 0; event->run && i < l->last_ns.count; i++) {
		int64_t *last_ns = &l->last_ns.items[i];

		if (run_stream(event->run, i)->wanted_from_ns > *last_ns)
			*last_ns = max_ns(*last_ns, event->time_ns);
	}
}

static int put(struct sink *sink, const struct log_event *event, struct error *err)
{
	struct damage_report *l = (struct damage_report *)sink;

	if (event->type == LOG_READING) {
		take_readings(l, event);
	} else if (event->type == LOG_RUN_BEGIN) {
		l->last_ns.count = 0;
		l->told_until_ns = 0;
		l->is_unexplained = false;
	} else if (event->type == LOG_STREAM) {
		*ARRAY_ADD(l->last_ns) = 0;
	} else if (event->type == LOG_DAMAGE) {
		take_damage(l, event);
	} else if (event->type == LOG_LABEL && event->label.kind == LABEL_LOST &&
		   event->run->damaged) {
		tell(l, "run %d: labels are lost; the phase is " PHASE_UNKNOWN " from %.3f s",
		     event->run->number, seconds_from_ns(event->time_ns));
	} else if (event->type == LOG_RUN_END && l->is_unexplained) {
		tell(l, "run %d: what is intact ends at %.3f s", event->run->number,
		     seconds_from_ns(event->time_ns));
	}
	return note_lost_launches(l, event, err) < 0 ? -1 : sink_put(sink->next, event, err);
}

static void free_losses(struct sink *sink)
{
	free(((struct damage_report *)sink)->last_ns.items);
	free(sink);
}

struct sink *damage_report_new(struct sink *next)
{
	struct damage_report *l = xcalloc(1, sizeof(*l));

	l->sink = (struct sink){ put, sink_flush_next, NULL, free_losses, next };
	return &l->sink;
}
