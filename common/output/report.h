/* Rows under named columns, written as they come: CSV, or a JSON object whose `rows` holds them. */
#pragma once

#include "common/output/json.h"

/* Set the first four members and zero the rest. A row ends with its last cell. */
struct report {
	struct out *out;
	enum format format;
	const char *const *columns;
	size_t column_count;

	size_t column, rows;
	bool row_held, rows_closed;
};

void report_begin(struct report *r);
/* NULL is a missing value. */
void report_text(struct report *r, const char *text);
/* Text that is a number already, as from number_format(). NULL or "" is a missing value. */
void report_numeral(struct report *r, const char *numeral);
void report_number(struct report *r, struct number n);
void report_int(struct report *r, int64_t value);
/* A derived value; NAN is a missing one. */
void report_double(struct report *r, double value);
void report_digits(struct report *r, double value, int digits);
/* Keeps the row open after its last cell, so that JSON members can be added, until it is ended. */
void report_hold_row(struct report *r);
void report_end_row(struct report *r);
/* For JSON, after the last row: where the caller adds further members, before report_end(). */
struct json report_json_members(struct report *r);
void report_end(struct report *r);
