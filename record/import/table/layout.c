#include "record/import/table/layout.h"

#include "record/import/table/heading.h"
#include "record/import/table/headless.h"
#include "record/import/table/time_column.h"

#define MAX_TITLE_LINES 64
#define ROWS_TO_JUDGE 3
#define LINES_TO_JUDGE 12

enum shape { SHAPE_TIMED, SHAPE_UNTIMED, SHAPE_HEADLESS_TIMED, SHAPE_HEADLESS };

struct shape_counts {
	size_t numbers, texts, dates, stamps;
};

static struct shape_counts take_census(const struct text_row *row)
{
	struct shape_counts c = { 0 };
	struct date d;

	for (size_t i = 0; i < row->cells.count; i++) {
		const char *text = row->cells.items[i];
		enum cell_type type = cell_read(text, 0).type;
		bool is_date = type == CELL_TEXT && date_parse(text, &d);

		c.numbers += type == CELL_NUMBER || type == CELL_AMBIGUOUS;
		c.dates += is_date;
		c.texts += type == CELL_TEXT && !is_date;
		c.stamps += (is_date || !i) && stamp_is_absolute(text);
	}
	return c;
}

static bool is_timed_header(const struct text_row *row)
{
	return row_width(row) > 1 && !take_census(row).dates && stamp_is_in(row, NULL);
}

static bool starts_shape(const struct text_row *row, enum shape shape)
{
	struct shape_counts c = take_census(row);

	switch (shape) {
	case SHAPE_TIMED:
		return row_width(row) > 1 && !c.dates && (!c.numbers || stamp_is_in(row, NULL));
	case SHAPE_UNTIMED:
		return c.texts && !c.numbers && !c.dates;
	case SHAPE_HEADLESS_TIMED:
		return c.stamps && c.numbers + c.dates > 1 && c.numbers;
	default:
		return c.numbers;
	}
}

static bool goes_on_shape(const struct text_row *first, const struct text_row *row,
			  enum shape shape)
{
	struct shape_counts c = take_census(row);

	/* "2 250" by itself is more likely two columns than one. */
	if (row->cells.count == 1 && key_matches("*[0-9] [0-9]*", row->cells.items[0]))
		return false;
	if (shape == SHAPE_TIMED)
		return stamp_is_in(first, row) &&
		       (c.numbers + c.dates > 1 || stamp_is_in(first, NULL));
	return shape == SHAPE_UNTIMED ? c.numbers : starts_shape(row, shape);
}

/* The line that closes the quote which this one leaves open; or this one, if none does. */
static size_t end_of_quote(const struct head *head, size_t index)
{
	for (size_t end = index + 1; end < head->lines.count; end++) {
		size_t quotes = 0;

		for (const char *at = head->lines.items[end]; *at; at++)
			quotes += *at == '"';
		if (quotes % 2)
			return end;
	}
	return index;
}

/* Do rows of this shape follow the line, from the next one on and for the most part? */
static bool rows_follow(const struct head *head, size_t index, const struct text_row *first,
			char separator, enum shape shape)
{
	size_t good = shape >= SHAPE_HEADLESS_TIMED, bad = 0, width = row_width(first);
	struct text_row row = { 0 };

	while (++index < head->lines.count && good + bad < LINES_TO_JUDGE) {
		if (!row_split(&row, head->lines.items[index], separator))
			index = end_of_quote(head, index);
		if (!row_width(&row) || row_equals(&row, first) ||
		    (!good && row_holds_units(&row)) ||
		    (row.cells.count == 1 && line_is_date(row.cells.items[0])))
			continue;
		if (separator == ',')
			row_mend_time(&row, width);

		bool fits = row.cells.count >= width &&
			    row_width(&row) <= (good ? first->cells.count : width);
		if (fits && goes_on_shape(first, &row, shape))
			good++;
		/* A line that is followed by a header is a title. */
		else if (!good && (shape != SHAPE_TIMED || starts_shape(&row, shape)))
			break;
		else if (index + 1 < head->lines.count)
			bad++;
	}
	row_free(&row);
	if (shape == SHAPE_TIMED && is_timed_header(first) && !good)
		return head->complete && index == head->lines.count && !bad;
	return good && good >= bad && (good >= ROWS_TO_JUDGE || head->complete);
}

static bool find_shape(const struct head *head, enum shape shape, const char *separators,
		       struct csv_layout *layout)
{
	struct text_row row = { 0 };
	size_t widest = 0;

	for (size_t i = 0; !widest && i < head->lines.count && i < MAX_TITLE_LINES; i++) {
		for (const char *s = separators; *s; s++) {
			row_split(&row, head->lines.items[i], *s);
			if (row.cells.count <= widest || !starts_shape(&row, shape) ||
			    !rows_follow(head, i, &row, *s, shape))
				continue;
			widest = row.cells.count;
			*layout =
				(struct csv_layout){ is_timed_header, .separator = *s, .first = i };
		}
	}
	row_free(&row);
	/* In a single column, a comma is a decimal one. */
	if (widest == 1)
		layout->separator = '\t';
	return widest;
}

static bool is_blank_above(const struct head *head, size_t index)
{
	while (index--)
		if (head->lines.items[index][strspn(head->lines.items[index], " \t")] &&
		    !line_is_date(head->lines.items[index]))
			return false;
	return true;
}

/* Without a time, little tells a table from other text, so rows with no header must come first. */
static bool find_any(const struct head *head, const char *separators, struct csv_layout *layout,
		     enum shape *shape)
{
	static const enum shape order[] = { SHAPE_TIMED, SHAPE_HEADLESS_TIMED, SHAPE_UNTIMED,
					    SHAPE_HEADLESS };

	for (size_t i = 0; i < COUNT_OF(order); i++) {
		*shape = order[i];
		if (find_shape(head, *shape, separators, layout) &&
		    (*shape != SHAPE_HEADLESS || is_blank_above(head, layout->first)))
			return true;
	}
	return false;
}

static bool find_with_words(const struct head *head, struct csv_layout *layout, enum shape *shape)
{
	return find_any(head, CSV_READER_SEPARATORS, layout, shape) ||
	       find_any(head, "\t ", layout, shape);
}

bool layout_lacks_time(const struct head *head)
{
	struct csv_layout layout;
	enum shape shape;

	return find_any(head, CSV_READER_SEPARATORS, &layout, &shape);
}

bool layout_is_asked_for(const struct import *im)
{
	const struct import_options *o = im->options;
	struct csv_layout layout;
	enum shape shape;

	return (o->interval_ns || o->time_column || o->columns) &&
	       find_with_words(&im->head, &layout, &shape);
}

bool layout_find_headless(const struct head *head, struct csv_layout *layout)
{
	return !find_shape(head, SHAPE_TIMED, CSV_READER_SEPARATORS, layout) &&
	       find_shape(head, SHAPE_HEADLESS_TIMED, CSV_READER_SEPARATORS, layout);
}

bool layout_find_rows(const struct head *head, struct csv_layout *layout)
{
	enum shape shape;

	return find_any(head, CSV_READER_SEPARATORS, layout, &shape) &&
	       shape >= SHAPE_HEADLESS_TIMED;
}

int layout_import_headless(struct import *im, struct csv_layout layout,
			   const struct dialect *dialect, struct error *err)
{
	AUTO_FREE char *invented =
		im->options->columns ? NULL : headless_header(im, &layout, dialect->of_gpus);

	layout.made_header = invented ? invented : im->options->columns;
	if (invented)
		import_warn(
			im, 0,
			"the table has no header, so its columns are taken to be %.300s; gpuimport "
			"--columns names them",
			invented);

	return table_import(im, layout, dialect, err);
}

/* Do lines that hold only a date come above a table's first rows, and again among them? */
static bool has_date_lines(const struct head *head)
{
	struct csv_layout layout;
	enum shape shape;
	size_t dates = 0, first = 0;

	for (size_t i = 0; i < head->lines.count; i++)
		if (line_is_date(head->lines.items[i]) && !dates++)
			first = i;
	return dates > 1 && find_any(head, CSV_READER_SEPARATORS, &layout, &shape) &&
	       first <= layout.first + 1;
}

static bool detect_table(const struct head *head)
{
	struct csv_layout layout;

	return find_shape(head, SHAPE_TIMED, CSV_READER_SEPARATORS, &layout) ||
	       find_shape(head, SHAPE_HEADLESS_TIMED, CSV_READER_SEPARATORS, &layout) ||
	       has_date_lines(head);
}

static int read_table(struct import *im, struct error *err)
{
	struct csv_layout layout;
	enum shape shape;

	if (!find_with_words(&im->head, &layout, &shape))
		return import_fail(im, 0, err, "found no table of numbers");
	if (shape >= SHAPE_HEADLESS_TIMED)
		return layout_import_headless(im, layout, &plain_dialect, err);
	if (im->options->columns)
		import_warn(im, 0, "the table has a header, so --columns is not used");
	return table_import(im, layout, &plain_dialect, err);
}

const struct import_format table_format = {
	.name = "table",
	.about = "a CSV or TSV table with a time column",
	.detect = detect_table,
	.read = read_table,
};
