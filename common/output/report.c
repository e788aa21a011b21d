#include "common/output/report.h"

#include "common/output/escape.h"

void report_begin(struct report *r)
{
	if (r->format == FORMAT_JSON)
		out_text(r->out, "{\"rows\":[");
	for (size_t i = 0; r->format == FORMAT_CSV && i < r->column_count; i++) {
		out_csv_text(r->out, r->columns[i]);
		out_char(r->out, i + 1 < r->column_count ? ',' : '\n');
	}
}

static void begin_cell(struct report *r)
{
	if (r->column)
		out_char(r->out, ',');
	if (r->format == FORMAT_CSV)
		return;
	if (!r->column)
		out_text(r->out, r->format == FORMAT_JSONL ? "{" : r->rows ? ",\n{" : "\n{");
	out_json_text(r->out, r->columns[r->column]);
	out_char(r->out, ':');
}

void report_hold_row(struct report *r)
{
	r->row_held = true;
}

void report_end_row(struct report *r)
{
	r->row_held = false;
	r->column = 0;
	r->rows++;
	if (r->format != FORMAT_CSV)
		out_char(r->out, '}');
	if (r->format != FORMAT_JSON)
		out_char(r->out, '\n');
}

static void end_cell(struct report *r)
{
	if (++r->column == r->column_count && !r->row_held)
		report_end_row(r);
}

void report_numeral(struct report *r, const char *numeral)
{
	begin_cell(r);
	if (numeral && *numeral)
		out_text(r->out, numeral);
	else if (r->format != FORMAT_CSV)
		out_text(r->out, "null");
	end_cell(r);
}

void report_text(struct report *r, const char *text)
{
	if (!text) {
		report_numeral(r, NULL);
		return;
	}
	begin_cell(r);
	(r->format == FORMAT_CSV ? out_csv_text : out_json_text)(r->out, text);
	end_cell(r);
}

void report_number(struct report *r, struct number n)
{
	begin_cell(r);
	out_number(r->out, n);
	end_cell(r);
}

void report_int(struct report *r, int64_t value)
{
	report_number(r, number_from_int(value));
}

void report_digits(struct report *r, double value, int digits)
{
	begin_cell(r);
	if (r->format == FORMAT_CSV)
		out_double(r->out, value, digits);
	else
		out_json_double(r->out, value, digits);
	end_cell(r);
}

void report_double(struct report *r, double value)
{
	report_digits(r, value, DIGITS_DERIVED);
}

static void close_rows(struct report *r)
{
	if (!r->rows_closed)
		out_text(r->out, "\n]");
	r->rows_closed = true;
}

struct json report_json_members(struct report *r)
{
	close_rows(r);
	return (struct json){ .out = r->out, .needs_comma = true };
}

void report_end(struct report *r)
{
	if (r->format != FORMAT_JSON)
		return;
	close_rows(r);
	out_text(r->out, "}\n");
}
