#include "common/log/column.h"

#include <endian.h>

enum { COLUMN_STEPS, COLUMN_IN_FULL };

#define USUAL_STEP_SAMPLE 15
#define STRETCH 64 /* bytes: one for each bit of a word */

static uint64_t magnitude(int64_t value)
{
	return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static int64_t common_divisor(const int64_t *steps, size_t count)
{
	uint64_t divisor = 0;

	for (size_t i = 0; i < count && divisor != 1; i++) {
		/* In this order, a step that is a multiple of the divisor takes one division. */
		uint64_t other = divisor;

		for (divisor = magnitude(steps[i]); other;) {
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

/* Bit i is set if byte i of a stretch is the last of a varint. */
static uint64_t last_bytes(const uint8_t *stretch)
{
	uint64_t bits = 0;

#pragma GCC unroll 8
	for (int i = 0; i < STRETCH; i += 8) {
		uint64_t word;

		/* The product brings the eight high bits together in its top byte. */
		memcpy(&word, stretch + i, sizeof(word));
		bits |= (le64toh(~word) & 0x8080808080808080) * 0x0002040810204081 >> 56 << i;
	}
	return bits;
}

/*
 * Reads values from the next stretch of bytes, up to a deviation that is 0 or over two bytes long.
 * Noisy data has few of those. Read in turn, each varint would wait for the length of the one
 * before. So one is decoded at every byte, in a loop that the compiler vectorizes, and those that
 * really start there are picked out. Returns where the values end.
 */
static int64_t *read_stretch(struct column *c, int64_t *values)
{
	const uint8_t *bytes = c->data.at;
	uint64_t starts = last_bytes(bytes) << 1 | 1, value = c->value;
	uint64_t usual_step = c->usual_step, divisor = c->divisor;
	int16_t deviations[STRETCH];
	int at = 0;

	for (int i = 0; i < STRETCH; i++) {
		uint16_t first = bytes[i], second = bytes[i + 1] & (uint16_t) - (first >> 7);
		uint16_t unless_longer = (uint16_t)((second >> 7) - 1);
		uint16_t coded = (uint16_t)((first & 0x7f) | second << 7) & unless_longer;

		deviations[i] = (int16_t)(coded >> 1 ^ -(coded & 1));
	}
	/* The last varint that starts here is left for the next stretch. */
	while ((starts &= starts - 1) && deviations[at]) {
		value += (usual_step + (uint64_t)deviations[at]) * divisor;
		*values++ = (int64_t)value;
		at = __builtin_ctzll(starts);
	}
	c->value = value;
	c->data.at += at;
	return values;
}

static void read_integers(struct column *c, size_t count, int64_t *values)
{
	for (int64_t *end = values + count; values < end;) {
		int64_t *before = values;

		if (!c->usual_left && end - values >= STRETCH && cursor_left(&c->data) > STRETCH)
			values = read_stretch(c, values);
		if (values - before >= STRETCH / 4)
			continue;

		/* This data is not noisy, or little is left. */
		struct column in_registers = *c;
		for (int64_t *last = end - values > STRETCH ? values + STRETCH : end;
		     values < last;)
			*values++ = column_next_integer(&in_registers);
		*c = in_registers;
	}
}

struct numbers column_read(struct column *c, size_t count, union column_room *room)
{
	if (c->in_full) {
		for (size_t i = 0; i < count; i++)
			room->in_full[i] = decode_number(&c->data);
		return (struct numbers){ .in_full = room->in_full };
	}
	read_integers(c, count, room->digits);
	return (struct numbers){ .digits = room->digits, .exp = c->exp };
}
