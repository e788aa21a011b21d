/* What a column's heading says: its name, its unit, and whether it is the time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "record/import/row.h"

struct heading {
	char *name; /* less its unit */
	char *unit;
	char *key; /* the name in lowercase, with one _ between its words */
};

struct heading heading_read(const char *text);
void heading_free(struct heading *h);

/* `patterns` are globs with | between them. */
bool key_matches(const char *patterns, const char *key);
/* The index of the first heading of the row whose key matches, or NAMES_NONE. */
size_t heading_find(const struct text_row *header, const char *patterns);
/* The index of the column that a user means, by its name or its number from 1; or NAMES_NONE. */
size_t heading_named(const struct text_row *header, const struct heading *wanted);

/* A unit that tables commonly hold, in its usual spelling; or NULL. Brackets may be around it. */
const char *unit_known(const char *text);
bool units_agree(const char *a, const char *b);
/* Is this row, just under the header, no data but the columns' units? */
bool row_holds_units(const struct text_row *row);
/* 0 if it is no unit of time. */
int64_t unit_ns(const char *text);

enum time_name {
	TIME_NAME_NONE,
	TIME_NAME_IF_EPOCH, /* "epoch" may count passes over training data */
	TIME_NAME_ELAPSED,
	TIME_NAME_TIME,
	TIME_NAME_DATE,
};

/* Also gives the unit that the heading names, or 0. */
enum time_name heading_time_name(const struct heading *h, int64_t *time_unit_ns);
