#include "analyze/plot/axis.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "common/base/alloc.h"
#include "common/base/duration.h"

#define DAY_S 86400
#define SLACK 1e-9 /* of a step, so that rounding adds no tick */

struct multiple {
	double from, size;
	const char *suffix;
};

static const struct multiple counts[] = {
	{ 0, 1, "" }, { 2e4, 1e3, "k" }, { 1e6, 1e6, "M" }, { 1e9, 1e9, "G" }, { 1e12, 1e12, "T" },
};

/* In nanoseconds. */
static const struct multiple times[] = {
	{ 0, 1, " ns" },
	{ 2e3, 1e3, " us" },
	{ 2e6, 1e6, " ms" },
	{ 1e9, 1e9, " s" },
	{ 600e9, 60e9, " min" },
	{ 4 * 3600e9, 3600e9, " h" },
	{ 96 * 3600e9, 86400e9, " d" },
};

static struct multiple multiple_for(const struct multiple *table, size_t count, double size)
{
	while (count > 1 && size < table[count - 1].from)
		count--;
	return table[count - 1];
}

/* The smallest of 1, 2 or 5 times a power of ten that is at least the given step. */
static double round_step(double least)
{
	double power = pow(10, floor(log10(least))), share = least / power * (1 - SLACK);

	return power * (share <= 1 ? 1 : share <= 2 ? 2 : share <= 5 ? 5 : 10);
}

static struct axis axis_between(double min, double max, int steps, struct multiple multiple)
{
	double size = fmax(fabs(min), fabs(max));

	if (size < 1e-200) {
		min = 0;
		max = multiple.size;
	} else if (max - min < size * 1e-9) {
		min -= size / 100;
		max += size / 100;
	}

	struct axis a = { .step = multiple.size * round_step((max - min) / steps / multiple.size),
			  .divisor = multiple.size,
			  .suffix = multiple.suffix };
	double last_tick = ceil(max / a.step - SLACK);
	a.first_tick = floor(min / a.step + SLACK);
	a.ticks = (int)(last_tick - a.first_tick) + 1;
	a.low = a.first_tick * a.step;
	a.high = last_tick * a.step;
	return a;
}

struct axis axis_of_values(double min, double max, int steps)
{
	return axis_between(min, max, steps,
			    multiple_for(counts, COUNT_OF(counts), fmax(fabs(min), fabs(max))));
}

struct axis axis_of_heights(double min, double max, int steps)
{
	/* Start at zero unless that would flatten the line, but do not let a small wobble fill the
	 * panel. */
	if (min > 0)
		min = min < 0.75 * max || max - min < max * 1e-9 ? 0 : fmin(min, 0.9 * max);
	return axis_of_values(min, max, steps);
}

void axis_trim(struct axis *a, double max)
{
	if (a->ticks < 3 || a->high - max < a->step / 2 || a->high - max > a->step)
		return;
	a->ticks--;
	a->high = fmax(max, a->high - a->step) + a->step / 10;
}

struct axis axis_of_seconds(double min, double max, int steps)
{
	struct multiple m = multiple_for(times, COUNT_OF(times), fmax(fabs(min), fabs(max)) * 1e9);

	m.size /= 1e9;
	return axis_between(min, max, steps, m);
}

/* Puts the ticks at whole steps from origin_ns. */
static struct axis spanning(struct axis a, double origin_ns, int64_t start_ns, int64_t end_ns)
{
	a.low = (double)start_ns;
	a.high = fmax((double)end_ns, a.low + 1);
	a.first_tick = ceil((a.low - origin_ns) / a.step - SLACK) + origin_ns / a.step;
	a.ticks = (int)floor(a.high / a.step - a.first_tick + SLACK) + 1;
	return a;
}

struct axis axis_of_time(int64_t start_ns, int64_t end_ns, int steps)
{
	double length_ns = fmax((double)(end_ns - start_ns), 1);

	return spanning(
		axis_between(0, length_ns, steps, multiple_for(times, COUNT_OF(times), length_ns)),
		0, start_ns, end_ns);
}

struct axis axis_of_clock(int64_t wall_ns, int64_t start_ns, int64_t end_ns, int steps)
{
	static const int steps_s[] = { 1,   2,	 5,    10,   15,   30,	  60,	 120,	300,
				       600, 900, 1800, 3600, 7200, 10800, 21600, 43200, DAY_S };
	double least_s = seconds_from_ns(end_ns - start_ns) / steps;
	double step_s = DAY_S * round_step(fmax(least_s / DAY_S, 1));
	time_t start = (time_t)((wall_ns + start_ns) / NS_PER_S);
	struct tm local = { 0 };

	for (size_t i = COUNT_OF(steps_s); i-- && steps_s[i] >= least_s;)
		step_s = steps_s[i];
	localtime_r(&start, &local);

	int64_t midnight_s = start - (local.tm_hour * 60 + local.tm_min) * 60 - local.tm_sec;
	return spanning((struct axis){ .step = step_s * (double)NS_PER_S, .wall_ns = wall_ns },
			(double)(midnight_s * NS_PER_S - wall_ns), start_ns, end_ns);
}

/* The first label has the date, and so has each midnight, unless the steps are of seconds. */
static const char *clock_label(char out[AXIS_LABEL_SIZE], const struct axis *a, double value)
{
	int64_t wall_ns = a->wall_ns + llround(value) + NS_PER_S / 2;
	double step_s = a->step / (double)NS_PER_S;

	if (step_s < 60)
		return local_time_format(out, "%T", wall_ns);
	/* Once the clocks have gone back, a day's tick falls before its midnight. */
	if (step_s >= DAY_S)
		return local_time_format(out, "%F", wall_ns + DAY_S / 2 * NS_PER_S);
	if (!strcmp(local_time_format(out, "%R", wall_ns), "00:00") || value - a->step < a->low)
		local_time_format(out, "%b %-d %R", wall_ns);
	return out;
}

double axis_tick(const struct axis *a, int index)
{
	return (a->first_tick + index) * a->step;
}

double axis_share(const struct axis *a, double value)
{
	return fmin(fmax((value - a->low) / (a->high - a->low), 0), 1);
}

const char *axis_label(char out[AXIS_LABEL_SIZE], const struct axis *a, double value)
{
	char numeral[NUMBER_TEXT_SIZE];

	if (a->wall_ns)
		return clock_label(out, a, value);
	double_format(numeral, value / a->divisor, 12);
	snprintf(out, AXIS_LABEL_SIZE, "%s%s", numeral, value == 0 ? "" : a->suffix);
	return out;
}
