/* Several GPUs at a glance: a row for each, and one for all of them. */
#pragma once

#include "analyze/summary/cells.h"

/*
 * If the rows are of several GPUs, fills `combined` with the same rows, but for the GPUs' own, in
 * place of which it has a few for all of them together, such as gpu*.power. Returns whether it did.
 */
bool combine_gpus(const struct rows *rows, struct rows *combined);
bool is_of_all_gpus(const struct summary_row *row);
/* For one phase or range of s->all_rows. */
void print_gpu_table(struct summary_table *s, const char *phase);
