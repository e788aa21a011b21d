/* The launches of all the runs, added up by kernel, and by what called it if that is wanted. */
#pragma once

#include "symdiff/runs/run_list.h"

/* A stack is a kernel, then its operator, its ranges and its phase. */
struct kernel_frame {
	uint32_t text;
	uint32_t is_launch; /* and not one of those that lead to it */
};

/* Set the first two members of `list`, and zero the rest. */
struct kernel_profile {
	struct run_list list;
	struct names texts;
	struct names frames;	  /* of struct kernel_frame */
	struct names stacks;	  /* arrays of uint32_t frames, innermost first */
	struct names range_names; /* some of them, for the error about a --per that matches none */
	bool was_recorded;	  /* launches were looked for in some run */
	uint32_t *function_of;	  /* by frame, once the kernels are matched */
};

static inline struct kernel_frame kernel_frame_at(const struct kernel_profile *k, size_t index)
{
	struct kernel_frame frame;

	memcpy(&frame, k->frames.items[index].text, sizeof(frame));
	return frame;
}

/* Matches the kernels of the two sides, and fills the table, whose strings are the profile's.
 * `is_quiet` is as for run_list_choose_sides(). */
int kernel_profile_fill_table(struct kernel_profile *k, struct weight_table *table, bool is_quiet,
			      struct error *err);
void kernel_profile_free(struct kernel_profile *k);
