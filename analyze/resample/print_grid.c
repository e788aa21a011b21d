#include "analyze/resample/print_grid.h"

#include "common/base/duration.h"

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

void grid_printer_print(struct grid_printer *s, const struct grid_row *row)
{
	struct report *r = &s->report;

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
