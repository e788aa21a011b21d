/* --average: the rows of all runs, gathered by their time. Memory grows with one run's rows. */
#pragma once

#include "analyze/resample/print_grid.h"

#define AVERAGE_MAX_CELLS 20000000
#define AVERAGE_MIXED "(mixed)"

/* All zeros is empty. */
struct grid_average {
	struct names times; /* numbered as the rows are */
	ARRAY(struct average_row) rows;
	struct names texts;
	size_t cells;
};

int grid_average_add(struct grid_average *a, const struct grid_row *row, size_t cell_count,
		     struct error *err);
/* Each cell is the mean of the runs that have a value there. Text on which they differ is
 * AVERAGE_MIXED. */
void grid_average_print(struct grid_average *a, struct grid_printer *printer);
void grid_average_free(struct grid_average *a);
