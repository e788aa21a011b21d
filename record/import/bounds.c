#include "record/import/bounds.h"

#include <ctype.h>
#include <math.h>

#include "record/import/table/heading.h"

#define ONE_GPU "gpu[0-9]*.*|gpu-*[0-9].*|*.gpu[0-9]*.*"

/* The first row that fits applies. The margins are wide, so that only nonsense is lost. */
static const struct {
	const char *names, *unit;
	double least, most;
} ranges[] = {
	/* Time that is credited at the calls comes in bursts. */
	{ "*.launched", "%", -INFINITY, INFINITY },
	{ ONE_GPU, "%", 0, 150 },
	{ ONE_GPU, "W", 0, 5000 },
	{ ONE_GPU, "C", -200, 200 },
	{ ONE_GPU, "MHz", 0, 50000 },
	{ ONE_GPU, "mV", 0, 50000 },
	{ ONE_GPU, "MiB", 0, 1e8 },
	/* These may be sums over the GPUs or the CPUs of a machine. */
	{ "*gpu*", "%", -INFINITY, 3200 },
	{ "*", "%", -INFINITY, 60000 },
	{ "*", "C", -255, 60000 },
};

struct bounds bounds_of(const struct stream *s)
{
	struct bounds b = { .least = -INFINITY, .most = INFINITY };
	double scale = s->scale.digits ? number_to_double(s->scale) : 1;
	AUTO_FREE char *name = xstrdup(s->name);

	if (s->kind == KIND_STATE || s->kind == KIND_AMOUNT)
		return b;
	for (char *at = name; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	for (size_t i = 0; s->kind != KIND_COUNTER && i < COUNT_OF(ranges); i++)
		if (!strcmp(s->unit, ranges[i].unit) && key_matches(ranges[i].names, name))
			return (struct bounds){ true, ranges[i].least / scale,
						ranges[i].most / scale };
	b.apply = key_matches(ONE_GPU "|*util*|*power*|*energy*|*temp*", name) ||
		  key_matches("W|mW|MHz", s->unit);
	return b;
}

/* The largest integers of 32 and 64 bits, and DCGM's blanks, which start at 2^31 - 16, 2^47 and
 * 2^63 - 16 and count up by their reason. */
static bool is_sentinel(double value)
{
	return (value >= 0x1p31 - 16 && value < 0x1p31) || value == 0x1p32 - 1 ||
	       (value >= 0x1p47 && value < 0x1p47 + 16) || value == 0x1p63 || value == 0x1p64;
}

bool bounds_allow(const struct bounds *b, double value)
{
	return !b->apply || (value >= b->least && value <= b->most && !is_sentinel(value));
}

bool bounds_allow_all(const struct bounds *b, const struct numbers *values, size_t count)
{
	double doubles[READINGS_MAX_COUNT];
	bool allowed = true;

	if (!b->apply)
		return true;
	numbers_to_doubles(values->digits, count, values->exp, doubles);
	for (size_t i = 0; i < count; i++)
		allowed &= bounds_allow(b, doubles[i]);
	return allowed;
}
