/* Scales with round ticks, and their labels. */
#pragma once

#include <stdint.h>

#define AXIS_LABEL_SIZE 96

struct axis {
	double low, high;
	double first_tick, step; /* the first is a count of steps */
	int ticks;
	double divisor; /* a label is a value over this, then the suffix */
	const char *suffix;
	int64_t wall_ns; /* if set, the axis is in nanoseconds from then, and labels are times of
			    day */
};

/* From one tick to another, with at most about `steps` between. */
struct axis axis_of_values(double min, double max, int steps);
/* The same for a line chart, whose readers take a line's height for the value's size. */
struct axis axis_of_heights(double min, double max, int steps);
/* The same for seconds, labelled in a unit of time that suits. */
struct axis axis_of_seconds(double min, double max, int steps);
/* In nanoseconds, from exactly one time to the other. */
struct axis axis_of_time(int64_t start_ns, int64_t end_ns, int steps);
/* The same with ticks at round times of day, where time zero was wall_ns. */
struct axis axis_of_clock(int64_t wall_ns, int64_t start_ns, int64_t end_ns, int steps);

/* Takes off a last step that is mostly empty. */
void axis_trim(struct axis *a, double max);
double axis_tick(const struct axis *a, int index);
/* 0 at the low end, and 1 at the high. */
double axis_share(const struct axis *a, double value);
const char *axis_label(char out[AXIS_LABEL_SIZE], const struct axis *a, double value);
