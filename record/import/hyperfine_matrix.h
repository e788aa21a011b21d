/*
 * hyperfine runs each command with each set of parameters, and saves the results as a flat list.
 * This finds the variant and the workload of each again.
 */
#pragma once

#include "common/base/intern.h"
#include "record/import/json.h"

/* One of the file's results. */
struct hyperfine_entry {
	json_t *json, *parameters;
	const char *name;
	size_t place;		  /* in the file */
	size_t variant, workload; /* the workload is NAMES_NONE outside a matrix */
};

/* Set the first three members and zero the rest. */
struct hyperfine_matrix {
	struct import *im;
	struct hyperfine_entry *entries;
	size_t count;
	struct names variants, workloads;
};

/* Names each entry's variant and workload, and sorts the entries by them. */
void hyperfine_matrix_arrange(struct hyperfine_matrix *m);
