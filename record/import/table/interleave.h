/* Signs in a table's first rows that they take turns among several devices. */
#pragma once

#include "record/import/csv_reader.h"

/* In these, rows with equal `groups` are those that the columns so far do not tell apart. */

/* Do many rows share their stamps, and does this column, with few different cells, tell them apart?
 */
bool interleave_splits_stamps(const struct samples *samples, const uint64_t *groups, size_t column,
			      size_t time_column);
/* Does this column, with few different cells, come back to one that it had left? */
bool interleave_returns(const struct samples *samples, const uint64_t *groups, size_t column);

/* Do the cells count up through a few small numbers, again and again? */
bool interleave_counts_up(const struct samples *samples, size_t column);
size_t interleave_distinct_cells(const struct samples *samples, size_t column);
/*
 * Is each cell far more like the one `turns` rows before it than like the one just before, as when
 * a busy and an idle GPU alternate?
 */
bool interleave_repeats_every(const struct samples *samples, size_t column, size_t turns);
/* Is each name or small index mostly followed by the one that followed it the time before? */
bool interleave_cycles(const struct samples *samples, size_t column);
