/* The samples of all the runs, added up by stack. fill_table.c takes it through its steps. */
#pragma once

#include "common/cli/event_choice.h"
#include "symdiff/runs/run_list.h"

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
	double *site_weights;	   /* by site: of the samples that it is innermost in */
	struct frame_span *spans;  /* by site; empty if this side has no such site */
	const char **module_paths; /* by module, from 1; NULL if this side has no such module */
	ARRAY(struct named_frame) frames;
};

/* Set the settings of `list`, and zero the rest. */
struct profile {
	struct run_list list;
	struct names module_keys, site_keys;
	ARRAY(struct mapping) modules;	 /* moved to one address, so that all runs agree */
	ARRAY(struct stack_frame) sites; /* the distinct frames; `mapping` is a module, from 1 */
	struct names stacks;		 /* arrays of uint32_t sites, innermost first */
	struct event_choice event;
	ARRAY(double) folded_weights; /* of the first lines */

	double sample_weight; /* the mean */
	struct side_profile sides[SIDE_COUNT];
	ARRAY(struct function) functions;
	struct names strings;
};

void profile_free(struct profile *p);
