#include "record/import/kernels/trace_columns.h"

#include <ctype.h>

#include "common/base/intern.h"

static const struct {
	const char *spellings;
	int8_t exp;
} units[] = {
	{ "ns|nsec|nsecond|B|byte|bytes", 0 },
	{ "us|usec|usecond|\u00b5s|\u03bcs|KB", 3 },
	{ "ms|msec|msecond|MB", 6 },
	{ "s|sec|second|GB", 9 },
};

/* Case makes no difference, nor does a space, _ or - between words. */
static bool are_alike(const char *a, const char *a_end, const char *b, const char *b_end)
{
	for (;; a++, b++) {
		while (a < a_end && strchr(" _-", *a))
			a++;
		while (b < b_end && strchr(" _-", *b))
			b++;
		if (a == a_end || b == b_end)
			return a == a_end && b == b_end;
		if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return false;
	}
}

bool is_spelled(const char *spellings, const char *text, size_t size)
{
	for (const char *at = spellings, *end; at && *at; at = end + !!*end) {
		end = strchrnul(at, '|');
		if (are_alike(at, end, text, text + size))
			return true;
	}
	return false;
}

int8_t unit_exp(const char *text, size_t size)
{
	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (is_spelled(units[i].spellings, text, size))
			return units[i].exp;
	return NO_UNIT;
}

/* Returns the size of a heading less a unit in brackets that it knows, and gives that unit. */
static size_t split_heading(const char *heading, int8_t *exp)
{
	const char *open = strchr(heading, '(');

	*exp = open ? unit_exp(open + 1, strcspn(open + 1, ")")) : NO_UNIT;
	if (*exp == NO_UNIT) {
		*exp = 0;
		return strlen(heading);
	}
	return (size_t)(open - heading);
}

size_t find_column(const struct text_row *header, const char *spellings, int8_t *exp)
{
	for (size_t i = 0; spellings && i < header->cells.count; i++)
		if (is_spelled(spellings, header->cells.items[i],
			       split_heading(header->cells.items[i], exp)))
			return i;
	*exp = 0;
	return NAMES_NONE;
}

static bool has_column(const struct text_row *header, const struct trace_table *table,
		       enum trace_column column)
{
	return find_column(header, table->columns[column], &(int8_t){ 0 }) != NAMES_NONE;
}

const struct trace_table *trace_table_of(const struct text_row *header,
					 const struct trace_table *const *tables)
{
	for (; *tables; tables++) {
		const struct trace_table *t = *tables;

		if (has_column(header, t, COLUMN_SIGN) && has_column(header, t, COLUMN_NAME) &&
		    (has_column(header, t, COLUMN_END) || has_column(header, t, COLUMN_DURATION)) &&
		    (!t->columns[COLUMN_START] || has_column(header, t, COLUMN_START)) &&
		    (!t->columns[COLUMN_COUNT] || has_column(header, t, COLUMN_COUNT)))
			return t;
	}
	return NULL;
}
