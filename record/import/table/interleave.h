/* Signs that a table's rows take turns among several devices. */
#pragma once

#include "common/value/period.h"
#include "record/import/csv_reader.h"

/*
 * Do many rows share their stamps, and does this column, with few different cells, tell them apart?
 */
bool interleave_splits_stamps(const struct samples *samples, size_t column, size_t time_column);
/* Do the cells count from 0 to some small number, again and again? */
bool interleave_counts_up(const struct samples *samples, size_t column);

/* The first stamps of a table, repeats included. All zeros is none. */
struct bursts {
	int64_t stamps_ns[2 * PERIOD_INTERVALS];
	size_t count;
};

/* How many rows come close together between even pauses, as the GPUs of one poll do; or 0. */
size_t interleave_burst_size(const struct bursts *b);
