/*
 * The samples of all the runs, added up by stack. It is filled in steps: profile_gather(), then
 * profile_choose_sides(), profile_name() and profile_identify().
 */
#ifndef SYMDIFF_DIFF_PROFILE_H
#define SYMDIFF_DIFF_PROFILE_H

#include "common/base/names.h"
#include "common/cli/event_choice.h"
#include "common/cli/input.h"
#include "symdiff/diff/settings.h"

#define NO_GROUP UINT32_MAX

/* The weight of one stack, in one run and under one value of --by. */
struct cell {
	uint32_t stack, group;
	double weight;
};

struct replicate {
	int number;
	size_t operand;
	char *variant, *workload, *exit_status;
	double variant_index; /* NAN if the log has none */
	uint32_t group;	      /* if --by names a tag of the run itself; else NO_GROUP */
	uint32_t unmet_tests; /* a bit for each test whose tag it lacks, and that then fails */
	bool is_damaged, is_left_out, is_folded;
	enum side side;
	ARRAY(struct cell) cells;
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
	const char *name;
	size_t runs;
	double weight, unfiltered_weight, unresolved_weight;
	uint64_t lost_samples;
	double *site_weights;	   /* by site: of the samples that it is innermost in */
	struct frame_span *spans;  /* by site; empty if this side has no such site */
	const char **module_paths; /* by module, from 1; NULL if this side has no such module */
	ARRAY(struct named_frame) frames;
};

/* The same on both sides. */
struct function {
	const char *name, *file, *module;
};

/* All zeros is empty. */
struct profile {
	ARRAY(struct replicate) runs;
	struct names module_keys, site_keys;
	ARRAY(struct mapping) modules;	 /* moved to one address, so that all runs agree */
	ARRAY(struct stack_frame) sites; /* the distinct frames; `mapping` is a module, from 1 */
	struct names stacks;		 /* arrays of uint32_t sites, innermost first */
	struct names groups;		 /* the values of `by` */
	const char *by;
	bool by_is_implied; /* by the workloads, not asked for with --by */
	struct event_choice event;
	struct names tag_keys;	      /* of the samples and the runs */
	uint32_t tests_on_runs;	      /* a bit for each test whose tag some run has */
	ARRAY(double) folded_weights; /* of the first lines */

	double sample_weight; /* the mean */
	struct side_profile sides[SIDE_COUNT];
	ARRAY(struct function) functions;
	struct names strings;
};

int profile_gather(struct profile *p, struct input *in, const struct diff_settings *s,
		   struct error *err);
/* Leaves in `runs` only those to compare. Fails unless both sides have samples. */
int profile_choose_sides(struct profile *p, const struct diff_settings *s, struct error *err);
/* Runs gpusymbolize on each side's sites. */
int profile_name(struct profile *p, const struct diff_settings *s, struct error *err);
/* Decides which frames, on either side, are the same function. */
void profile_identify(struct profile *p);
void profile_free(struct profile *p);
void replicate_free(struct replicate *run);

/* A copy that lasts as long as the profile. Equal strings get the same one. */
const char *profile_string(struct profile *p, const char *text);

struct function_list {
	uint32_t *items;
	size_t count, capacity;
};

/* A stack's functions, innermost first; inlined ones only if asked for. There is at least one. */
void profile_stack_functions(const struct profile *p, enum side side, uint32_t stack,
			     bool with_inlined, struct function_list *functions);

static inline const uint32_t *profile_stack_sites(const struct profile *p, uint32_t stack,
						  size_t *count)
{
	*count = p->stacks.items[stack].size / sizeof(uint32_t);
	return (const uint32_t *)p->stacks.items[stack].text;
}

#endif
