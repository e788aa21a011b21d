#include "common/base/duration.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/base/alloc.h"

/* Ascending. Of two spellings of a unit, the later is printed. */
static const struct {
	const char *name;
	int64_t ns;
} units[] = {
	{ "ns", 1 },
	{ "\xc2\xb5s", NS_PER_US },
	{ "us", NS_PER_US },
	{ "ms", NS_PER_MS },
	{ "s", NS_PER_S },
	{ "m", 60 * NS_PER_S },
	{ "min", 60 * NS_PER_S },
	{ "h", 3600 * NS_PER_S },
};

int duration_parse(const char *what, const char *text, int64_t bare_unit_ns, int64_t *ns,
		   struct error *err)
{
	struct number n;
	size_t used = number_scan(text, strlen(text), &n);
	const char *suffix = text + used + (used && text[used] == ' ');
	int64_t unit_ns = *suffix ? 0 : bare_unit_ns;

	if (!used || n.negative)
		return error_set(err, STATUS_USAGE,
				 "%s: '%s' is not a duration; write one like 500us, 10ms, 2s or 1h",
				 what, text);
	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (!strcmp(suffix, units[i].name))
			unit_ns = units[i].ns;
	if (!unit_ns && (n.digits || *suffix))
		return error_set(err, STATUS_USAGE,
				 "%s: '%s' needs a unit (ns, us, ms, s, min or h), as in %.*sms",
				 what, text, (int)used, text);

	long double exact = (long double)n.digits * unit_ns * powl(10, n.exp);
	if (exact > DURATION_MAX_NS)
		return error_set(err, STATUS_USAGE, "%s: '%s' is over the limit of ten years", what,
				 text);
	*ns = llroundl(exact);
	return 0;
}

int duration_parse_positive(const char *what, const char *text, int64_t bare_unit_ns, int64_t *ns,
			    struct error *err)
{
	if (duration_parse(what, text, bare_unit_ns, ns, err) < 0)
		return -1;
	return *ns ? 0 : error_set(err, STATUS_USAGE, "%s: '%s' must be above zero", what, text);
}

const char *duration_format(char out[NUMBER_TEXT_SIZE], int64_t ns)
{
	size_t unit = COUNT_OF(units) - 1;

	while (unit && fabs((double)ns) < (double)units[unit].ns)
		unit--;
	size_t size = double_format(out, (double)ns / (double)units[unit].ns, 3);
	snprintf(out + size, NUMBER_TEXT_SIZE - size, " %s", ns ? units[unit].name : "s");
	return out;
}

const char *local_time_format(char out[LOCAL_TIME_SIZE], const char *format, int64_t wall_ns)
{
	time_t seconds = (time_t)(wall_ns / NS_PER_S);
	struct tm local;

	if (!localtime_r(&seconds, &local) || !strftime(out, LOCAL_TIME_SIZE, format, &local))
		*out = 0;
	return out;
}
