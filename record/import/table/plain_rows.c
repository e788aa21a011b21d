#include "record/import/table/plain_rows.h"

#define MAX_EXACT_DIGITS 19

void plain_rows_allow(struct plain_rows *rows, const struct plan *p,
		      const struct column_stream *slots)
{
	size_t count = p->columns.count, time = p->stamps.column;

	rows->count = 0;
	if (count < 2)
		return;
	rows->first_stream = slots[!time].stream;
	for (size_t i = 0; i < count; i++)
		if (i != time && slots[i].stream != rows->first_stream + i - (i > time))
			return;
	rows->count = count;
	rows->time_column = time;
	rows->unit_ns = p->stamps.unit_ns;
	ARRAY_RESERVE(rows->values, count);
}

static const char *add_digits(const char *at, uint64_t *digits)
{
	for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
		*digits = *digits * 10 + digit;
	return at;
}

/* As number_scan(), but quicker for the usual spelling. Returns where the number ends. */
static const char *scan(const char *start, const char *end, struct number *n)
{
	bool negative = *start == '-';
	uint64_t digits = 0;
	const char *point = add_digits(start + negative, &digits);
	const char *at = *point == '.' ? add_digits(point + 1, &digits) : point;

	if (point == start + negative || at - start > MAX_EXACT_DIGITS || (*at | 0x20) == 'e')
		return start + number_scan(start, (size_t)(end - start), n);
	n->digits = digits;
	n->exp = (int16_t)(digits && at > point ? point + 1 - at : 0);
	n->negative = negative && digits;
	return at;
}

/* The time goes after the values. Returns the last cell, or NULL if the line is not plain. */
static const char *scan_line(const struct plain_rows *rows, const struct text_line *line,
			     char separator)
{
	const char *at = line->text, *end = at + line->size;
	struct number *next = rows->values.items, *time = next + rows->count - 1;

	for (size_t i = 0;; i++, at++) {
		const char *start = at + (*at == ' ');

		at = scan(start, end, i == rows->time_column ? time : next++);
		if (at == start)
			return NULL;
		if (i + 1 == rows->count)
			return at == end && line->ended ? start : NULL;
		if (*at != separator)
			return NULL;
	}
}

int plain_rows_take(struct plain_rows *rows, struct csv_reader *reader, struct row_writer *writer,
		    struct endings *endings, struct error *err)
{
	const struct number *values = rows->values.items;
	struct text_line line;
	int got = 0;

	while (rows->count && (got = text_next(reader->im->text, &line, err)) > 0) {
		const char *last = scan_line(rows, &line, reader->separator);
		size_t streams = rows->count - 1;
		int64_t stamp_ns;

		if (!last || !stamp_from_number(values[streams], rows->unit_ns, &stamp_ns)) {
			text_unread(reader->im->text, &line);
			return 0;
		}
		if (row_writer_row(writer, 0, stamp_ns, line.number, err) < 0)
			return -1;
		row_writer_values(writer, rows->first_stream, values, streams);
		rows->taken++;
		rows->repeats += stamp_ns == rows->last_ns;
		rows->last_ns = stamp_ns;
		endings_add(endings, last, true, false);
	}
	return got;
}
