/*
 * Replays what a real GPU's sensors read under a square wave of load, for the stand-in NVML. The
 * file has rows of "time_s,sensor,value". The time from 0 until the phase `tail` repeats for ever,
 * on CLOCK_MONOTONIC, so that programs agree on the wave without talking to each other.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define WAVE_MAX_ROWS 1024

enum wave_sensor {
	WAVE_PHASE, /* 1 for on, 0 for off */
	WAVE_INSTANT_MW,
	WAVE_USAGE_MW,
	WAVE_ENERGY_MJ,
	WAVE_UTIL_PCT,
	WAVE_SAMPLE_MW,
	WAVE_SENSORS,
};

struct wave_row {
	int64_t time_ns, value;
};

struct wave {
	int64_t length_ns;
	int64_t energy_before_mj; /* the counter's value at 0 */
	struct {
		struct wave_row rows[WAVE_MAX_ROWS];
		int64_t count;
	} sensors[WAVE_SENSORS];
};

/* Exits if the file is no wave. */
void wave_load(struct wave *w, const char *path);
/* The number of the sensor's latest row at that time. Numbers go on rising as the wave repeats. */
int64_t wave_latest(const struct wave *w, enum wave_sensor sensor, int64_t time_ns);
struct wave_row wave_row(const struct wave *w, enum wave_sensor sensor, int64_t number);
