/*
 * Each stream's figures over a run, each of its phases and each of its ranges. Give it every event;
 * after LOG_RUN_END the scopes are complete, and they last until the next event.
 */
#pragma once

#include "analyze/figures/derive.h"
#include "analyze/figures/event_queue.h"
#include "analyze/figures/losses.h"
#include "analyze/figures/scope_launches.h"
#include "common/cli/selection.h"
#include "common/run/calls.h"
#include "common/value/timeline.h"

/* A run's phases may have this many names, and so may its ranges. Further ones are left out. */
#define FIGURES_MAX_SCOPES 100000
#define FIGURES_MAX_TALLIES 4000000 /* the same for names times streams */

struct scope_tally {
	struct tally tally; /* first, so that a pointer to it leads here */
	struct tally_detail detail;
	struct follower follower;
	int64_t blur_ns; /* timeline_blur_ns(), summed over the scope's starts and ends */
};

/* Of the visits that ended. */
struct visit_lengths {
	uint64_t count;
	double sum_ns;
	int64_t max_ns;
	struct distribution all; /* only with wants_detail */
};

/* The run as a whole, or a phase or range over the union of its visits. */
struct scope {
	char *name; /* a range that shares a phase's name is "NAME (range)" */
	bool is_range;
	bool unbalanced; /* a range was left open, or ended without being begun */
	uint64_t visits;
	int64_t start_ns, end_ns; /* of the first visit, and of the last */
	int64_t duration_ns;
	struct visit_lengths lengths;
	ARRAY(struct tally *) tallies;	/* by stream; NULL if it is not watched */
	struct scope_launches launches; /* of a range */

	uint64_t depth;	  /* visits now under way */
	int64_t since_ns; /* the time from then is not in duration_ns yet, while depth is above 0 */
};

struct figures;

struct figures_options {
	int64_t max_gap_ns;
	bool wants_detail;		 /* percentiles, and the time in each state */
	struct selection *streams;	 /* NULL for all */
	struct derivations *derivations; /* may be NULL */
	struct selection *phases;	 /* if set, ranges that it does not match are left out */
	bool fold_numbers;
	bool whole_run_only; /* labels are ignored */
	/* If set, it chooses the streams in place of `streams`. */
	bool (*wants_stream)(const struct figures *f, const struct stream *stream);
};

/* Set `options` and zero the rest. */
struct figures {
	struct figures_options options;
	const struct log_run *run;
	ARRAY(struct scope *) scopes; /* PHASE_ALL, then the others in the order that they start */
	ARRAY(bool) selected;	      /* by stream; others may be watched for --derive alone */

	struct losses losses;

	struct timeline *timeline;
	size_t name_counts[2]; /* of phases, and of ranges */
	bool has_phases, has_too_many_names;
	ARRAY(uint32_t) watched;
	struct names scope_keys;
	struct visits visits;
	struct event_queue labels; /* and the launches between them */
	struct calls calls;
	bool counts_launches; /* a stream that counts them is watched */
	uint64_t launches;
	struct error queue_failure;
	int64_t taken_ns;
};

int figures_take(struct figures *f, const struct log_event *event, struct error *err);
/* After the last run: fails if -e or --derive named something that no run had. */
int figures_check_names(const struct figures *f, struct error *err);
void figures_free(struct figures *f);

/* NAN if there is none. FIGURE_MEAN counts an increase that was spread over a gap. */
double scope_figure(const struct figures *f, const struct scope *scope, uint32_t stream,
		    enum figure figure);
/* Were readings or counts of the stream lost in its time? */
bool scope_has_loss(const struct figures *f, const struct scope *scope, uint32_t stream);
double scope_derived(const struct scope *scope, const struct derived *derived);
