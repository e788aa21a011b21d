#include "symdiff/diff/change_parts.h"

#include <math.h>

/* Per run. */
struct kernel_sums {
	double time[SIDE_COUNT], launches[SIDE_COUNT];
};

static void add_run(const struct weight_table *t, const struct weight_run *run,
		    struct kernel_sums *kernels)
{
	double runs = (double)t->sides[run->side].runs;

	for (size_t i = 0; i < run->cells.count; i++) {
		const struct weight_cell *cell = &run->cells.items[i];
		size_t depth;
		struct kernel_sums *k = &kernels[*stack_items(&t->stacks, cell->stack, &depth)];

		if (cell->is_copy)
			continue;
		k->time[run->side] += cell->weight / runs;
		k->launches[run->side] += cell->count / runs;
	}
}

/*
 * A kernel's time is its launches times the time of each, so the logarithms of their ratios add up.
 * Its change is shared out as they are, which gives the same parts whichever side is the base.
 */
static double part_of_launches(const struct kernel_sums *k)
{
	double base = k->time[SIDE_BASE], rise = k->time[SIDE_HEAD] - base;
	double mean_time = rise && base ? rise / log1p(rise / base) : base;

	return mean_time * log(k->launches[SIDE_HEAD] / k->launches[SIDE_BASE]);
}

struct change_parts change_parts_of(const struct weight_table *t)
{
	AUTO_FREE struct kernel_sums *kernels = xcalloc(t->functions.count, sizeof(*kernels));
	struct change_parts parts = { 0 };

	for (size_t i = 0; i < t->runs.count; i++)
		add_run(t, &t->runs.items[i], kernels);
	for (const struct kernel_sums *k = kernels; k < kernels + t->functions.count; k++) {
		if (!k->launches[SIDE_BASE] || !k->launches[SIDE_HEAD]) {
			parts.went -= k->time[SIDE_BASE];
			parts.came += k->time[SIDE_HEAD];
			continue;
		}

		double part = part_of_launches(k);
		parts.launches += part;
		parts.each += k->time[SIDE_HEAD] - k->time[SIDE_BASE] - part;
		for (int side = 0; side < SIDE_COUNT; side++)
			parts.matched_pct[side] += 100 * k->time[side] *
						   (double)t->sides[side].runs /
						   t->sides[side].weight;
	}
	return parts;
}
