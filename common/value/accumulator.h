/* One stream's figures over some time: a cell, a phase with all its visits, or a run. */
#pragma once

#include "common/log/model.h"
#include "common/value/distribution.h"
#include "common/value/span.h"

/* Spans gathered until they are long enough to have a rate. */
struct rate_group {
	double mass;
	int64_t length_ns;
	bool has_short;
};

/* What only summaries need. All zeros is empty. */
struct tally_detail {
	struct distribution distribution;
	ARRAY(int64_t) state_ns; /* time in each state, by its number; it may lack the last ones */
};

struct tally {
	struct tally_detail *detail;
	uint64_t readings;
	int64_t covered_ns;
	int64_t gap_ns; /* besides covered_ns: time over which an increase was only spread evenly */
	bool estimated; /* a partial count was scaled up */

	/* The rest is read through tally_figure(). */
	bool has_total;
	double total, total_error, gap_total;
	double lone_sum, min, max, linear, hold;
	uint64_t lone_count;
	struct rate_group group, last_group;
	int64_t rated_ns; /* where the piece that joined a group last ended */
};

enum figure {
	FIGURE_MEAN,	       /* over the covered time */
	FIGURE_MEAN_WITH_GAPS, /* as summaries give it */
	FIGURE_TOTAL,
	FIGURE_MIN,
	FIGURE_MAX,
	FIGURE_LINEAR, /* these two are the value at the start of the time taken last */
	FIGURE_HOLD,
};

/* detail may be NULL. Otherwise the caller owns it, and tally_detail_free() releases it. */
void tally_init(struct tally *t, struct tally_detail *detail);
void tally_detail_free(struct tally_detail *detail);
/* `to` is a fresh tally, with a detail if `from` has one. */
void tally_copy(struct tally *to, const struct tally *from);
/* Call it after the last timeline_take() and before asking for figures. */
void tally_finish(struct tally *t, const struct stream *s);

/*
 * NAN if there is no such figure. For a state, each figure but the total is the number of the state
 * in force at the start, or else of the first one seen. duration_ns is all the time that the tally
 * stands for, over which an instant amount has its rate.
 */
double tally_figure(const struct tally *t, const struct stream *s, enum figure figure,
		    int64_t duration_ns);
/* Weighted by time; needs the detail. */
double tally_percentile(const struct tally *t, double percent);

/* The part of a span from from_ns to to_ns, which holds `mass` if it has one. */
struct piece {
	const struct span *span;
	int64_t from_ns, to_ns;
	double mass;
	bool has_reading; /* it takes the span's reading too */
	bool is_first;	  /* it starts where the time being taken does */
	double rate_scale;
	int64_t shortest_rate_ns;
};

void tally_add(struct tally *t, const struct piece *p);
/* Whole spans with a length, each with its readings, none of which starts the time being taken.
 * `like` gives the rate's scale and shortest time. */
void tally_add_chain(struct tally *t, const struct chain *c, const struct piece *like);

/* Stretches of one length, end to end. */
struct cells {
	int64_t from_ns, step_ns;
	size_t count;
};

/*
 * For a chain of lines that starts no later than the cells: the figure that a tally of each cell
 * would give, as far as the chain covers them whole. Returns for how many cells, and sets *passed
 * to the number of lines that end before the last of those does.
 */
size_t tally_line_cells(const struct chain *lines, struct cells cells, enum figure figure,
			double *figures, size_t *passed);
