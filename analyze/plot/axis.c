#include "analyze/plot/axis.h"

#include <math.h>
#include <stdio.h>

#include "common/base/alloc.h"
#include "common/base/number.h"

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

struct axis axis_of_time(int64_t duration_ns, int steps)
{
	double end_ns = fmax((double)duration_ns, 1);
	struct axis a =
		axis_between(0, end_ns, steps, multiple_for(times, COUNT_OF(times), end_ns));

	a.high = end_ns;
	a.ticks = (int)(end_ns / a.step + SLACK) + 1;
	return a;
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

	double_format(numeral, value / a->divisor, 12);
	snprintf(out, AXIS_LABEL_SIZE, "%s%s", numeral, value == 0 ? "" : a->suffix);
	return out;
}
