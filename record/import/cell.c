#include "record/import/cell.h"

#include <string.h>
#include <strings.h>

#include "common/base/alloc.h"

#define MAX_DIGITS 400

static const struct {
	const char *text;
	enum missing reason;
} missing_words[] = {
	{ "", MISSING_UNKNOWN },
	{ "-", MISSING_UNKNOWN },
	{ "--", MISSING_UNKNOWN },
	{ "\u2013", MISSING_UNKNOWN },
	{ "\u2014", MISSING_UNKNOWN },
	{ "N/A", MISSING_UNKNOWN },
	{ "#N/A", MISSING_UNKNOWN },
	{ "NA", MISSING_UNKNOWN },
	{ "NaN", MISSING_UNKNOWN },
	{ "-nan", MISSING_UNKNOWN },
	{ "inf", MISSING_UNKNOWN },
	{ "-inf", MISSING_UNKNOWN },
	{ "null", MISSING_UNKNOWN },
	{ "Not Available", MISSING_UNKNOWN },
	{ "Not Supported", MISSING_UNSUPPORTED },
	{ "Function Not Found", MISSING_UNSUPPORTED },
	{ "Not Counted", MISSING_NOT_COUNTED },
	{ "Insufficient Permissions", MISSING_DENIED },
	{ "Unknown Error", MISSING_FAILED },
	{ "ERR!", MISSING_FAILED },
	{ "#DIV/0!", MISSING_FAILED },
	{ "#VALUE!", MISSING_FAILED },
	{ "GPU requires reset", MISSING_LOST },
	{ "GPU is lost", MISSING_LOST },
};

static enum missing missing_reason(const char *text)
{
	size_t size = strlen(text);

	if (size > 2 && strchr("[<", *text) && strchr("]>", text[size - 1])) {
		text++;
		size -= 2;
	}
	for (size_t i = 0; i < COUNT_OF(missing_words); i++)
		if (!strncasecmp(text, missing_words[i].text, size) && !missing_words[i].text[size])
			return missing_words[i].reason;
	return MISSING_NO;
}

static size_t prefix_size(const char *text, const char *const *choices)
{
	for (; *choices; choices++)
		if (!strncmp(text, *choices, strlen(*choices)))
			return strlen(*choices);
	return 0;
}

static const char *const spaces[] = { " ", "\u00a0", "\u202f", "\u2009", NULL };
static const char *const apostrophes[] = { "'", "\u2019", NULL };
static const char *const minuses[] = { "-", "\u2212", NULL };

static size_t digit_count(const char *text)
{
	return strspn(text, "0123456789");
}

/* A number's digits, and the marks that were between them. A space or apostrophe is ' '. */
struct number_spelling {
	char digits[MAX_DIGITS];
	size_t count, mark_count;
	size_t first_group, last_group;
	char first_mark, last_mark;
	bool irregular; /* the marks before the last do not group thousands */
};

static const char *spell(const char *at, struct number_spelling *s)
{
	for (;;) {
		size_t size = digit_count(at);

		if (s->count + size > MAX_DIGITS)
			return NULL;
		memcpy(s->digits + s->count, at, size);
		s->count += size;
		s->last_group = size;
		at += size;

		size_t gap = prefix_size(at, spaces) + prefix_size(at, apostrophes);
		char mark = gap ? ' ' : *at;
		if (gap ? !size || digit_count(at + gap) != 3 : mark != '.' && mark != ',')
			return at;
		if (!s->mark_count++) {
			s->first_mark = mark;
			s->first_group = size;
		} else {
			/* India groups by twos, but for the last three digits. */
			bool is_lakh = size == 2 && mark == ',' && s->first_mark == ',';
			s->irregular |= s->last_mark != s->first_mark || (size != 3 && !is_lakh);
		}
		s->last_mark = mark;
		at += gap ? gap : 1;
	}
}

/* Decides whether the last mark is the decimal one, and so gives the power of ten. */
static enum cell_type place_point(const struct number_spelling *s, char decimal,
				  struct parsed_cell *c, int *exp)
{
	bool starts_groups = s->first_group && s->first_group <= 3 && s->digits[0] != '0';
	bool may_group = starts_groups && s->last_group == 3 && s->last_mark == s->first_mark;
	bool may_be_point =
		s->last_mark != ' ' &&
		(s->mark_count == 1 || (starts_groups && s->last_mark != s->first_mark));

	if (!s->mark_count)
		return CELL_NUMBER;
	if (s->irregular || (!may_group && !may_be_point))
		return CELL_TEXT;
	if (may_group && may_be_point && !decimal)
		return CELL_AMBIGUOUS;
	if (may_be_point && (!may_group || decimal == s->last_mark))
		*exp = -(int)s->last_group;
	else if (decimal == s->last_mark)
		return CELL_TEXT; /* an address or a version */
	if (!may_group)
		c->decimal = s->last_mark;
	else if (!may_be_point && s->last_mark != ' ')
		c->decimal = s->last_mark == ',' ? '.' : ',';
	return CELL_NUMBER;
}

static const char *read_exponent(const char *at, int *exp)
{
	size_t sign = (*at == 'e' || *at == 'E') ? at[1] == '-' || at[1] == '+' : 0;
	size_t size = (*at == 'e' || *at == 'E') ? digit_count(at + 1 + sign) : 0;

	if (!size || size > 3)
		return at;
	*exp = (int)strtol(at + 1, NULL, 10);
	return at + 1 + sign + size;
}

/* One short word with no digits, so that "0x1f", "3090 Ti x2" and dates stay text. */
static bool read_unit(const char *at, struct parsed_cell *c)
{
	at += prefix_size(at, spaces);

	size_t size = strlen(at);
	if (size >= CELL_UNIT_SIZE || at[strcspn(at, "0123456789 ,.:;-_()\"\x1a")])
		return false;
	memcpy(c->unit, at, size + 1);
	return true;
}

static enum cell_type read_number(const char *at, char decimal, struct parsed_cell *c)
{
	struct number_spelling s;
	size_t minus = prefix_size(at, minuses);
	int exp = 0, written_exp = 0;

	s.count = s.mark_count = s.first_group = 0;
	s.first_mark = s.last_mark = 0;
	s.irregular = false;

	const char *end = spell(at + minus + (*at == '+'), &s);
	if (!end || !s.count || !number_scan(s.digits, s.count, &c->value))
		return CELL_TEXT;
	at = read_exponent(end, &written_exp);
	if (!read_unit(at, c))
		return CELL_TEXT;

	/* Nobody groups the thousands of a mantissa. */
	bool has_point = at != end && s.mark_count == 1;
	enum cell_type type = place_point(&s, has_point ? s.last_mark : decimal, c, &exp);
	exp += written_exp + c->value.exp;
	if (exp < -NUMBER_MAX_EXP || exp > 288)
		return CELL_TEXT;
	c->value.exp = (int16_t)(c->value.digits ? exp : 0);
	c->value.negative = minus && c->value.digits;
	return type;
}

struct parsed_cell cell_read(const char *text, char decimal)
{
	struct parsed_cell c = { 0 };

	if (decimal == '.' && number_parse(text, &c.value))
		return c;
	/* A spreadsheet's guard against formulas. */
	text += *text == '\'' && (text[1] == '-' || text[1] == '+');
	c.type = read_number(text, decimal, &c);
	if (c.type == CELL_TEXT) {
		c = (struct parsed_cell){ .missing = missing_reason(text) };
		c.type = c.missing ? CELL_MISSING : CELL_TEXT;
	}
	return c;
}

bool cell_names_total(const char *text)
{
	return (*text == 'T' || *text == 'G') &&
	       (!strcasecmp(text, "Total") || !strcasecmp(text, "Totals") ||
		!strcasecmp(text, "Grand Total"));
}
