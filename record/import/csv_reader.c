#include "record/import/csv_reader.h"

#include <ctype.h>
#include <inttypes.h>

#include "common/base/strings.h"
#include "record/import/date.h"

#define MAX_LINES_IN_ROW 64
#define EPOCH_DIGITS 10
#define LOST_DEVICE "Unable to determine the device handle"

static bool split(const struct csv_layout *layout, struct text_row *row, const char *text,
		  char separator)
{
	/* The first cell of an aligned row names its device, and so ends in a number. */
	bool is_aligned = layout->aligned_to && row_split_aligned(row, text, layout->aligned_to) &&
			  strpbrk(row->cells.items[0], "0123456789") &&
			  !strpbrk(row->cells.items[0], ":,");
	bool is_closed = is_aligned || row_split(row, text, separator);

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
	for (s->text = line.text; !split(&s->layout, row, s->text, s->separator);) {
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
		s->text = (const char *)s->joined.data;
	}
	return 1;
}

bool line_is_date(const char *text)
{
	struct date d;

	if (strspn(text, "0123456789") == EPOCH_DIGITS)
		return *text == '1' && !text[strspn(text, "0123456789. ")];
	return date_parse(text, &d) && d.has_time && !d.lacks_hour;
}

static void keep_date_line(struct csv_reader *s, const char *text)
{
	free(s->date_line);
	s->date_line = copy_trimmed(text, text + strlen(text));
}

static int pass_titles(struct csv_reader *s, struct error *err)
{
	struct text_line line;
	int got = 1;

	for (size_t i = 0; i < s->layout.first && (got = text_next(s->im->text, &line, err)) > 0;
	     i++) {
		split(&s->layout, &s->row, line.text, s->separator);
		if (line_is_date(line.text))
			keep_date_line(s, line.text);
		else if (row_width(&s->row) && !s->layout.expects_titles &&
			 strncmp(line.text, "sep=", 4) != 0)
			import_skip(s->im, line.number, "it is above the table");
	}
	return got < 0 ? -1 : 0;
}

int csv_reader_open_layout(struct csv_reader *s, struct import *im, struct csv_layout layout,
			   struct error *err)
{
	*s = (struct csv_reader){ .im = im };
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

	s->layout.is_header = NULL;
	return rc;
}

void csv_reader_close(struct csv_reader *s)
{
	row_free(&s->header);
	row_free(&s->row);
	free(s->joined.data);
	free(s->date_line);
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

enum line_kind { LINE_ROW, LINE_MISFIT, LINE_DATE, LINE_NEW_HEADER, LINE_NOTHING };

/* Adds to `lead` what a line that is no row says of the next one. */
static enum line_kind classify(const struct csv_layout *layout, const struct text_row *header,
			       struct text_row *row, const char *text, struct row_lead *lead)
{
	if (!row_width(row))
		return LINE_NOTHING;
	if (row_equals(row, header)) {
		lead->has_header = true;
		return LINE_NOTHING;
	}
	if (strstr(text, LOST_DEVICE)) {
		lead->lost_devices++;
		return LINE_MISFIT;
	}
	if (is_another_header(layout, row))
		return LINE_NEW_HEADER;
	if (layout->separator == ',')
		row_mend_time(row, row_width(header));

	/* A time and a number after it may look like a date with a fraction. */
	bool may_be_date = !fits(row, header) || isalpha((unsigned char)*text) ||
			   (header->cells.count == 1 && strchr(text, ':'));
	if (may_be_date && line_is_date(text)) {
		lead->has_date = true;
		return LINE_DATE;
	}
	if (!fits(row, header))
		return LINE_MISFIT;
	row->lead = *lead;
	*lead = (struct row_lead){ 0 };
	return LINE_ROW;
}

bool row_looks_like_data(const struct text_row *row)
{
	size_t numbers = 0, width = row_width(row);

	for (size_t i = 0; i < width; i++)
		numbers += is_digit(*row->cells.items[i]);
	if (width < 2 || 2 * numbers >= width)
		return width > 1;
	return line_is_date(row->cells.items[0]) &&
	       cell_read(row->cells.items[width - 1], '.').type == CELL_NUMBER;
}

int csv_reader_check_skipped(const struct csv_reader *s, uint64_t taken, uint64_t skipped,
			     struct error *err)
{
	skipped += s->misfits;
	if (skipped <= taken)
		return 0;
	return import_fail(s->im, 0, err,
			   "%" PRIu64 " of its %" PRIu64 " rows of numbers could not be read, "
			   "so the rest would mislead; mend or remove them",
			   skipped, skipped + taken);
}

static void skip_misfit(struct csv_reader *s)
{
	size_t width = row_width(&s->row), columns = s->header.cells.count;

	s->misfits += s->ended && row_looks_like_data(&s->row);
	import_note_foreign(s->im, s->line, s->row.cells.items[0]);
	if (s->ended || width > columns)
		import_skip(s->im, s->line, "it has %zu cell%s, and the table has %zu columns",
			    width, width == 1 ? "" : "s", columns);
	else
		import_skip(s->im, s->line, "it is cut short");
}

int csv_reader_next(struct csv_reader *s, struct error *err)
{
	struct row_lead lead = { 0 };
	int got;

	while ((got = read_row(s, &s->row, err)) > 0) {
		switch (classify(&s->layout, &s->header, &s->row, s->text, &lead)) {
		case LINE_ROW:
			s->row.cells.count = s->header.cells.count;
			return 1;
		case LINE_MISFIT:
			skip_misfit(s);
			break;
		case LINE_DATE:
			if (s->takes_dates && s->ended)
				keep_date_line(s, s->text);
			else
				skip_misfit(s);
			break;
		case LINE_NEW_HEADER:
			row_copy(&s->header, &s->row);
			s->header.cells.count = row_width(&s->header);
			s->header_line = s->line;
			s->layout.aligned_to = NULL;
			break;
		case LINE_NOTHING:
			break;
		}
	}
	s->row.lead = lead;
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
	struct row_lead lead = { 0 };
	enum line_kind kind = LINE_NOTHING;

	for (size_t i = from; i < head->lines.count && kind != LINE_NEW_HEADER; i++) {
		split(layout, &row, head->lines.items[i], layout->separator);
		kind = classify(layout, header, &row, head->lines.items[i], &lead);
		if (kind == LINE_ROW)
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
