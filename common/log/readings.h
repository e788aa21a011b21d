/* A block of one stream's readings: the unit that a reader gives, and that the figures work on. */
#pragma once

#include "common/log/model.h"

#define MAX_NUMBERS 3	       /* in a reading */
#define READINGS_MAX_COUNT 512 /* few enough for a block of each stream to stay in the cache */

/* An array of numbers: digits[i] x 10^exp, or in_full[i] where no one exponent serves them all. */
struct numbers {
	const int64_t *digits;
	int exp;
	const struct number *in_full;
};

static inline struct number numbers_at(const struct numbers *n, size_t i)
{
	if (n->in_full)
		return n->in_full[i];

	struct number number = n->digits ? number_from_int(n->digits[i]) : (struct number){ 0 };
	number.exp = (int16_t)n->exp;
	return number;
}

/* From 1 to READINGS_MAX_COUNT consecutive readings, in time order. All are missing for the same
 * reason or none is, and all are estimated or none is. */
struct readings {
	uint32_t stream;
	size_t count;
	const int64_t *times_ns;
	int64_t longest_step_ns; /* if not 0: each time is later than the one before, by at most
				    this */
	enum missing missing;
	bool estimated;
	bool after_loss; /* readings just before the first were lost */
	/* The values, then the extra numbers. Those that the readings lack are all zeros. */
	struct numbers numbers[MAX_NUMBERS];
	char *const *states; /* for a state: the names, by value */
};

static inline struct reading readings_at(const struct readings *b, size_t i)
{
	struct number value = numbers_at(&b->numbers[0], i);

	return (struct reading){
		.time_ns = b->times_ns[i],
		.stream = b->stream,
		.missing = b->missing,
		.estimated = b->estimated,
		.after_loss = b->after_loss && !i,
		.value = value,
		.extra = { numbers_at(&b->numbers[1], i), numbers_at(&b->numbers[2], i) },
		.state = b->states && !b->missing ? b->states[value.digits] : "",
	};
}

/* A block of one reading, which it points into. It has a state's number, but not its name. */
static inline struct readings readings_of(const struct reading *r)
{
	return (struct readings){
		.stream = r->stream,
		.count = 1,
		.times_ns = &r->time_ns,
		.missing = r->missing,
		.estimated = r->estimated,
		.after_loss = r->after_loss,
		.numbers = { { .in_full = &r->value },
			     { .in_full = &r->extra[0] },
			     { .in_full = &r->extra[1] } },
	};
}

static inline struct readings readings_part(struct readings b, size_t first, size_t count)
{
	b.count = count;
	b.times_ns += first;
	b.after_loss &= !first;
	for (struct numbers *n = b.numbers; n < b.numbers + MAX_NUMBERS; n++) {
		n->digits = n->digits ? n->digits + first : NULL;
		n->in_full = n->in_full ? n->in_full + first : NULL;
	}
	return b;
}

static inline int64_t readings_last_ns(const struct readings *b)
{
	return b->times_ns[b->count - 1];
}
