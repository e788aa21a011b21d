#include "common/stats/ranks.h"

#include <math.h>
#include <stdbool.h>

#include "common/base/alloc.h"

struct ranked {
	double value;
	size_t score; /* twice the rank, so that a mean of ranks is whole */
	bool picked;  /* its score is part of the statistic */
};

static int by_value(const void *a, const void *b)
{
	double x = ((const struct ranked *)a)->value, y = ((const struct ranked *)b)->value;

	return COMPARE(x, y);
}

static void assign_scores(struct ranked *items, size_t count, double resolution)
{
	qsort(items, count, sizeof(*items), by_value);
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count; end++)
			if (items[end].value - items[first].value > resolution)
				break;
		for (size_t i = first; i < end; i++)
			items[i].score = first + 1 + end;
	}
}

struct score_sums {
	double all, squares, picked;
};

static struct score_sums sum_scores(const struct ranked *items, size_t count)
{
	struct score_sums sums = { 0 };

	for (size_t i = 0; i < count; i++) {
		double score = (double)items[i].score;

		sums.all += score;
		sums.squares += score * score;
		sums.picked += items[i].picked ? score : 0;
	}
	return sums;
}

/* Half a rank, which is a score of 1, is the continuity correction. */
static double normal_chance_up_to(double sum, double mean, double variance)
{
	return variance > 0 ? erfc((mean - sum - 1) / sqrt(2 * variance)) / 2 : 1;
}

static double sum_and_free(double *ways, size_t from, size_t count)
{
	double sum = 0;

	for (size_t i = from; i < from + count; i++)
		sum += ways[i];
	free(ways);
	return sum;
}

/* Of all subsets of the items, the share whose scores add up to `most` or less. */
static double share_of_subsets(const struct ranked *items, size_t count, size_t most)
{
	double *ways = xcalloc(most + 1, sizeof(*ways));
	size_t reach = 0;

	ways[0] = 1;
	for (size_t i = 0; i < count; i++) {
		size_t score = items[i].score;

		reach = reach + score < most ? reach + score : most;
		for (size_t sum = reach; sum >= score; sum--)
			ways[sum] += ways[sum - score];
	}
	return ldexp(sum_and_free(ways, 0, most + 1), -(int)count);
}

/* The same among the subsets of `size` items. Row j of the table counts the ways to pick j items by
 * how far their sum exceeds that of the j lowest, which keeps the rows short. */
static double share_of_subsets_sized(const struct ranked *items, size_t count, size_t size,
				     size_t most)
{
	double subsets = 1;

	for (size_t j = 0; j < size; j++) {
		most -= items[j].score;
		subsets = subsets * (double)(count - j) / (double)(j + 1);
	}

	size_t width = most + 1;
	double *ways = xcalloc((size + 1) * width, sizeof(*ways));

	ways[0] = 1;
	for (size_t i = 0; i < count; i++) {
		for (size_t j = i < size ? i + 1 : size; j && j + count > size + i; j--) {
			size_t excess = items[i].score - items[j - 1].score;
			double *row = ways + j * width;
			const double *fewer = row - width;

			for (size_t sum = excess; sum < width; sum++)
				row[sum] += fewer[sum - excess];
		}
	}
	return sum_and_free(ways, size * width, width) / subsets;
}

/* The statistic is the sum over the values below the shift. */
static double signed_rank_chance(const struct pairwise *p, struct ranked *items, double shift,
				 double resolution)
{
	size_t count = p->y_count;

	for (size_t i = 0; i < count; i++)
		items[i] = (struct ranked){ fabs(p->y[i] - shift), 0, p->y[i] < shift };
	assign_scores(items, count, resolution);
	for (; count && items->value <= resolution; count--)
		items++;

	struct score_sums sums = sum_scores(items, count);

	if (count <= RANKS_EXACT_PAIRS)
		return share_of_subsets(items, count, (size_t)sums.picked);
	return normal_chance_up_to(sums.picked, sums.all / 2, sums.squares / 4);
}

/* The statistic is the sum over y, ranked from the highest value down. */
static double rank_sum_chance(const struct pairwise *p, struct ranked *items, double shift,
			      double resolution)
{
	size_t count = p->x_count + p->y_count;

	for (size_t i = 0; i < p->x_count; i++)
		items[i] = (struct ranked){ -p->x[i], 0, false };
	for (size_t i = 0; i < p->y_count; i++)
		items[p->x_count + i] = (struct ranked){ shift - p->y[i], 0, true };
	assign_scores(items, count, resolution);

	struct score_sums sums = sum_scores(items, count);
	double n = (double)count, pairs = (double)pairwise_count(p), spread = 0;

	if (pairs <= RANKS_EXACT_PRODUCT)
		return share_of_subsets_sized(items, count, p->y_count, (size_t)sums.picked);
	for (size_t i = 0; i < count; i++)
		spread += pow((double)items[i].score - (n + 1), 2);
	return normal_chance_up_to(sums.picked, (double)p->y_count * (n + 1),
				   pairs * spread / (n * (n - 1)));
}

double ranks_chance_above(const struct pairwise *p, double shift, double resolution)
{
	AUTO_FREE struct ranked *items = xcalloc(p->x_count + p->y_count, sizeof(*items));
	double chance = p->x ? rank_sum_chance(p, items, shift, resolution)
			     : signed_rank_chance(p, items, shift, resolution);

	return chance;
}
