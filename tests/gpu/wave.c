#include "tests/gpu/wave.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"

static const char *const names[] = { "phase",	  "instant_mw", "usage_mw",
				     "energy_mj", "util_pct",	"sample_power_mw" };

static void add_row(struct wave *w, int sensor, struct wave_row row)
{
	int64_t *count = &w->sensors[sensor].count;

	if (row.time_ns < 0 && sensor == WAVE_ENERGY_MJ)
		w->energy_before_mj = row.value;
	if (row.time_ns >= 0 && *count < WAVE_MAX_ROWS)
		w->sensors[sensor].rows[(*count)++] = row;
}

void wave_load(struct wave *w, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[128];

	memset(w, 0, sizeof(*w));
	while (file && !w->length_ns && fgets(line, sizeof(line), file)) {
		char *rest = line;
		const char *time_s = strsep(&rest, ","), *name = strsep(&rest, ",");
		int64_t time_ns = llround(strtod(time_s, NULL) * 1e9);

		/* Whole milliseconds keep the wave in step with the sensors. */
		if (rest && !strcmp(rest, "tail\n"))
			w->length_ns = time_ns / NS_PER_MS * NS_PER_MS;
		for (int i = 0; rest && !w->length_ns && i < WAVE_SENSORS; i++)
			if (!strcmp(name, names[i]))
				add_row(w, i,
					(struct wave_row){ time_ns,
							   i == WAVE_PHASE
								   ? !strcmp(rest, "on\n")
								   : strtoll(rest, NULL, 10) });
	}
	if (!file || !w->length_ns)
		errx(1, "%s is no wave", path);
	fclose(file);
}

int64_t wave_latest(const struct wave *w, enum wave_sensor sensor, int64_t time_ns)
{
	int64_t low = 0, high = w->sensors[sensor].count;

	while (low < high) {
		int64_t middle = (low + high) / 2;

		if (w->sensors[sensor].rows[middle].time_ns <= time_ns % w->length_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return time_ns / w->length_ns * w->sensors[sensor].count + low - 1;
}

struct wave_row wave_row(const struct wave *w, enum wave_sensor sensor, int64_t number)
{
	int64_t count = w->sensors[sensor].count, turn = number / count;
	struct wave_row row = w->sensors[sensor].rows[number % count];

	row.time_ns += turn * w->length_ns;
	if (sensor == WAVE_ENERGY_MJ)
		row.value +=
			turn * (w->sensors[sensor].rows[count - 1].value - w->energy_before_mj);
	return row;
}
