/* Variants by workloads, and the commands of each pair. */
#pragma once

#include "record/bench/options.h"
#include "record/bench/template.h"

#define MAX_CELLS 100000

struct workload {
	char *name;	    /* as in "size=1k,mode=on"; "" if there are no lists */
	int64_t iterations; /* 0 if nothing uses {iterations} */
	int reports;	    /* whether its runs end in a report: 1, 0 or NOT_GIVEN */
};

/* One variant on one workload. */
struct matrix_cell {
	size_t variant_index, workload_index;
	const char *variant;
	struct workload *workload;
	char *check_output; /* NULL without --check */
	char *program_path; /* NULL until it has been found */
};

struct matrix {
	const struct bench_options *options;
	char **variants;
	struct workload *workloads;
	struct matrix_cell *cells; /* a workload's are together */
	size_t variant_count, workload_count;
	bool first_list_gives_variants, uses_shell, calibrates;
};

/* Takes a zeroed matrix, which must be freed even after a failure. */
int matrix_build(struct matrix *m, const struct bench_options *o, void (*warn)(const char *text),
		 struct error *err);
void matrix_free(struct matrix *m);

static inline struct matrix_cell *matrix_cells(const struct matrix *m, size_t workload_index)
{
	return &m->cells[workload_index * m->variant_count];
}

const char *matrix_value(const struct matrix *m, const struct matrix_cell *cell, size_t parameter);
/* The caller frees these. */
char *matrix_command(const struct matrix *m, const struct matrix_cell *cell);
/* Gives the hook's command with {variant} and {program} filled in too. There may be one command for
 * all variants, one for each, or none, which gives NULL. */
char *matrix_hook(const struct matrix *m, const struct matrix_cell *cell,
		  const struct texts *hooks);
/* As in "variant 'new' on workload size=1k". */
char *cell_title(const struct matrix_cell *cell);
