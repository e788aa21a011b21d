/* The samples of all the runs, added up by stack. fill_table.c takes it through its steps. */
#pragma once

#include "common/cli/event_choice.h"
#include "common/run/replicates.h"
#include "symdiff/diff/weights.h"

#define NO_GROUP UINT32_MAX

struct replicate {
	int number;
	struct run_identity id;
	const char *workload; /* "" unless workloads are compared apart */
	uint32_t group;	      /* if --by names a tag of the run itself; else NO_GROUP */
	uint32_t unmet_tests; /* a bit for each test whose tag it lacks, and that then fails */
	bool is_damaged, is_left_out, is_folded;
	enum side side;
	unsigned repeats;		 /* further runs of its round that were averaged into it */
	ARRAY(struct weight_cell) cells; /* these number the profile's own stacks and groups */
	ARRAY(uint32_t) modules;
	double weight, samples, unfiltered_weight;
	uint64_t lost_samples;
};

/* A function at a site, which has one for each call that was inlined there. */
struct named_frame {
	const char *name, *file; /* the name is "" if there is none */
	uint32_t module;	 /* as a site's */
	bool inlined, has_line;
	bool is_dropped; /* since the other side does not know of inlining */
	uint32_t function;
};

struct frame_span {
	uint32_t first, count;
};

struct side_profile {
	struct side_totals totals;
	double *site_weights;	   /* by site: of the samples that it is innermost in */
	struct frame_span *spans;  /* by site; empty if this side has no such site */
	const char **module_paths; /* by module, from 1; NULL if this side has no such module */
	ARRAY(struct named_frame) frames;
};

/* All zeros is empty. */
struct profile {
	ARRAY(struct replicate) runs;
	struct names module_keys, site_keys;
	ARRAY(struct mapping) modules;	 /* moved to one address, so that all runs agree */
	ARRAY(struct stack_frame) sites; /* the distinct frames; `mapping` is a module, from 1 */
	struct names stacks;		 /* arrays of uint32_t sites, innermost first */
	struct names groups;		 /* the values of --by */
	struct run_set set;
	bool separates_workloads;
	struct event_choice event;
	struct names tag_keys;	      /* of the samples and the runs */
	uint32_t tests_on_runs;	      /* a bit for each test whose tag some run has */
	ARRAY(double) folded_weights; /* of the first lines */

	double sample_weight; /* the mean */
	struct side_profile sides[SIDE_COUNT];
	ARRAY(struct function) functions;
	struct names strings;
};

void profile_free(struct profile *p);
void replicate_free(struct replicate *run);
