#include "record/import/table/interleave.h"

#include <math.h>

#define MAX_INDEX_STEP 7 /* a job may have only some GPUs of a machine */
#define MIN_ROUNDS 3
#define LIKENESS_RATIO 4

static const char *cell_at(const struct samples *samples, size_t row, size_t column)
{
	return samples->items[row].cells.items[column];
}

static bool are_equal(const struct samples *samples, size_t a, size_t b, size_t column)
{
	return !strcmp(cell_at(samples, a, column), cell_at(samples, b, column));
}

size_t interleave_distinct_cells(const struct samples *samples, size_t column)
{
	struct names seen = { 0 };

	for (size_t i = 0; i < samples->count; i++)
		names_add(&seen, cell_at(samples, i, column));

	size_t count = seen.count;
	names_clear(&seen);
	return count;
}

/* The latest row of the same group before this one, from `first` on; or NAMES_NONE. */
static size_t row_before(const uint64_t *groups, size_t first, size_t row)
{
	for (size_t i = row; i-- > first;)
		if (groups[i] == groups[row])
			return i;
	return NAMES_NONE;
}

bool interleave_splits_stamps(const struct samples *samples, const uint64_t *groups, size_t column,
			      size_t time_column)
{
	size_t shared = 0, first = 0, most_rows = 0;

	for (size_t i = 0; i < samples->count; i++) {
		if (!are_equal(samples, i, first, time_column))
			first = i;

		size_t before = row_before(groups, first, i);
		if (before != NAMES_NONE && are_equal(samples, i, before, column))
			return false;
		shared += before != NAMES_NONE;
		most_rows = i - first + 1 > most_rows ? i - first + 1 : most_rows;
	}
	/* With room for a damaged cell and a row of totals. */
	return shared && 4 * shared >= samples->count &&
	       interleave_distinct_cells(samples, column) <= most_rows + 2;
}

bool interleave_returns(const struct samples *samples, const uint64_t *groups, size_t column)
{
	if (3 * interleave_distinct_cells(samples, column) > 2 * samples->count)
		return false;
	for (size_t i = 0; i < samples->count; i++) {
		bool had_left = false;

		if (cell_read(cell_at(samples, i, column), '.').type == CELL_MISSING)
			continue;
		for (size_t k = i; (k = row_before(groups, 0, k)) != NAMES_NONE;) {
			if (!are_equal(samples, i, k, column))
				had_left |= cell_read(cell_at(samples, k, column), '.').type !=
					    CELL_MISSING;
			else if (had_left)
				return true;
			else
				break;
		}
	}
	return false;
}

/* Or -1. */
static int64_t whole_number(const char *text)
{
	struct number n;

	return number_parse(text, &n) && !n.exp && !n.negative && n.digits < INT32_MAX
		       ? (int64_t)n.digits
		       : -1;
}

bool interleave_counts_up(const struct samples *samples, size_t column)
{
	int64_t last = -1;
	size_t turns = 0;

	for (; turns < samples->count; turns++) {
		int64_t index = whole_number(cell_at(samples, turns, column));

		if (index <= last || index > last + 1 + MAX_INDEX_STEP)
			break;
		last = index;
	}

	/* Indices that are not simply 0, 1, 2... could be a light load, so they need more rounds.
	 */
	size_t rows = last + 1 == (int64_t)turns ? turns + 1 : MIN_ROUNDS * turns;
	if (turns < 2 || samples->count < rows)
		return false;
	for (size_t i = turns; i < samples->count && (i < rows || i < 2 * turns); i++)
		if (!are_equal(samples, i, i - turns, column))
			return false;
	/* With room for a damaged cell and a row of totals. */
	return interleave_distinct_cells(samples, column) <=
	       turns + (samples->count > 4 * turns ? 2 : 0);
}

bool interleave_cycles(const struct samples *samples, size_t column)
{
	size_t distinct = interleave_distinct_cells(samples, column), in_step = 0;

	for (size_t i = 1; i < samples->count; i++) {
		const char *text = cell_at(samples, i, column);
		size_t before = i - 1;

		/* A load may go up and down too, but between numbers that are no indices. */
		if (cell_read(text, '.').type != CELL_TEXT &&
		    (uint64_t)whole_number(text) > MAX_INDEX_STEP + distinct)
			return false;
		while (before && !are_equal(samples, before - 1, i - 1, column))
			before--;
		in_step += before && are_equal(samples, before, i, column) &&
			   !are_equal(samples, i, i - 1, column);
	}
	return in_step >= MIN_ROUNDS && in_step >= distinct &&
	       4 * in_step >= 3 * (samples->count - distinct - 1);
}

static double distance(const struct samples *samples, size_t a, size_t b, size_t column)
{
	struct parsed_cell x = cell_read(cell_at(samples, a, column), '.');
	struct parsed_cell y = cell_read(cell_at(samples, b, column), '.');

	if (x.type == CELL_NUMBER && y.type == CELL_NUMBER)
		return fabs(number_difference(x.value, y.value));
	return !are_equal(samples, a, b, column);
}

bool interleave_repeats_every(const struct samples *samples, size_t column, size_t turns)
{
	double to_round_before = 0, to_row_before = 0;

	for (size_t i = turns; i < samples->count; i++) {
		to_round_before += distance(samples, i, i - turns, column);
		to_row_before += distance(samples, i, i - 1, column);
	}
	return samples->count >= MIN_ROUNDS * turns &&
	       to_row_before > LIKENESS_RATIO * to_round_before;
}
