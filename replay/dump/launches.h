/* The launches, a row each; and what the trace shares with that view. */
#pragma once

#include "replay/dump/view.h"

#define SHAPE_TEXT_SIZE 36

/* A run's kernels' names, demangled as they are needed. All zeros is empty. */
struct kernel_names {
	char **items; /* by name_id */
	size_t count, capacity;
};

const char *kernel_names_of(struct kernel_names *names, const struct launch *launch);
void kernel_names_clear(struct kernel_names *names);
/* A grid or a block, as "128x1x1"; NULL if it is not known. */
const char *shape_format(char text[SHAPE_TEXT_SIZE], const uint32_t shape[3]);

int dump_launches(struct dump *d, struct error *err);
