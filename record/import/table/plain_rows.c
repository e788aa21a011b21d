#include "record/import/table/plain_rows.h"

#include "common/base/strings.h"

#define MAX_EXACT_DIGITS 18
#define CACHE_LINE 64
#define BLOCK_MAX_VALUES 65536

void plain_rows_allow(struct plain_rows *rows, const struct plan *p,
		      const struct column_stream *slots)
{
	size_t count = p->columns.count, time = p->stamps.column;

	if (rows->count || count < 2)
		return;
	rows->first_stream = slots[!time].stream;
	for (size_t i = 0; i < count; i++)
		if (i != time && slots[i].stream != rows->first_stream + i - (i > time))
			return;
	rows->count = count;
	rows->time_column = time;
	rows->unit_ns = p->stamps.unit_ns;
	rows->block_rows = count * READINGS_MAX_COUNT > BLOCK_MAX_VALUES ? BLOCK_MAX_VALUES / count
									 : READINGS_MAX_COUNT;
	ARRAY_RESERVE(rows->columns, count);
	ARRAY_RESERVE(rows->values, count);

	/* Columns that were a power of two apart would compete for the same lines of the cache. */
	size_t stride = rows->block_rows + CACHE_LINE / sizeof(int64_t);
	ARRAY_RESERVE(rows->digits, count * stride);
	for (size_t i = 0; i < count; i++)
		rows->columns.items[i] =
			(struct plain_column){ rows->digits.items + i * stride, 0 };
}

void plain_rows_free(struct plain_rows *rows)
{
	free(rows->columns.items);
	free(rows->digits.items);
	free(rows->values.items);
}

static const char *add_digits(const char *at, uint64_t *digits)
{
	for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
		*digits = *digits * 10 + digit;
	return at;
}

/*
 * For a cell of any spelling. A column's numbers share their exponent within a block, so one that
 * does not fit it must start the next block. Returns where the number ends, or NULL.
 */
static const char *scan_any(const char *start, const char *end, struct plain_column *c, size_t row)
{
	struct number n;
	size_t size = number_scan(start, (size_t)(end - start), &n);

	if (size && !number_in_units(n, c->exp, &c->digits[row])) {
		if (row || !number_in_units(n, n.exp, &c->digits[row]))
			return NULL;
		c->exp = n.exp;
	}
	return size ? start + size : NULL;
}

/* The same, but quick for a cell that has its column's decimals. A newline comes before `end`. */
static const char *scan(const char *start, const char *end, char follows, struct plain_column *c,
			size_t row)
{
	uint64_t digits = 0;
	const char *first = start, *point = add_digits(start, &digits);

	/* A sign is looked for only now, so that the usual cell need not wait for that test. */
	if (point == start && *start == '-')
		point = add_digits(++first, &digits);

	const char *at = *point == '.' ? add_digits(point + 1, &digits) : point;
	int exp = at > point ? (int)(point + 1 - at) : 0;

	if (*at == follows && exp == c->exp && point > first && at - first <= MAX_EXACT_DIGITS) {
		c->digits[row] = first > start ? -(int64_t)digits : (int64_t)digits;
		return at;
	}
	at = scan_any(start, end, c, row);
	return at && *at == follows ? at : NULL;
}

/* Returns the start of the next line, or NULL if this one cannot join the block. */
static const char *scan_line(const struct plain_rows *rows, const char *at, const char *end,
			     char separator, size_t row)
{
	struct plain_column *c = rows->columns.items, *last = c + rows->count - 1;

	for (; c <= last; c++, at++) {
		if (__builtin_expect(*at == ' ', false))
			at++;
		if (!(at = scan(at, end, c == last ? '\n' : separator, c, row)))
			return NULL;
	}
	return at;
}

/* Fills a block from whole lines, whose stamps do not fall. Returns where those end. */
static const char *scan_block(struct plain_rows *rows, const char *at, const char *end,
			      char separator, int64_t *stamps_ns, size_t *count)
{
	const struct plain_column *time = &rows->columns.items[rows->time_column];
	size_t row = 0;

	for (const char *next; row < rows->block_rows && at < end; at = next, row++) {
		if (!(next = scan_line(rows, at, end, separator, row)))
			break;

		struct number stamp = number_from_int(time->digits[row]);
		stamp.exp = (int16_t)time->exp;
		if (!stamp_from_number(stamp, rows->unit_ns, &stamps_ns[row]) ||
		    (row && stamps_ns[row] < rows->last_ns))
			break;
		rows->repeats += stamps_ns[row] == rows->last_ns;
		rows->last_ns = stamps_ns[row];
	}
	*count = row;
	return at;
}

/* The last cells of a few lines tell whether a last line without a newline was cut. */
static void note_endings(struct endings *endings, const char *start, const char *end,
			 char separator)
{
	const char *line = end;

	for (int i = 0; i < ENDINGS_ROWS && line > start; i++) {
		const char *newline = memrchr(start, '\n', (size_t)(line - 1 - start));

		line = newline ? newline + 1 : start;
	}
	while (line < end) {
		const char *newline = memchr(line, '\n', (size_t)(end - line));
		const char *cell =
			(const char *)memrchr(line, separator, (size_t)(newline - line)) + 1;
		AUTO_FREE char *text = copy_trimmed(cell, newline);

		endings_add(endings, text, true, false);
		line = newline + 1;
	}
}

int plain_rows_take(struct plain_rows *rows, struct csv_reader *reader, struct row_writer *writer,
		    struct endings *endings, struct error *err)
{
	int64_t stamps_ns[READINGS_MAX_COUNT];
	struct row_block block = { .stamps_ns = stamps_ns,
				   .values = rows->values.items,
				   .first_stream = rows->first_stream,
				   .streams = rows->count - 1 };
	struct text *text = reader->im->text;

	while (rows->count) {
		const char *start;
		ssize_t size = text_peek_lines(text, &start, err);

		if (size <= 0)
			return (int)size;

		const char *end = scan_block(rows, start, start + size, reader->separator,
					     stamps_ns, &block.count);
		if (!block.count)
			break;
		for (size_t i = 0; i < block.streams; i++) {
			const struct plain_column *c =
				&rows->columns.items[i + (i >= rows->time_column)];

			rows->values.items[i] =
				(struct numbers){ .digits = c->digits, .exp = c->exp };
		}
		block.first_line = text_line_number(text);
		note_endings(endings, start, end, reader->separator);
		text_take_lines(text, (size_t)(end - start), block.count);
		rows->taken += block.count;
		if (row_writer_block(writer, &block, err) < 0)
			return -1;
	}
	return 0;
}
