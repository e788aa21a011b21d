#include "common/base/number.h"

#include <endian.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/strings.h"

__extension__ typedef unsigned __int128 uint128;

#define EXACT_POWERS 22 /* the last power of ten that a double holds exactly */
#define EXACT_WHOLE (INT64_C(1) << 53)
#define ALL_ZERO_DIGITS UINT64_C(0x3030303030303030)
#define MAX_ZEROS 20 /* past this many padding zeros, print an exponent */

static const double powers[EXACT_POWERS + 1] = {
	1e0,  1e1,  1e2,  1e3,	1e4,  1e5,  1e6,  1e7,	1e8,  1e9,  1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

double number_to_double(struct number n)
{
	double value;

	if (!n.exp) {
		value = (double)n.digits;
	} else if (n.digits >> 53 == 0 && abs(n.exp) <= EXACT_POWERS) {
		value = (double)(int64_t)n.digits;
		value = n.exp < 0 ? value / powers[-n.exp] : value * powers[n.exp];
	} else {
		char text[NUMBER_TEXT_SIZE];

		snprintf(text, sizeof(text), "%" PRIu64 "e%d", n.digits, n.exp);
		value = strtod(text, NULL);
	}
	return n.negative && n.digits ? -value : value;
}

void numbers_to_doubles(const int64_t *digits, size_t count, int exp, double *values)
{
	if (!exp) {
#pragma GCC unroll 4
		for (size_t i = 0; i < count; i++)
			values[i] = (double)digits[i];
		return;
	}

	double power = exp < 0 && -exp <= EXACT_POWERS ? powers[-exp] : 0;
	for (size_t i = 0; i < count; i++) {
		bool is_exact = power != 0 && digits[i] > -EXACT_WHOLE && digits[i] < EXACT_WHOLE;
		struct number n = number_from_int(digits[i]);

		n.exp = (int16_t)exp;
		values[i] = is_exact ? (double)digits[i] / power : number_to_double(n);
	}
}

struct number number_from_double(double value)
{
	struct number n = { 0 };

	if (fabs(value) < 0x1p53 && value == (double)(int64_t)value)
		return number_from_int((int64_t)value);
	for (int digits = 15; digits <= 17; digits++) {
		char text[NUMBER_TEXT_SIZE];

		snprintf(text, sizeof(text), "%.*g", digits, value);
		if (number_parse(text, &n) && number_to_double(n) == value)
			break;
	}
	return n;
}

/* Lowers n's exponent to exp, if its digits still fit. */
static bool lower_exp(struct number *n, int exp)
{
	uint64_t digits = n->digits;

	for (int e = n->exp; e > exp && digits; e--)
		if (__builtin_mul_overflow(digits, 10, &digits))
			return false;
	n->digits = digits;
	n->exp = (int16_t)exp;
	return true;
}

bool number_in_units(struct number n, int exp, int64_t *count)
{
	for (; n.exp < exp && n.digits; n.exp++, n.digits /= 10)
		if (n.digits % 10)
			return false;
	if (!lower_exp(&n, exp) || n.digits > INT64_MAX)
		return false;
	*count = n.negative ? -(int64_t)n.digits : (int64_t)n.digits;
	return true;
}

double number_difference(struct number a, struct number b)
{
	int exp = a.exp < b.exp ? a.exp : b.exp;

	if (a.negative != b.negative || !lower_exp(&a, exp) || !lower_exp(&b, exp))
		return number_to_double(a) - number_to_double(b);
	if (a.digits < b.digits) {
		a.digits = b.digits - a.digits;
		a.negative = !a.negative;
	} else {
		a.digits -= b.digits;
	}
	return number_to_double(a);
}

/* Adds an exponent at `at` to *exp, if there is one, and returns where it ends. */
static const char *scan_exponent(const char *at, const char *end, long *exp)
{
	if (end - at < 2 || (*at != 'e' && *at != 'E'))
		return at;

	const char *p = at + 1;
	bool negative = *p == '-';
	long value = 0;
	p += *p == '-' || *p == '+';
	if (p == end || !is_digit(*p))
		return at;
	for (; p < end && is_digit(*p); p++)
		if (value < 100000000)
			value = value * 10 + (*p - '0');
	*exp += negative ? -value : value;
	return p;
}

size_t number_scan(const char *text, size_t size, struct number *out)
{
	const char *at = text, *end = text + size;
	bool negative = size && *at == '-', any = false, fraction = false, full = false;
	uint64_t digits = 0;
	long exp = 0;

	at += size && (*at == '-' || *at == '+');
	for (; at < end; at++) {
		if (!is_digit(*at)) {
			if (*at != '.' || fraction)
				break;
			fraction = true;
			continue;
		}
		unsigned digit = (unsigned)(*at - '0');
		any = true;
		if (!full && (digits < UINT64_MAX / 10 ||
			      (digits == UINT64_MAX / 10 && digit <= UINT64_MAX % 10))) {
			digits = digits * 10 + digit;
			exp -= fraction;
			continue;
		}
		digits += !full && digit >= 5 && digits < UINT64_MAX;
		full = true;
		exp += !fraction;
	}
	if (!any)
		return 0;
	at = scan_exponent(at, end, &exp);
	if (!digits)
		exp = 0;
	if (labs(exp) > NUMBER_MAX_EXP)
		return 0;
	*out = (struct number){ digits, (int16_t)exp, negative && digits };
	return exp > 280 && isinf(number_to_double(*out)) ? 0 : (size_t)(at - text);
}

bool number_parse(const char *text, struct number *out)
{
	size_t size = strlen(text);

	return size && number_scan(text, size, out) == size;
}

#define TEN(p) p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9"
#define HUNDRED(p)                                                                          \
	TEN(p "0"), TEN(p "1"), TEN(p "2"), TEN(p "3"), TEN(p "4"), TEN(p "5"), TEN(p "6"), \
		TEN(p "7"), TEN(p "8"), TEN(p "9")

/* The three digits of a value under 1,000, a character to a byte, the first in the lowest. */
static inline uint64_t three_digits(uint32_t value)
{
	static const char texts[1000][4] = { HUNDRED("0"), HUNDRED("1"), HUNDRED("2"), HUNDRED("3"),
					     HUNDRED("4"), HUNDRED("5"), HUNDRED("6"), HUNDRED("7"),
					     HUNDRED("8"), HUNDRED("9") };
	uint32_t text;

	memcpy(&text, texts[value], sizeof(text));
	return le32toh(text);
}

/* Likewise the last eight digits of a value under 10^9. */
static inline uint64_t eight_digits(uint32_t value)
{
	uint32_t millions = value / 1000000, thousands = value / 1000;

	return three_digits(millions) >> 8 | three_digits(thousands - millions * 1000) << 16 |
	       three_digits(value - thousands * 1000) << 40;
}

/* Writes value so that it ends at `end`, and returns where it starts. */
static char *put_digits(char *end, uint128 value)
{
	for (; value > UINT64_MAX; value /= 10)
		*--end = (char)('0' + (int)(value % 10));
	for (uint64_t rest = (uint64_t)value; rest; rest /= 10)
		*--end = (char)('0' + rest % 10);
	return end;
}

/* Prints digits[0..count) x 10^exp. No digits at all is 0. */
static size_t place_point(char *out, bool negative, const char *digits, int count, int exp)
{
	char *at = out;

	if (!count) {
		memcpy(out, "0", 2);
		return 1;
	}
	for (; count > 1 && digits[count - 1] == '0'; count--)
		exp++;
	if (negative)
		*at++ = '-';

	int whole = count + exp;
	if (exp > MAX_ZEROS || whole < -MAX_ZEROS)
		return (size_t)(at - out) +
		       (size_t)snprintf(at, NUMBER_TEXT_SIZE - 1, "%c%s%.*se%d", digits[0],
					count > 1 ? "." : "", count - 1, digits + 1, whole - 1);
	if (whole <= 0) {
		*at++ = '0';
		*at++ = '.';
		for (int i = whole; i < 0; i++)
			*at++ = '0';
	}
	for (int i = 0; i < count; i++) {
		*at++ = digits[i];
		if (i + 1 == whole && exp < 0)
			*at++ = '.';
	}
	for (; exp > 0; exp--)
		*at++ = '0';
	*at = '\0';
	return (size_t)(at - out);
}

static void put_eight(char *at, uint64_t digits)
{
	uint64_t text = htole64(digits);

	memcpy(at, &text, sizeof(text));
}

static void put_sixteen(char *at, uint128 digits)
{
	put_eight(at, (uint64_t)digits);
	put_eight(at + 8, (uint64_t)(digits >> 64));
}

/*
 * The usual number, 1 to 10^16 - 1 with up to 15 of those digits decimals, with no loop over them.
 */
static size_t format_short(char *out, uint64_t value, int decimals, bool negative)
{
	uint64_t first = eight_digits((uint32_t)(value / 100000000));
	uint64_t last = eight_digits((uint32_t)(value % 100000000));
	uint128 digits = (uint128)last << 64 | first;

	first ^= ALL_ZERO_DIGITS;
	last ^= ALL_ZERO_DIGITS;
	int leading = first ? __builtin_ctzll(first) / 8 : 8 + __builtin_ctzll(last) / 8;
	int trailing = last ? __builtin_clzll(last) / 8 : 8 + __builtin_clzll(first) / 8;
	int point = 16 - decimals, skipped = leading < point ? leading : point - 1;
	char *at = out + negative;

	*out = '-';
	put_sixteen(at, digits >> 8 * skipped);
	at += point - skipped;
	if (trailing < decimals) {
		*at++ = '.';
		put_sixteen(at, digits >> 8 * point);
		at += decimals - trailing;
	}
	*at = '\0';
	return (size_t)(at - out);
}

size_t number_format(char *out, struct number n)
{
	if (n.digits && n.digits < 10000000000000000u && n.exp <= 0 && n.exp > -16)
		return format_short(out, n.digits, -n.exp, n.negative);

	char digits[20], *end = digits + sizeof(digits);
	const char *start = put_digits(end, n.digits);

	return place_point(out, n.negative, start, (int)(end - start), n.exp);
}

size_t number_format_product(char *out, struct number a, struct number b)
{
	char digits[40], *end = digits + sizeof(digits);
	const char *start = put_digits(end, (uint128)a.digits * b.digits);

	return place_point(out, a.negative != b.negative, start, (int)(end - start), a.exp + b.exp);
}

/* How many digits stand before the point, from 1 to 10^22. 1233 / 4096 is about log10(2). */
static int whole_digits(double size)
{
	uint64_t bits;

	memcpy(&bits, &size, sizeof(bits));
	int least = (((int)(bits >> 52) - 1023) * 1233 >> 12) + 1;
	return least + (size >= powers[least]);
}

/* printf would cost thirty times as much, and printing is most of what resampling does. */
size_t double_format(char *out, double value, int digits)
{
	double size = fabs(value);
	int decimals = digits - 1;

	if (!isfinite(value)) {
		*out = '\0';
		return 0;
	}
	if (size != 0 && (size < 1e-7 || size >= 9e18))
		return (size_t)snprintf(out, NUMBER_TEXT_SIZE, "%.*g", digits, value);

	if (size >= 1)
		decimals = whole_digits(size) < digits ? digits - whole_digits(size) : 0;
	for (int i = 0; size != 0 && size * powers[i] < 1 && decimals < EXACT_POWERS; i++)
		decimals++;
	double scaled = size * powers[decimals];
	int64_t rounded = (int64_t)(scaled < 0x1p52 ? scaled + 0.5 : scaled);
	return number_format(out,
			     (struct number){ (uint64_t)rounded, (int16_t)-decimals, value < 0 });
}

/* Writes nine digits, with a point after the first 1 to 8, less trailing zeros. Returns the end. */
static char *put_nine(char *at, uint32_t digits, int whole)
{
	uint64_t rest = eight_digits(digits), nonzero = rest ^ ALL_ZERO_DIGITS;
	int kept = nonzero ? 9 - (__builtin_clzll(nonzero) >> 3) : 1;

	*at = (char)three_digits(digits / 1000000);
	put_eight(at + 1, rest);
	put_eight(at + whole + 1, rest >> 8 * (whole - 1));
	at[whole] = '.';
	return at + (kept > whole ? kept + 1 : whole);
}

/*
 * All the values are rounded before any is written. Each step waits on the one before, so the
 * processor overlaps more values in two short loops than in one long one.
 */
size_t doubles_format(char *out, const double *values, size_t count)
{
	uint32_t rounded[DOUBLES_AT_ONCE];
	int whole[DOUBLES_AT_ONCE];
	char *at = out;

	for (size_t i = 0; i < count; i++) {
		double size = fabs(values[i]);

		whole[i] = size >= 1 && size < 1e8 ? whole_digits(size) : 0;
		rounded[i] = whole[i] ? (uint32_t)(size * powers[9 - whole[i]] + 0.5) : UINT32_MAX;
	}
	for (size_t i = 0; i < count; i++) {
		*at++ = ',';
		if (rounded[i] >= 1000000000) {
			at += double_format(at, values[i], DIGITS_DERIVED);
			continue;
		}
		*at = '-';
		at = put_nine(at + (values[i] < 0), rounded[i], whole[i]);
	}
	return (size_t)(at - out);
}
