/* A column of numbers: small steps from one to the next where that is exact, else each in full. */
#pragma once

#include "common/log/readings.h"
#include "common/log/record.h"

/* These append one column, and may overwrite values. */
void column_encode_integers(struct bytes *out, int64_t *values, size_t count, int exp);
/* scratch has room for `count` integers. */
void column_encode(struct bytes *out, const struct number *values, size_t count, int64_t *scratch);

struct column {
	struct cursor data;
	bool in_full;
	int16_t exp;
	uint64_t value, divisor, usual_step; /* all modulo 2^64 */
	uint64_t usual_left;		     /* steps still to come from a run of usual ones */
};

/* A bad column sets c->data.bad, here or when it is read. */
void column_open(struct column *c, struct cursor encoded);

static inline int64_t column_next_integer(struct column *c)
{
	uint64_t step = c->usual_step;

	if (c->usual_left) {
		c->usual_left--;
	} else if (c->data.at < c->data.end) {
		int64_t deviation = cursor_int(&c->data);

		if (!deviation)
			c->usual_left = cursor_uint(&c->data);
		step += (uint64_t)deviation;
	}
	c->value += step * c->divisor;
	return (int64_t)c->value;
}

/* Room for the values that are read from a column at once. */
union column_room {
	int64_t digits[READINGS_MAX_COUNT];
	struct number in_full[READINGS_MAX_COUNT];
};

/* The next `count` values, which lie in `room`. */
struct numbers column_read(struct column *c, size_t count, union column_room *room);
