#include "record/import/date.h"

#include <ctype.h>
#include <strings.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/strings.h"

#define MAX_NUMBERS 6
#define LAST_UNWRAPPED_NS (INT64_MAX / 4)
#define FIRST_YEAR 1900
#define LAST_YEAR 2110
#define HOUR_S 3600
#define DAY_S 86400
#define QUARTER_S 900

/* What the text held, before it is known which number is which. */
struct parts {
	int numbers[MAX_NUMBERS], lengths[MAX_NUMBERS];
	int count, month;
	char mark; /* after the first number */
	char half; /* 'a' or 'p' */
	int64_t fraction_ns;
};

static int read_digits(const char **at, int most, int *value)
{
	int length = 0;

	for (*value = 0; length < most && is_digit(**at); length++)
		*value = *value * 10 + *(*at)++ - '0';
	return length;
}

static int64_t read_fraction_ns(const char **at)
{
	int64_t ns = 0;

	if ((**at != '.' && **at != ',') || !is_digit((*at)[1]))
		return 0;
	++*at;
	for (int64_t unit_ns = NS_PER_S / 10; is_digit(**at); unit_ns /= 10)
		ns += (*(*at)++ - '0') * unit_ns;
	return ns;
}

static bool set_time(struct date *d, int hour, int minute, int second, int64_t fraction_ns)
{
	d->has_time = true;
	d->time_ns = ((hour * 60 + minute) * 60 + second) * NS_PER_S + fraction_ns;
	return hour <= 99 && minute < 60 && second <= 60;
}

/* From the colon after the hour. */
static bool read_time(const char **at, int hour, struct date *d)
{
	int minute, second = 0;

	++*at;

	/* HWiNFO pads nothing, as in 10:5:3.250. */
	int minute_digits = read_digits(at, 2, &minute);
	if (d->has_time || minute_digits < (**at == ':' ? 1 : 2))
		return false;
	if (**at == ':') {
		++*at;
		if (read_digits(at, 2, &second) < (**at == '.' || minute_digits == 1 ? 1 : 2))
			return false;
	} else if ((**at == '.' || **at == ',') && is_digit((*at)[1])) {
		d->lacks_hour = true;
		return set_time(d, 0, hour, minute, read_fraction_ns(at));
	}
	return set_time(d, hour, minute, second, read_fraction_ns(at)) && !is_digit(**at);
}

static bool read_offset(const char **at, struct date *d)
{
	int sign = *(*at)++ == '-' ? -1 : 1, hours, minutes;

	read_digits(at, 2, &hours);
	*at += **at == ':';
	read_digits(at, 2, &minutes);
	d->has_zone = true;
	d->zone_s = sign * (hours * HOUR_S + minutes * 60);
	return hours <= 14 && minutes < 60;
}

static bool add_number(struct parts *p, int value, int length)
{
	if (p->count == MAX_NUMBERS)
		return false;
	p->numbers[p->count] = value;
	p->lengths[p->count++] = length;
	return true;
}

static bool read_number(const char **at, struct parts *p, struct date *d)
{
	int value, length = read_digits(at, 8, &value);

	if (length <= 2 && **at == ':')
		return read_time(at, value, d);
	if (length == 8 && !p->count)
		return add_number(p, value / 10000, 4) && add_number(p, value / 100 % 100, 2) &&
		       add_number(p, value % 100, 2);
	if (length == 6 && p->count == 3 && !d->has_time)
		return set_time(d, value / 10000, value / 100 % 100, value % 100,
				read_fraction_ns(at));
	if (!p->count)
		p->mark = **at;
	if (!add_number(p, value, length))
		return false;
	if (p->count == MAX_NUMBERS)
		p->fraction_ns = read_fraction_ns(at);
	return length <= 2 || length == 4;
}

/* A word may be cut to its first three letters or more. Gives its place from 1, or 0. */
static int find_word(const char *word, size_t size, const char *const *words)
{
	for (int i = 0; size >= 3 && words[i]; i++)
		if (!strncasecmp(word, words[i], size))
			return i + 1;
	return 0;
}

static bool is_word(const char *word, size_t size, const char *wanted)
{
	return !strncasecmp(word, wanted, size) && !wanted[size];
}

static bool read_zone_name(const char *word, size_t size, struct date *d)
{
	/* Not CST, IST and BST, which each name several zones. */
	static const struct {
		const char *name;
		int hours;
	} zones[] = { { "Z", 0 },    { "UTC", 0 },  { "GMT", 0 },  { "CET", 1 },  { "CEST", 2 },
		      { "EET", 2 },  { "EEST", 3 }, { "JST", 9 },  { "KST", 9 },  { "EDT", -4 },
		      { "EST", -5 }, { "MDT", -6 }, { "MST", -7 }, { "PDT", -7 }, { "PST", -8 } };

	for (size_t i = 0; i < COUNT_OF(zones); i++) {
		if (is_word(word, size, zones[i].name)) {
			d->has_zone = true;
			d->zone_s = zones[i].hours * HOUR_S;
			return true;
		}
	}
	tzset();
	return is_word(word, size, tzname[0]) || is_word(word, size, tzname[1]);
}

static bool read_word(const char **at, struct parts *p, struct date *d)
{
	static const char *const months[] = { "january",   "february", "march",	   "april",
					      "may",	   "june",     "july",	   "august",
					      "september", "october",  "november", "december",
					      NULL };
	static const char *const weekdays[] = { "monday", "tuesday",  "wednesday", "thursday",
						"friday", "saturday", "sunday",	   NULL };
	const char *word = *at;

	while (isalpha((unsigned char)**at))
		++*at;

	size_t size = (size_t)(*at - word);
	if (is_word(word, size, "T"))
		return p->count == 3;
	if (is_word(word, size, "am") || is_word(word, size, "pm")) {
		p->half = (char)tolower((unsigned char)*word);
		return d->has_time;
	}
	if (!p->month && (p->month = find_word(word, size, months)))
		return true;
	return find_word(word, size, weekdays) || (d->has_time && read_zone_name(word, size, d));
}

static bool read_parts(const char *at, struct parts *p, struct date *d)
{
	while (*at) {
		bool good;

		if (is_digit(*at))
			good = read_number(&at, p, d);
		else if (isalpha((unsigned char)*at))
			good = read_word(&at, p, d);
		else if (d->has_time && (*at == '+' || *at == '-') && is_digit(at[1]))
			good = read_offset(&at, d);
		else /* The last are the bytes of no-break spaces. */
			good = strchr(" /-.,_\xc2\xa0\xe2\x80\xaf", *at++);
		if (!good)
			return false;
	}
	return true;
}

static bool place_numbers(const struct parts *p, struct date *d)
{
	const int *n = p->numbers;
	bool year_first = p->lengths[0] == 4;

	if (p->count != (p->month ? 2 : 3))
		return false;
	d->year = year_first ? n[0] : n[p->count - 1];
	/* Without a time, 10.2.40 is more likely a version. */
	if (!year_first && p->lengths[p->count - 1] == 2 && (d->has_time || p->mark != '.'))
		d->year += 2000;
	if (p->month || year_first) {
		d->month = p->month ? p->month : n[1];
		d->day = year_first ? n[p->count - 1] : n[0];
		return true;
	}
	d->order = n[0] > 12 ? 'd' : n[1] > 12 ? 'm' : 0;

	/* Nobody puts the month first with points. */
	bool day_first = d->order == 'd' || (!d->order && p->mark == '.');
	d->month = n[day_first];
	d->day = n[!day_first];
	d->may_swap = !d->order && !day_first && n[0] != n[1];
	return true;
}

bool date_parse(const char *text, struct date *d)
{
	struct parts p = { 0 };

	*d = (struct date){ 0 };
	if (!read_parts(text, &p, d))
		return false;
	if (p.count == MAX_NUMBERS && !d->has_time && p.lengths[0] == 4) {
		p.count = 3;
		if (!set_time(d, p.numbers[3], p.numbers[4], p.numbers[5], p.fraction_ns))
			return false;
	}
	if (p.half)
		d->time_ns = (d->time_ns % (DAY_S / 2 * NS_PER_S)) +
			     (p.half == 'p' ? DAY_S / 2 * NS_PER_S : 0);
	d->has_day = p.count || p.month;
	if (!d->has_day)
		return d->has_time;
	return place_numbers(&p, d) && !d->lacks_hour && d->year >= FIRST_YEAR &&
	       d->year <= LAST_YEAR && d->month >= 1 && d->month <= 12 && d->day >= 1 &&
	       d->day <= 31 && d->time_ns <= (DAY_S + 1) * NS_PER_S;
}

static int64_t local_offset_s(int64_t utc_s)
{
	time_t when = utc_s;
	struct tm local;

	return localtime_r(&when, &local) ? local.tm_gmtoff : 0;
}

int64_t calendar_local_stamp(struct calendar *c, int64_t civil_ns)
{
	int64_t civil_s = civil_ns / NS_PER_S;

	if (c->quarter != civil_s / QUARTER_S + 1) {
		c->quarter = civil_s / QUARTER_S + 1;
		tzset();
		/* Tries the UTC offsets of a day before and a day after, and keeps those that give
		 * this local time. */
		int64_t before_s = local_offset_s(civil_s - DAY_S);
		int64_t after_s = local_offset_s(civil_s + DAY_S);
		c->offsets_s[0] =
			local_offset_s(civil_s - before_s) == before_s ? before_s : after_s;
		c->offsets_s[1] =
			local_offset_s(civil_s - after_s) == after_s ? after_s : c->offsets_s[0];
	}

	int64_t first_ns = civil_ns - c->offsets_s[0] * NS_PER_S;
	int64_t second_ns = civil_ns - c->offsets_s[1] * NS_PER_S;
	/* In the hour that repeats when summer time ends, choose the reading that does not step far
	 * back in time. */
	c->last_ns = c->has_last && first_ns < c->last_ns - 60 * NS_PER_S ? second_ns : first_ns;
	c->has_last = true;
	return c->last_ns;
}

/* A time of day that seems to go back by over half of the clock's range has wrapped around. */
static int64_t unwrap(struct calendar *c, const struct date *d)
{
	int64_t face_ns = (d->lacks_hour ? HOUR_S : DAY_S) * NS_PER_S, stamp_ns = d->time_ns;

	if (c->last_ns >= LAST_UNWRAPPED_NS)
		return c->last_ns;
	if (c->has_last && stamp_ns < c->last_ns)
		stamp_ns += (c->last_ns - stamp_ns + face_ns / 2) / face_ns * face_ns;
	c->has_last = true;
	return c->last_ns = stamp_ns;
}

enum date_outcome calendar_stamp(struct calendar *c, struct date d, int64_t *stamp_ns)
{
	if (!d.has_day) {
		*stamp_ns = unwrap(c, &d);
		return *stamp_ns < LAST_UNWRAPPED_NS ? DATE_GOOD : DATE_BAD;
	}
	if (!c->order)
		c->order = d.order;
	if (d.order && d.order != c->order)
		return DATE_BAD;
	if (d.may_swap && !c->order)
		return DATE_AMBIGUOUS;

	bool swap = d.may_swap && c->order == 'd';
	int month = swap ? d.day : d.month;
	struct tm civil = { .tm_year = d.year - 1900,
			    .tm_mon = month - 1,
			    .tm_mday = swap ? d.month : d.day };
	int64_t civil_ns = timegm(&civil) * NS_PER_S + d.time_ns;
	if (civil.tm_mon != month - 1)
		return DATE_BAD;
	*stamp_ns = d.has_zone ? civil_ns - d.zone_s * NS_PER_S : calendar_local_stamp(c, civil_ns);
	return DATE_GOOD;
}
