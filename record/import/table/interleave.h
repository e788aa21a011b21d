/* Signs that a table's rows take turns among several devices. */
#ifndef RECORD_IMPORT_TABLE_INTERLEAVE_H
#define RECORD_IMPORT_TABLE_INTERLEAVE_H

#include "record/import/period.h"
#include "record/import/sheet.h"

/* How many different cells a column goes through again and again, in one order; or 0. */
size_t interleave_turns(const struct samples *samples, size_t column);
/* Do the cells count from 0 to some small number, again and again? */
bool interleave_counts_up(const struct samples *samples, size_t column);

/* The first stamps of a table, repeats included. All zeros is none. */
struct bursts {
	int64_t stamps_ns[2 * PERIOD_INTERVALS];
	size_t count;
};

/* How many rows come close together between even pauses, as the GPUs of one poll do; or 0. */
size_t interleave_burst_size(const struct bursts *b);

#endif
