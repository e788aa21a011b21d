#include "record/import/sheet.h"

#define SEPARATORS ",;\t|"
#define MOST_LINES_IN_ROW 64

/* Gives the header's index in the head, and the separator that makes the most cells of it. */
static size_t find_header(const struct head *head, sheet_header_fn *is_header, char *separator)
{
	struct row row = { 0 };
	size_t index = 0, widest = 0;

	for (; !widest && index < head->lines.count; index++) {
		for (const char *s = SEPARATORS; *s; s++) {
			row_split(&row, head->lines.items[index], *s);
			if (row_width(&row) && row.cells.count > widest && is_header(&row)) {
				widest = row.cells.count;
				*separator = *s;
			}
		}
	}
	row_free(&row);
	return widest ? index - 1 : NAMES_NONE;
}

bool sheet_detect(const struct head *head, sheet_header_fn *is_header)
{
	char separator;

	return find_header(head, is_header, &separator) != NAMES_NONE;
}

/* The mark that most cells of the head prove, from a line on. */
static char guess_decimal(struct sheet *s, size_t first)
{
	const struct head *head = &s->im->head;
	size_t points = 0, commas = 0;

	for (size_t i = first; i < head->lines.count; i++) {
		row_split(&s->row, head->lines.items[i], s->separator);
		for (size_t k = 0; k < s->row.cells.count; k++) {
			char mark = cell_read(s->row.cells.items[k], 0).decimal;

			points += mark == '.';
			commas += mark == ',';
		}
	}
	return commas > points ? ',' : points ? '.' : 0;
}

static int read_row(struct sheet *s, struct row *row, struct error *err)
{
	struct line line;
	int got = text_next(s->im->text, &line, err);

	if (got <= 0)
		return got;
	s->line = line.number;
	s->ended = line.ended;
	s->joined.size = 0;
	for (const char *text = line.text; !row_split(row, text, s->separator);) {
		if (!s->joined.size)
			bytes_add(&s->joined, line.text, line.size + 1);
		got = text_next(s->im->text, &line, err);
		if (got <= 0) {
			import_skip(s->im, s->line, "it ends inside quotes");
			return got;
		}
		if (line.number - s->line > MOST_LINES_IN_ROW)
			return import_fail(
				s->im, s->line, err,
				"a quote is not closed within the limit of %d lines in a row",
				MOST_LINES_IN_ROW);
		s->joined.data[s->joined.size - 1] = '\n';
		bytes_add(&s->joined, line.text, line.size + 1);
		s->ended = line.ended;
		text = (const char *)s->joined.data;
	}
	return 1;
}

int sheet_open(struct sheet *s, struct import *im, sheet_header_fn *is_header, struct error *err)
{
	*s = (struct sheet){ .im = im };

	size_t index = find_header(&im->head, is_header, &s->separator);
	if (index == NAMES_NONE)
		return import_fail(im, 0, err, "found no header of %s", im->format->about);
	s->decimal = im->options->decimal ? im->options->decimal : guess_decimal(s, index + 1);
	for (struct line line; index--;) {
		if (text_next(im->text, &line, err) < 0)
			return -1;
		if (line.text[strspn(line.text, " \"" SEPARATORS)] &&
		    strncmp(line.text, "sep=", 4) != 0)
			import_skip(im, line.number, "it is above the header");
	}
	if (read_row(s, &s->header, err) < 0)
		return -1;
	s->header_line = s->line;
	s->header.cells.count = row_width(&s->header);
	return 0;
}

void sheet_close(struct sheet *s)
{
	row_free(&s->header);
	row_free(&s->row);
	free(s->joined.data);
}

int sheet_next(struct sheet *s, struct error *err)
{
	size_t columns = s->header.cells.count;
	int got;

	while ((got = read_row(s, &s->row, err)) > 0) {
		size_t width = row_width(&s->row);

		if (!width || row_equals(&s->row, &s->header))
			continue;
		if (width <= columns && s->row.cells.count >= columns) {
			s->row.cells.count = columns;
			return 1;
		}
		if (s->ended || width > columns)
			import_skip(s->im, s->line, "it has %zu cells, and the header has %zu",
				    width, columns);
		else
			import_skip(s->im, s->line, "it is cut short");
	}
	return got;
}

int sheet_cell(struct sheet *s, size_t column, struct cell *cell, struct error *err)
{
	const char *text = s->row.cells.items[column];

	*cell = cell_read(text, s->decimal);
	if (!s->decimal)
		s->decimal = cell->decimal;
	/* It is where the decimal mark is a comma that files are saved with semicolons. */
	if (cell->type == CELL_AMBIGUOUS && s->separator != ';' && !strchr(text, ','))
		*cell = cell_read(text, '.');
	if (cell->type != CELL_AMBIGUOUS)
		return 0;
	return import_fail(
		s->im, s->line, err,
		"'%s' is ambiguous: it may hold a decimal mark or a thousands separator; "
		"give gpuimport --decimal . or --decimal ,",
		text);
}
