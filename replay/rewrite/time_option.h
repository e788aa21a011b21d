/* A time as --start and --end take it: 90s, -10min, 01:02, or 2026-12-24T01:02. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/error.h"

enum time_kind { TIME_UNSET, TIME_FROM_START, TIME_BEFORE_END, TIME_OF_DAY, TIME_ON_DATE };

struct time_option {
	const char *name, *text; /* the option, and the time as typed */
	enum time_kind kind;
	int64_t ns; /* a duration, the time since midnight, or the time since 1970 */
};

int time_option_parse(struct time_option *t, const char *name, const char *text, struct error *err);

static inline bool time_option_is_on_clock(const struct time_option *t)
{
	return t->kind == TIME_OF_DAY || t->kind == TIME_ON_DATE;
}

/* When a time of day next comes after wall_ns, or last came before it, in the local time zone. */
int64_t time_of_day_after(const struct time_option *t, int64_t wall_ns);
int64_t time_of_day_before(const struct time_option *t, int64_t wall_ns);
