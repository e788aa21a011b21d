/* Exact decimal numbers, so that what was read is what is stored and printed. No locale applies. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NUMBER_MAX_EXP 400
/* Room for what any of the format functions write, with the NUL. */
#define NUMBER_TEXT_SIZE 80
/* Significant digits for a derived value, and for a raw one that has passed through a double. */
#define DIGITS_DERIVED 9
#define DIGITS_RAW 15

/* digits x 10^exp. All zeros is 0. */
struct number {
	uint64_t digits;
	int16_t exp;
	bool negative;
};

static inline struct number number_from_uint(uint64_t value)
{
	return (struct number){ .digits = value };
}

static inline struct number number_from_int(int64_t value)
{
	return (struct number){ .digits = value < 0 ? 0 - (uint64_t)value : (uint64_t)value,
				.negative = value < 0 };
}

/* digits x 10^exp, as in number_decimal(1, -3) for a scale of a thousandth. */
static inline struct number number_decimal(uint64_t digits, int exp)
{
	return (struct number){ .digits = digits, .exp = (int16_t)exp };
}

/* The shortest decimal of 15 to 17 digits that reads back as value, which must be finite. */
struct number number_from_double(double value);
double number_to_double(struct number n);
/* The same for values[i] = digits[i] x 10^exp. */
void numbers_to_doubles(const int64_t *digits, size_t count, int exp, double *values);
/* a - b, without the rounding that two large readings would suffer as doubles. */
double number_difference(struct number a, struct number b);
/* Gives n as a whole count of 10^exp, if it is one and fits. */
bool number_in_units(struct number n, int exp, int64_t *count);

/*
 * Reads [+-]digits[.digits][e[+-]digits] from the start of text[0..size), and returns how many
 * bytes that took: 0 if there is no number, or one out of a double's range. Digits past 64 bits are
 * rounded.
 */
size_t number_scan(const char *text, size_t size, struct number *out);
/* The same, for a string that must hold nothing else. */
bool number_parse(const char *text, struct number *out);

/* These write at most NUMBER_TEXT_SIZE bytes, a NUL last, and return the length. */
size_t number_format(char *out, struct number n);
size_t number_format_product(char *out, struct number a, struct number b);
/* At least `digits` (1 to 15) significant digits and every whole one; "" if not finite. */
size_t double_format(char *out, double value, int digits);

#define DOUBLES_AT_ONCE 32
/* Each value after a comma, as double_format() gives it with DIGITS_DERIVED, and faster. It needs
 * room for NUMBER_TEXT_SIZE bytes for each, and writes no NUL. */
size_t doubles_format(char *out, const double *values, size_t count);
