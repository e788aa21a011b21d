/* Durations as people write them. */
#pragma once

#include "common/base/clock.h"
#include "common/base/error.h"
#include "common/base/number.h"

/* Ten years. Sums of a few such durations cannot overflow. */
#define DURATION_MAX_NS (NS_PER_S * 86400 * 3653)

/* Reads "500us", "1.5s", "2m" or "1h" as a duration of zero or more. A bare number counts in
 * bare_unit_ns, and is wrong usage if that is 0. `what` names the option in the error. */
int duration_parse(const char *what, const char *text, int64_t bare_unit_ns, int64_t *ns,
		   struct error *err);
/* The same, where zero makes no sense. */
int duration_parse_positive(const char *what, const char *text, int64_t bare_unit_ns, int64_t *ns,
			    struct error *err);
/* For messages: three digits and a unit, as in "1.5 ms". Returns out. */
const char *duration_format(char out[NUMBER_TEXT_SIZE], int64_t ns);

#define LOCAL_TIME_SIZE 64
/* A time of the wall clock in the local time zone, by a format of strftime(). Returns out. */
const char *local_time_format(char out[LOCAL_TIME_SIZE], const char *format, int64_t wall_ns);

/* Exact seconds, for a time_s column. */
static inline struct number number_from_ns(int64_t ns)
{
	struct number seconds = number_from_int(ns);

	seconds.exp = -9;
	return seconds;
}
