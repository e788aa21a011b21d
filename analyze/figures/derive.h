/* A tool's --derive expressions, tied in each run to the streams and results that they name. */
#pragma once

#include "analyze/figures/expression.h"
#include "common/base/intern.h"
#include "common/log/reader.h"

struct bound_stream {
	const struct stream *stream;
	uint32_t id;
};

struct binding {
	ARRAY(struct bound_stream) streams; /* the one of that name, or all that a glob matches */
	const struct stream *stream;	    /* the first of them; NULL if the run has none */
	double result;			    /* NAN if the run has none of that name */
	bool was_stream, was_result;	    /* in any run so far */
};

struct derived {
	struct expression expression;
	struct binding *bindings; /* one for each term */
	double *values;
};

/* All zeros is none. */
struct derivations {
	struct derived *items;
	size_t count, capacity;
	struct names offered;
};

int derive_add(struct derivations *d, const char *text, struct error *err);
void derive_free(struct derivations *d);

/* Give it every event but the readings. Returns true for a stream that an expression needs. */
bool derive_follow(struct derivations *d, const struct log_event *event);
/*
 * Fails if an expression makes no sense for the run so far, as when it divides a result by a rate.
 */
int derive_check_run(const struct derivations *d, struct error *err);
/* Fails, listing what there is, if a name was in no run. */
int derive_check_names(const struct derivations *d, struct error *err);
/* Does it use nothing but results, and so have one value for the whole run? */
bool derived_is_of_results(const struct derived *d);

/* The time that an expression is evaluated over. */
struct stretch {
	const struct tally *const *tallies; /* by stream; NULL where there is none */
	size_t tally_count;
	int64_t duration_ns;
	enum figure mean; /* which of the two means a bare stream stands for */
	bool is_part;	  /* of the run, so that `wall` is its duration */
};

/* NAN if a figure that it needs is missing. */
double derived_value(const struct derived *d, const struct stretch *stretch);
