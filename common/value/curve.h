/* A stream as something to draw: pieces of line in the unit of its mean, with nothing in a gap. */
#pragma once

#include "common/value/reading_spans.h"

/* Segments come in time order. A state's segment holds the state's number, and a lone reading's has
 * no length. */
struct segment {
	int64_t from_ns, to_ns;
	double first, last;
};

struct curve {
	struct meter meter;
	void (*draw)(void *context, const struct segment *segment);
	void *context;
	/* Increases, in `last`: those that are too short for a rate so far, and the ones before. */
	struct segment short_rise, rise;
	double running_total;
};

/* Amounts at instants have no rate of their own, so they are drawn as their running total. */
static inline bool curve_is_running_total(const struct stream *s)
{
	return s->kind == KIND_AMOUNT && s->flags & STREAM_INSTANT;
}

/* The caller frees it. */
char *curve_unit(const struct stream *s);
void curve_init(struct curve *c, const struct stream *stream, int64_t max_gap_ns,
		void (*draw)(void *context, const struct segment *segment), void *context);
void curve_read(struct curve *c, const struct readings *b);
void curve_end(struct curve *c, int64_t end_ns);
void curve_free(struct curve *c);
