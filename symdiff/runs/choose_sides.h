/* Decides which runs are the base's and which the head's, and which of them are replicates. */
#pragma once

#include "symdiff/runs/run_list.h"

/* Drops the runs that must not count, and averages those of one round. With `is_quiet` it does not
 * repeat what it has said of the same runs in another list. */
int run_list_choose_sides(struct run_list *l, bool is_quiet, struct error *err);
