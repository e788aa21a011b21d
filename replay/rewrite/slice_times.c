#include "replay/rewrite/slice_times.h"

#include "common/base/duration.h"
#include "common/cli/cli.h"
#include "common/value/clip.h"

#define DATE_SIZE 32
#define NS_PER_MINUTE (60 * NS_PER_S)

int slice_times_check_usage(const struct slice_times *t, struct error *err)
{
	const struct time_option *start = &t->start, *end = &t->end;

	if (end->kind == TIME_FROM_START && !end->ns)
		return error_set(err, STATUS_USAGE, "--end: '%s' must be above zero", end->text);
	if (!end->kind || start->kind != end->kind)
		return 0;

	bool is_after = end->kind == TIME_OF_DAY       ? end->ns != start->ns
			: end->kind == TIME_BEFORE_END ? end->ns < start->ns
						       : end->ns > start->ns;
	return is_after ? 0
			: error_set(err, STATUS_USAGE, "--end must be after --start%s",
				    end->kind == TIME_FROM_START
					    ? "; both count from the run's start"
					    : "");
}

bool slice_times_are_known(const struct slice_times *t)
{
	return t->is_previewed ||
	       (t->start.kind <= TIME_FROM_START && t->end.kind <= TIME_FROM_START);
}

/* Of the two, one that needs a wall clock, or NULL. */
static const struct time_option *on_clock(const struct slice_times *t)
{
	return time_option_is_on_clock(&t->start) ? &t->start
	       : time_option_is_on_clock(&t->end) ? &t->end
						  : NULL;
}

static const char *format_date(char text[DATE_SIZE], int64_t wall_ns)
{
	time_t seconds = wall_ns / NS_PER_S;
	struct tm local;

	if (!localtime_r(&seconds, &local) || !strftime(text, DATE_SIZE, "%F %T", &local))
		*text = '\0';
	return text;
}

/* The end is placed first, so that 21:00 to 23:00 keeps the first hour of a run from 22:00. */
static void choose_dates(struct slice_times *t, int64_t wall_ns)
{
	int64_t earliest_ns = t->start.kind == TIME_ON_DATE	 ? t->start.ns
			      : t->start.kind == TIME_FROM_START ? wall_ns + t->start.ns
								 : wall_ns;

	t->end_wall_ns =
		t->end.kind == TIME_OF_DAY ? time_of_day_after(&t->end, earliest_ns) : t->end.ns;
	if (t->start.kind != TIME_OF_DAY)
		t->start_wall_ns = t->start.ns;
	else if (time_option_is_on_clock(&t->end))
		t->start_wall_ns = time_of_day_before(&t->start, t->end_wall_ns);
	else /* A job that was started at 22:00 begins to record a little later. */
		t->start_wall_ns = time_of_day_after(&t->start, wall_ns - NS_PER_MINUTE);
}

/* Places the times on the clock that have not come by now_ns. */
static void follow_clock(struct slice_times *t, int64_t now_ns)
{
	if (time_option_is_on_clock(&t->start) && t->bounds.start_ns > now_ns)
		t->bounds.start_ns = max_ns(now_ns, t->start_wall_ns - t->wall.offset_ns);
	if (time_option_is_on_clock(&t->end) && t->bounds.end_ns > now_ns)
		t->bounds.end_ns = max_ns(now_ns, t->end_wall_ns - t->wall.offset_ns);
}

static int begin_run(struct slice_times *t, const struct log_run *run, struct error *err)
{
	t->bounds.start_ns = t->start.kind <= TIME_FROM_START ? t->start.ns : CUT_OPEN;
	t->bounds.end_ns = t->end.kind == TIME_FROM_START ? t->end.ns : CUT_OPEN;
	if (!on_clock(t))
		return 0;
	if (run->wall_ns <= 0)
		return error_set(err, STATUS_FAILED,
				 "run %d has no wall clock, so %s %s cannot be placed; give a time "
				 "from its start or before its end, like 90s or -10min",
				 run->number, on_clock(t)->name, on_clock(t)->text);
	if (!t->first_wall_ns)
		choose_dates(t, run->wall_ns);
	t->first_wall_ns = min_ns(t->first_wall_ns ?: INT64_MAX, run->wall_ns);
	t->wall = (struct time_axis){ AXIS_WALL, run->wall_ns };
	follow_clock(t, 0);
	return 0;
}

/* Warns if a time of day also comes on another day of the run than that which was chosen. */
static void warn_of_other_day(struct slice_times *t, const struct time_option *option,
			      int64_t chosen_ns, int64_t from_ns, int64_t until_ns)
{
	char date[DATE_SIZE];

	if (option->kind != TIME_OF_DAY || t->has_warned)
		return;

	int64_t other_ns = time_of_day_after(option, from_ns);
	if (other_ns == chosen_ns)
		other_ns = time_of_day_after(option, chosen_ns);
	t->has_warned = other_ns < until_ns;
	if (t->has_warned)
		cli_warn(
			"%s %s comes on more than one day, and was taken as %s; give a date for another",
			option->name, option->text, format_date(date, chosen_ns));
}

static void end_run(struct slice_times *t, const struct log_run *run, int64_t end_ns)
{
	int64_t last_wall_ns = t->wall.offset_ns + end_ns;

	if (t->start.kind == TIME_BEFORE_END)
		t->bounds.start_ns = max_ns(0, end_ns - t->start.ns);
	if (t->end.kind == TIME_BEFORE_END)
		t->bounds.end_ns = max_ns(0, end_ns - t->end.ns);
	t->is_met |= t->bounds.start_ns <= end_ns && t->bounds.start_ns < t->bounds.end_ns;
	t->longest_run_ns = max_ns(t->longest_run_ns, end_ns);
	t->last_wall_ns = max_ns(t->last_wall_ns, last_wall_ns);
	warn_of_other_day(t, &t->start, t->start_wall_ns, run->wall_ns, last_wall_ns);
	warn_of_other_day(t, &t->end, t->end_wall_ns, run->wall_ns, last_wall_ns);
	if (slice_times_are_known(t))
		return;
	ARRAY_RESERVE(t->by_run, (size_t)run->number + 1);
	t->by_run.items[run->number] = t->bounds;
}

int slice_times_follow(struct slice_times *t, const struct log_event *event, struct error *err)
{
	if (t->is_previewed) {
		/* A run that was added to the file since the first pass is left out. */
		if (event->type == LOG_RUN_BEGIN) {
			ARRAY_RESERVE(t->by_run, (size_t)event->run->number + 1);
			t->bounds = t->by_run.items[event->run->number];
		}
	} else if (event->type == LOG_RUN_BEGIN) {
		return begin_run(t, event->run, err);
	} else if (event->type == LOG_CLOCKS && time_axis_follow(&t->wall, &event->clocks)) {
		follow_clock(t, event->time_ns);
	} else if (event->type == LOG_RUN_END) {
		end_run(t, event->run, event->time_ns);
	}
	return 0;
}

int slice_times_check(const struct slice_times *t, struct error *err)
{
	char first[DATE_SIZE], last[DATE_SIZE], meant[DATE_SIZE], longest[NUMBER_TEXT_SIZE];
	const struct time_option *option = on_clock(t);

	if (t->is_met || !slice_times_cut(t))
		return 0;
	if (option && t->first_wall_ns)
		return error_set(
			err, STATUS_FAILED,
			"no run holds those times: %s is %s, and the input lasts from %s to %s",
			option->name,
			format_date(meant, option == &t->start ? t->start_wall_ns : t->end_wall_ns),
			format_date(first, t->first_wall_ns), format_date(last, t->last_wall_ns));
	if (t->start.kind == TIME_BEFORE_END || t->end.kind == TIME_BEFORE_END)
		return error_set(err, STATUS_FAILED,
				 "--end comes before the start in every run; the longest lasts %s",
				 duration_format(longest, t->longest_run_ns));
	return t->start.ns <= t->longest_run_ns
		       ? 0
		       : error_set(err, STATUS_FAILED,
				   "--start is past the end: no run lasts over %s",
				   duration_format(longest, t->longest_run_ns));
}

void slice_times_free(struct slice_times *t)
{
	free(t->by_run.items);
}
