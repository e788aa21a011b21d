#include "common/log/column.h"

enum { COLUMN_STEPS, COLUMN_IN_FULL };

#define USUAL_STEP_SAMPLE 15

static uint64_t magnitude(int64_t value)
{
	return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static int64_t common_divisor(const int64_t *steps, size_t count)
{
	uint64_t divisor = 0;

	for (size_t i = 0; i < count && divisor != 1; i++) {
		for (uint64_t other = magnitude(steps[i]); other;) {
			uint64_t rest = divisor % other;

			divisor = other;
			other = rest;
		}
	}
	return divisor && divisor <= INT64_MAX ? (int64_t)divisor : 1;
}

/* The median of a few steps, evenly spread. */
static int64_t usual_step(const int64_t *steps, size_t count)
{
	int64_t sorted[USUAL_STEP_SAMPLE] = { 0 };
	size_t taken = count < USUAL_STEP_SAMPLE ? count : USUAL_STEP_SAMPLE;

	for (size_t i = 0; i < taken; i++) {
		int64_t step = steps[i * count / taken];
		size_t at = i;

		for (; at && sorted[at - 1] > step; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = step;
	}
	return sorted[taken / 2];
}

/* Noisy data needs one byte or two at random, so a branch here would often be mispredicted. */
static uint8_t *put_varint(uint8_t *at, uint64_t value)
{
	for (; value >= 0x4000; value >>= 7)
		*at++ = (uint8_t)(value | 0x80);

	unsigned has_second = value >= 0x80;
	at[0] = (uint8_t)(value | has_second << 7);
	at[1] = (uint8_t)(value >> 7);
	return at + 1 + has_second;
}

/* The last step is not the usual one. */
static void add_steps(struct bytes *out, const int64_t *steps, size_t count, int64_t usual)
{
	uint8_t *at = bytes_room(out, 10 * count + 1);

	for (size_t i = 0; i < count;) {
		size_t first = i++;

		at = put_varint(at, zigzag((int64_t)((uint64_t)steps[first] - (uint64_t)usual)));
		if (steps[first] != usual)
			continue;
		while (steps[i] == usual)
			i++;
		at = put_varint(at, i - first - 1);
	}
	out->size = (size_t)(at - out->data);
}

void column_encode_integers(struct bytes *out, int64_t *values, size_t count, int exp)
{
	bytes_add_uint(out, COLUMN_STEPS);
	bytes_add_int(out, exp);
	bytes_add_int(out, count ? values[0] : 0);
	if (count < 2)
		return;

	int64_t *steps = values;
	count--;
	for (size_t i = 0; i < count; i++)
		steps[i] = (int64_t)((uint64_t)values[i + 1] - (uint64_t)values[i]);
	int64_t divisor = common_divisor(steps, count);
	for (size_t i = 0; divisor > 1 && i < count; i++)
		steps[i] /= divisor;

	int64_t usual = usual_step(steps, count);
	while (count && steps[count - 1] == usual)
		count--;
	if (!count && !usual)
		return;
	bytes_add_uint(out, (uint64_t)divisor);
	bytes_add_int(out, usual);
	add_steps(out, steps, count, usual);
}

void column_encode(struct bytes *out, const struct number *values, size_t count, int64_t *scratch)
{
	int exp = 0;
	size_t fit = 0;

	for (size_t i = 0; i < count; i++)
		if (values[i].exp < exp)
			exp = values[i].exp;
	for (; fit < count; fit++) {
		struct number n = values[fit];

		if (n.exp == exp && !n.negative && n.digits <= INT64_MAX)
			scratch[fit] = (int64_t)n.digits;
		else if (!number_in_units(n, exp, &scratch[fit]))
			break;
	}
	if (fit == count) {
		column_encode_integers(out, scratch, count, exp);
		return;
	}
	bytes_add_uint(out, COLUMN_IN_FULL);
	for (size_t i = 0; i < count; i++)
		encode_number(out, values[i]);
}

void column_open(struct column *c, struct cursor encoded)
{
	*c = (struct column){ .data = encoded };
	c->in_full = cursor_bounded(&c->data, COLUMN_IN_FULL) == COLUMN_IN_FULL;
	if (c->in_full)
		return;
	c->exp = (int16_t)unzigzag(cursor_bounded(&c->data, zigzag(NUMBER_MAX_EXP)));
	c->value = (uint64_t)cursor_int(&c->data);
	if (cursor_left(&c->data)) {
		c->divisor = cursor_uint(&c->data);
		c->usual_step = (uint64_t)cursor_int(&c->data);
	}
	/* Start one usual step early, so that the first value is read as the others are. */
	c->value -= c->usual_step * c->divisor;
	c->usual_left = 1;
}

struct numbers column_read(struct column *c, size_t count, union column_room *room)
{
	if (c->in_full) {
		for (size_t i = 0; i < count; i++)
			room->in_full[i] = decode_number(&c->data);
		return (struct numbers){ .in_full = room->in_full };
	}

	struct column in_registers = *c;
	for (size_t i = 0; i < count; i++)
		room->digits[i] = column_next_integer(&in_registers);
	*c = in_registers;
	return (struct numbers){ .digits = room->digits, .exp = c->exp };
}
