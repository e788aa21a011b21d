#include "record/import/table/interleave.h"

#include "common/base/clock.h"

#define MAX_TURNS 64
#define ROUNDS_CHECKED 4
#define MIN_BURSTS 3
#define PAUSE_RATIO 3

static const char *cell_at(const struct samples *samples, size_t row, size_t column)
{
	return samples->items[row].cells.items[column];
}

bool interleave_splits_stamps(const struct samples *samples, size_t column, size_t time_column)
{
	struct names seen = { 0 };
	size_t shared = 0, alike = 0, group = 0, largest_group = 0;

	for (size_t i = 0; i < samples->count; i++) {
		bool shares = i && !strcmp(cell_at(samples, i, time_column),
					   cell_at(samples, i - 1, time_column));

		names_add(&seen, cell_at(samples, i, column));
		shared += shares;
		alike += shares &&
			 !strcmp(cell_at(samples, i, column), cell_at(samples, i - 1, column));
		group = shares ? group + 1 : 1;
		largest_group = group > largest_group ? group : largest_group;
	}

	/* With room for a damaged cell and a row of totals. */
	bool has_few = seen.count <= largest_group + 2;
	names_clear(&seen);
	return shared && 4 * shared >= samples->count && !alike && has_few;
}

/* How many different cells a column goes through again and again, in one order; or 0. */
static size_t count_turns(const struct samples *samples, size_t column)
{
	struct names seen = { 0 };
	size_t turns = 0;

	while (turns < samples->count && names_add(&seen, cell_at(samples, turns, column)) == turns)
		turns++;
	names_clear(&seen);
	for (size_t i = turns; i < samples->count && i < ROUNDS_CHECKED * turns; i++)
		if (strcmp(cell_at(samples, i, column), cell_at(samples, i - turns, column)) != 0)
			return 0;
	return turns >= 2 && turns <= MAX_TURNS ? turns : 0;
}

bool interleave_counts_up(const struct samples *samples, size_t column)
{
	size_t turns = count_turns(samples, column);

	for (size_t i = 0; i < turns; i++) {
		struct number n;

		if (!number_parse(cell_at(samples, i, column), &n) || n.exp || n.digits != i)
			return false;
	}
	return turns && samples->count > turns;
}

static bool comes_in_bursts(const struct bursts *b, size_t size)
{
	int64_t longest_within_ns = 0, shortest_pause_ns = INT64_MAX;

	for (size_t i = 1; i < b->count; i++) {
		int64_t step_ns = b->stamps_ns[i] - b->stamps_ns[i - 1];

		if (i % size)
			longest_within_ns = max_ns(longest_within_ns, step_ns);
		else
			shortest_pause_ns = min_ns(shortest_pause_ns, step_ns);
	}
	return shortest_pause_ns / PAUSE_RATIO > longest_within_ns;
}

size_t interleave_burst_size(const struct bursts *b)
{
	for (size_t size = 2; size * MIN_BURSTS <= b->count; size++)
		if (comes_in_bursts(b, size))
			return size;
	return 0;
}
