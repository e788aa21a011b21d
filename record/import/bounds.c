#include "record/import/bounds.h"

#include <math.h>

#include "common/base/strings.h"
#include "record/import/table/heading.h"

#define ONE_GPU "gpu[0-9]*.*|gpu-*[0-9].*|*.gpu[0-9]*.*"
#define SENSORS "*util*|*power*|*temp*|*fan*"
/* A RAPL counter that was reset gives these a whole wrap's energy in one interval. */
#define RAPL_WATTS "pkgwatt|corwatt|gfxwatt|ramwatt|syswatt|cpu_power"

/* The first row that fits applies. The margins are wide, so that only nonsense is lost. */
static const struct {
	const char *names, *units;
	double least, most;
} ranges[] = {
	/* Time that is credited at the calls comes in bursts. */
	{ "*.launched", "%", -INFINITY, INFINITY },
	{ ONE_GPU, "%", 0, 150 },
	{ ONE_GPU, "W", 0, 5000 },
	{ ONE_GPU, "C", -200, 200 },
	{ ONE_GPU, "MHz|mV", 0, 50000 },
	{ ONE_GPU, "MiB", 0, 1e8 },
	{ RAPL_WATTS, "W", 0, 10000 },
	/* These may be sums over the GPUs or the CPUs of a machine. */
	{ "*gpu*util*", "%", 0, 3200 },
	{ "*gpu*", "%", -INFINITY, 3200 },
	{ "*util*", "%", 0, 60000 },
	{ "*", "%", -INFINITY, 60000 },
	{ "*", "C", -255, 60000 },
	/* Scripts write -1 where a query failed. */
	{ "util|*[._ ]util|*utili[sz]ation|*gpu[._ ]power|*gpu[._ ]temp", "*", 0, INFINITY },
};

struct bounds bounds_of(const struct stream *s)
{
	struct bounds b = { .least = -INFINITY, .most = INFINITY };
	double scale = s->scale.digits ? number_to_double(s->scale) : 1;
	AUTO_FREE char *name = copy_in_lower_case(s->name);

	/* perf prints a difference below zero as nearly 2^64, which RAPL's scale makes 2^32 J. */
	if (s->kind == KIND_AMOUNT)
		b.most = key_matches("*power/energy-*", name) ? 4e9 : 0x1p63;
	b.apply = s->kind != KIND_STATE;
	if (s->kind != KIND_LEVEL && s->kind != KIND_WINDOW_MEAN)
		return b;
	b.is_sensor = key_matches(SENSORS, name) || key_matches("W|MHz|RPM", s->unit);
	b.apply = b.is_sensor || key_matches(ONE_GPU "|*energy*", name) || !strcmp(s->unit, "mW");
	for (size_t i = 0; i < COUNT_OF(ranges); i++) {
		if (key_matches(ranges[i].units, s->unit) && key_matches(ranges[i].names, name)) {
			b.least = ranges[i].least / scale;
			b.most = ranges[i].most / scale;
			b.apply = true;
			break;
		}
	}
	return b;
}

/* The largest integers of 32 and 64 bits, and DCGM's blanks, which start at 2^31 - 16, 2^47 and
 * 2^63 - 16 and count up by their reason. AMD's sensors have 16 bits, and NVML's power is in mW. */
static bool is_sentinel(const struct bounds *b, double value)
{
	if (value < UINT16_MAX)
		return false;
	return (value >= 0x1p31 - 16 && value < 0x1p31) || value == 0x1p32 - 1 ||
	       (value >= 0x1p47 && value < 0x1p47 + 16) || value == 0x1p63 || value == 0x1p64 ||
	       (b->is_sensor && (value == UINT16_MAX || fabs(value - UINT32_MAX / 1e3) < 0.5));
}

bool bounds_allow(const struct bounds *b, double value)
{
	return !b->apply || (value >= b->least && value <= b->most && !is_sentinel(b, value));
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
