#include "record/import/csv_reader.h"

#include <ctype.h>

#define MAX_LINES_IN_ROW 64

static bool split(const struct csv_layout *layout, struct text_row *row, const char *text,
		  char separator)
{
	bool is_closed = row_split(row, text, separator);

	if (layout->tidy && row->cells.count)
		layout->tidy(row);
	return is_closed;
}

/* A quick test, so that the formats need not examine each cell of a wide row of numbers. */
static bool is_mostly_numbers(const struct text_row *row)
{
	size_t numbers = 0;

	for (size_t i = 0; i < row->cells.count; i++)
		numbers += !!isdigit((unsigned char)*row->cells.items[i]);
	return *row->cells.items[0] != '#' && numbers >= 8 && 2 * numbers > row->cells.count;
}

/* The first header, with the separator that makes the most cells of it. */
bool csv_reader_find(const struct head *head, struct csv_layout *layout)
{
	struct text_row row = { 0 };
	size_t widest = 0;

	for (size_t i = 0; !widest && i < head->lines.count; i++) {
		for (const char *s = layout->separators ? layout->separators
							: CSV_READER_SEPARATORS;
		     *s; s++) {
			split(layout, &row, head->lines.items[i], *s);
			if (row_width(&row) && row.cells.count > widest &&
			    !is_mostly_numbers(&row) && layout->is_header(&row)) {
				widest = row.cells.count;
				layout->separator = *s;
				layout->first = i;
			}
		}
	}
	row_free(&row);
	return widest;
}

bool csv_reader_detect(const struct head *head, csv_header_fn *is_header)
{
	return csv_reader_find(head, &(struct csv_layout){ .is_header = is_header });
}

/* A spreadsheet in a decimal-comma locale saves a stamp that has a point as text, so stamps prove
 * nothing about the decimal mark. */
static char proven_mark(const struct csv_reader *s, const struct parsed_cell *cell)
{
	bool is_stamp =
		s->separator == ';' && cell->decimal == '.' && number_to_double(cell->value) >= 1e9;

	return is_stamp ? 0 : cell->decimal;
}

/* The decimal mark that most cells of the head show, from a given line on. */
static char guess_decimal(struct csv_reader *s, size_t first)
{
	const struct head *head = &s->im->head;
	size_t points = 0, commas = 0;

	for (size_t i = first; i < head->lines.count; i++) {
		row_split(&s->row, head->lines.items[i], s->separator);
		for (size_t k = 0; k < s->row.cells.count; k++) {
			struct parsed_cell cell = cell_read(s->row.cells.items[k], 0);

			points += proven_mark(s, &cell) == '.';
			commas += proven_mark(s, &cell) == ',';
		}
	}
	return commas > points ? ',' : points ? '.' : 0;
}

static int read_row(struct csv_reader *s, struct text_row *row, struct error *err)
{
	struct text_line line;
	int got = text_next(s->im->text, &line, err);

	if (got <= 0)
		return got;
	s->line = line.number;
	s->ended = line.ended;
	s->joined.size = 0;
	for (const char *text = line.text; !split(&s->layout, row, text, s->separator);) {
		if (!s->joined.size)
			bytes_add(&s->joined, line.text, line.size + 1);
		got = text_next(s->im->text, &line, err);
		if (got <= 0) {
			import_skip(s->im, s->line, "it ends inside quotes");
			return got;
		}
		if (line.number - s->line >= MAX_LINES_IN_ROW)
			return import_fail(
				s->im, s->line, err,
				"a quote is not closed within the limit of %d lines in a row",
				MAX_LINES_IN_ROW);
		s->joined.data[s->joined.size - 1] = '\n';
		bytes_add(&s->joined, line.text, line.size + 1);
		s->ended = line.ended;
		text = (const char *)s->joined.data;
	}
	return 1;
}

static int pass_titles(struct csv_reader *s, struct error *err)
{
	struct text_line line;
	int got = 1;

	for (size_t i = 0; i < s->layout.first && (got = text_next(s->im->text, &line, err)) > 0;
	     i++) {
		split(&s->layout, &s->row, line.text, s->separator);
		if (row_width(&s->row) && !s->layout.expects_titles &&
		    strncmp(line.text, "sep=", 4) != 0)
			import_skip(s->im, line.number, "it is above the table");
	}
	return got < 0 ? -1 : 0;
}

int csv_reader_open_layout(struct csv_reader *s, struct import *im, struct csv_layout layout,
			   struct error *err)
{
	*s = (struct csv_reader){ .im = im, .follows_headers = true };
	if (!layout.separator && !csv_reader_find(&im->head, &layout))
		return import_fail(im, 0, err, "found no header of %s", im->format->about);
	s->layout = layout;
	s->separator = layout.separator;
	s->decimal = im->options->decimal ? im->options->decimal
					  : guess_decimal(s, layout.first + !layout.made_header);
	if (pass_titles(s, err) < 0)
		return -1;
	if (layout.made_header)
		row_split(&s->header, layout.made_header, ',');
	else if (read_row(s, &s->header, err) < 0)
		return -1;
	s->header_line = s->line;
	s->header.cells.count = row_width(&s->header);
	return 0;
}

int csv_reader_open(struct csv_reader *s, struct import *im, csv_header_fn *is_header,
		    struct error *err)
{
	int rc = csv_reader_open_layout(s, im, (struct csv_layout){ .is_header = is_header }, err);

	s->follows_headers = false;
	return rc;
}

void csv_reader_close(struct csv_reader *s)
{
	row_free(&s->header);
	row_free(&s->row);
	free(s->joined.data);
}

static bool is_another_header(const struct csv_layout *layout, const struct text_row *row)
{
	/* Quick for rows of numbers. */
	for (size_t i = 0; *row->cells.items[0] != '#' && i < row->cells.count; i++)
		if (isdigit((unsigned char)*row->cells.items[i]))
			return false;
	return layout->is_header && layout->is_header(row);
}

static bool fits(const struct text_row *row, const struct text_row *header)
{
	return row_width(row) <= row_width(header) && row->cells.count >= row_width(header);
}

static void skip_misfit(struct csv_reader *s)
{
	size_t width = row_width(&s->row), columns = s->header.cells.count;

	import_note_foreign(s->im, s->line, s->row.cells.items[0]);
	if (s->ended || width > columns)
		import_skip(s->im, s->line, "it has %zu cell%s, and the table has %zu columns",
			    width, width == 1 ? "" : "s", columns);
	else
		import_skip(s->im, s->line, "it is cut short");
}

int csv_reader_next(struct csv_reader *s, struct error *err)
{
	int got;

	while ((got = read_row(s, &s->row, err)) > 0) {
		if (!row_width(&s->row) || row_equals(&s->row, &s->header))
			continue;
		if (s->follows_headers && is_another_header(&s->layout, &s->row)) {
			row_copy(&s->header, &s->row);
			s->header.cells.count = row_width(&s->header);
			s->header_line = s->line;
		} else if (fits(&s->row, &s->header)) {
			s->row.cells.count = s->header.cells.count;
			return 1;
		} else {
			skip_misfit(s);
		}
	}
	return got;
}

bool csv_reader_reads_points(const struct csv_reader *s)
{
	/* Spreadsheets save with semicolons where the decimal mark is a comma. */
	return s->decimal ? s->decimal == '.' : s->separator != ';';
}

void samples_add_head(struct samples *samples, const struct head *head,
		      const struct csv_layout *layout, size_t from, const struct text_row *header)
{
	struct text_row row = { 0 };

	for (size_t i = from; i < head->lines.count; i++) {
		split(layout, &row, head->lines.items[i], layout->separator);
		if (!row_width(&row) || row_equals(&row, header))
			continue;
		if (is_another_header(layout, &row))
			break;
		if (fits(&row, header))
			row_copy(ARRAY_ADD(*samples), &row);
	}
	row_free(&row);
}

void csv_reader_sample(const struct csv_reader *s, struct samples *samples)
{
	row_copy(ARRAY_ADD(*samples), &s->row);
	if (s->layout.separator)
		samples_add_head(samples, &s->im->head, &s->layout, s->line, &s->header);
}

void samples_free(struct samples *samples)
{
	for (size_t i = 0; i < samples->count; i++)
		row_free(&samples->items[i]);
	free(samples->items);
	*samples = (struct samples){ 0 };
}

int csv_reader_cell(struct csv_reader *s, size_t column, struct parsed_cell *cell,
		    struct error *err)
{
	const char *text = s->row.cells.items[column];

	*cell = cell_read(text, s->decimal);
	if (!s->decimal)
		s->decimal = proven_mark(s, cell);
	if (cell->type == CELL_AMBIGUOUS && csv_reader_reads_points(s) == !strchr(text, ','))
		*cell = cell_read(text, csv_reader_reads_points(s) ? '.' : ',');
	if (cell->type != CELL_AMBIGUOUS)
		return 0;
	return import_fail(
		s->im, s->line, err,
		"'%s' is ambiguous: it may hold a decimal mark or a thousands separator; "
		"give gpuimport --decimal . or --decimal ,",
		text);
}
