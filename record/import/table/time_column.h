/* A table's time: which columns hold it, and what they mean. */
#pragma once

#include "record/import/csv_reader.h"
#include "record/import/date.h"

enum stamp_form { STAMP_NONE, STAMP_NUMBER, STAMP_SERIAL_DAY, STAMP_DATE };

struct stamp_reader {
	enum stamp_form form;
	/* NAMES_NONE where there is none. With a form but no column, lines between the rows hold
	 * the stamps. */
	size_t column, day_column;
	int64_t unit_ns;
	bool is_wall, has_days;
	/* While every row is of this one day, it does not matter which of its numbers is the month.
	 */
	struct date only_day;
	struct calendar calendar;
	struct bytes joined;
};

/* Does this header have a time column by name or, if `row` is not NULL, by what is under it? */
bool stamp_is_in(const struct text_row *header, const struct text_row *row);
/* Is this a date with a time of day, or an epoch? */
bool stamp_is_absolute(const char *text);

/* `known` is the heading, with its unit, of the column that the format has for time, or NULL. */
int stamp_reader_init(struct stamp_reader *r, struct csv_reader *reader,
		      const struct samples *samples, const struct text_row *units,
		      const char *known, struct error *err);
void stamp_reader_free(struct stamp_reader *r);
/* The stamp of one of the samples, if it has one. It leaves the reader as it was. */
bool stamp_peek(struct stamp_reader *r, const struct text_row *row, char decimal,
		int64_t *stamp_ns);
/* What the reader's row has for a stamp. */
const char *stamp_text(struct stamp_reader *r, const struct csv_reader *reader);
/* Of the reader's row. Returns 1, 0 if it holds no time, or -1. */
int stamp_read(struct stamp_reader *r, struct csv_reader *reader, int64_t *stamp_ns,
	       struct error *err);
/* Rounds a count of units to nanoseconds. False if it is out of range. */
bool stamp_from_number(struct number n, int64_t unit_ns, int64_t *stamp_ns);
