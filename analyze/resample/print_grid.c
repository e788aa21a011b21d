#include "analyze/resample/print_grid.h"

#include <stdio.h>

#include "common/base/duration.h"
#include "common/output/escape.h"

static const char *const long_headings[] = { "time_s", "run", "phase", "stream", "unit", "value" };
#define LEADING_COLUMNS 3

void grid_printer_begin(struct grid_printer *s)
{
	for (size_t i = 0; i < (s->is_long ? COUNT_OF(long_headings) : LEADING_COLUMNS); i++)
		*ARRAY_ADD(s->headings) = xstrdup(long_headings[i]);
	for (size_t i = 0; !s->is_long && i < s->columns->count; i++) {
		const struct grid_column *c = s->columns->items[i];

		*ARRAY_ADD(s->headings) =
			*c->unit ? xasprintf("%s [%s]", c->name, c->unit) : xstrdup(c->name);
	}
	s->report.columns = (const char *const *)s->headings.items;
	s->report.column_count = s->headings.count;
	report_begin(&s->report);
}

static void print_leading(struct report *r, const struct grid_row *row)
{
	report_number(r, number_from_ns(row->time_ns));
	if (row->run)
		report_int(r, row->run);
	else
		report_numeral(r, NULL);
	report_text(r, row->phase);
}

static void print_cell(struct report *r, const struct grid_column *column,
		       const struct grid_cell *cell)
{
	if (cell->state)
		report_text(r, cell->state);
	else
		report_digits(r, cell->value, column->digits);
}

/* Printing takes much of the time, and the usual row needs none of a report's bookkeeping. */
static void print_wide_csv(struct grid_printer *s, const struct grid_row *row)
{
	const struct grid_columns *columns = s->columns;
	struct out *out = s->report.out;

	if (!s->run_text_size || row->run != s->run) {
		s->run = row->run;
		s->run_text_size =
			(size_t)snprintf(s->run_text, sizeof(s->run_text), ",%.0d,", s->run);
	}
	out_number(out, number_from_ns(row->time_ns));
	out_bytes(out, s->run_text, s->run_text_size);
	if (row->phase)
		out_csv_text(out, row->phase);
	for (size_t i = 0; i < columns->count;) {
		double values[DOUBLES_AT_ONCE];
		size_t count = 0;

		while (i < columns->count && count < DOUBLES_AT_ONCE && !row->cells[i].state &&
		       columns->items[i]->digits == DIGITS_DERIVED)
			values[count++] = row->cells[i++].value;
		if (count) {
			char *at = out_room(out, count * NUMBER_TEXT_SIZE);

			out->used += doubles_format(at, values, count);
			continue;
		}
		out_char(out, ',');
		if (row->cells[i].state)
			out_csv_text(out, row->cells[i].state);
		else
			out_double(out, row->cells[i].value, columns->items[i]->digits);
		i++;
	}
	out_char(out, '\n');
}

void grid_printer_print(struct grid_printer *s, const struct grid_row *row)
{
	struct report *r = &s->report;

	if (!s->is_long && r->format == FORMAT_CSV) {
		print_wide_csv(s, row);
		return;
	}
	if (!s->is_long)
		print_leading(r, row);
	for (size_t i = 0; i < s->columns->count; i++) {
		const struct grid_column *column = s->columns->items[i];

		if (s->is_long) {
			if (row->run && !column->stream && !column->derived)
				continue;
			print_leading(r, row);
			report_text(r, column->name);
			report_text(r, column->unit);
		}
		print_cell(r, column, &row->cells[i]);
	}
}

void grid_printer_end(struct grid_printer *s)
{
	if (s->headings.count)
		report_end(&s->report);
	ARRAY_FREE_ALL(s->headings);
}
