#include "replay/rewrite/time_option.h"

#include <string.h>
#include <time.h>

#include "common/base/duration.h"

#define FIRST_YEAR 1970
#define LAST_YEAR 2150 /* a log's wall clock ends in 2189 */

/* Reads HH:MM[:SS[.FRACTION]]. Returns what follows, or NULL. */
static const char *read_time_of_day(const char *text, struct tm *tm, int64_t *fraction_ns)
{
	const char *rest = strptime(text, "%H:%M", tm);

	if (!rest || *rest != ':')
		return rest;
	rest = strptime(rest, ":%S", tm);
	if (!rest || *rest != '.')
		return rest;
	for (int64_t unit_ns = NS_PER_S / 10; *++rest >= '0' && *rest <= '9'; unit_ns /= 10)
		*fraction_ns += (*rest - '0') * unit_ns;
	return rest;
}

/* Reads a date, and the time that may follow it. Returns the rest, or NULL. */
static const char *read_date(const char *text, struct tm *tm, int64_t *fraction_ns)
{
	const char *rest = strptime(text, "%Y-%m-%d", tm) ?: strptime(text, "%Y/%m/%d", tm);

	if (!rest)
		return strptime(text, "%Y%m%dT%H%M%S", tm);
	return *rest == 'T' || *rest == ' ' ? read_time_of_day(rest + 1, tm, fraction_ns) : rest;
}

static bool parse_date(const char *text, int64_t *wall_ns)
{
	struct tm tm = { .tm_isdst = -1 }, zone = { 0 };
	int64_t fraction_ns = 0;
	const char *rest = read_date(text, &tm, &fraction_ns);
	bool has_zone = rest && *rest;

	if (has_zone)
		rest = strptime(rest, "%z", &zone);
	if (!rest || *rest || tm.tm_year + 1900 < FIRST_YEAR || tm.tm_year + 1900 > LAST_YEAR)
		return false;

	/* These would take 30 February as a day in March. */
	int month = tm.tm_mon;
	time_t seconds = has_zone ? timegm(&tm) - zone.tm_gmtoff : mktime(&tm);
	*wall_ns = seconds * NS_PER_S + fraction_ns;
	return tm.tm_mon == month;
}

static bool parse_time_of_day(const char *text, int64_t *ns)
{
	struct tm tm = { 0 };
	int64_t fraction_ns = 0;
	const char *rest = read_time_of_day(text, &tm, &fraction_ns);

	*ns = ((tm.tm_hour * 60 + tm.tm_min) * 60 + tm.tm_sec) * NS_PER_S + fraction_ns;
	return rest && !*rest;
}

int time_option_parse(struct time_option *t, const char *name, const char *text, struct error *err)
{
	*t = (struct time_option){ .name = name, .text = text };
	if (parse_time_of_day(text, &t->ns)) {
		t->kind = TIME_OF_DAY;
		return 0;
	}
	if (parse_date(text, &t->ns)) {
		t->kind = TIME_ON_DATE;
		return 0;
	}
	if (strpbrk(text, ":/") || strchr(text, '-') != strrchr(text, '-'))
		return error_set(
			err, STATUS_USAGE,
			"%s: '%s' is not a time; write one like 90s, -10min, 23:05 or 2026-12-24T23:05",
			name, text);
	t->kind = *text == '-' ? TIME_BEFORE_END : TIME_FROM_START;
	return *text == '-' ? duration_parse_positive(name, text + 1, 0, &t->ns, err)
			    : duration_parse(name, text, 0, &t->ns, err);
}

/* That time of day, some days after the day of wall_ns. Not every day has 24 hours. */
static int64_t on_day(const struct time_option *t, int64_t wall_ns, int days)
{
	time_t seconds = wall_ns / NS_PER_S;
	int since_midnight = (int)(t->ns / NS_PER_S);
	struct tm tm;

	localtime_r(&seconds, &tm);
	tm.tm_mday += days;
	tm.tm_hour = since_midnight / 3600;
	tm.tm_min = since_midnight / 60 % 60;
	tm.tm_sec = since_midnight % 60;
	tm.tm_isdst = -1;
	return mktime(&tm) * NS_PER_S + t->ns % NS_PER_S;
}

int64_t time_of_day_after(const struct time_option *t, int64_t wall_ns)
{
	return on_day(t, wall_ns, on_day(t, wall_ns, 0) > wall_ns ? 0 : 1);
}

int64_t time_of_day_before(const struct time_option *t, int64_t wall_ns)
{
	return on_day(t, wall_ns, on_day(t, wall_ns, 0) < wall_ns ? 0 : -1);
}
