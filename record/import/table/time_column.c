#include "record/import/table/time_column.h"

#include <math.h>
#include <strings.h>

#include "common/base/clock.h"
#include "common/cli/selection.h"
#include "record/import/row_writer.h"
#include "record/import/table/heading.h"
#include "record/import/table/polls.h"

/* Epochs from 2001 to 2103 are told from elapsed times, and their units from each other. */
#define MIN_EPOCH_S 1e9
#define MAX_EPOCH_S 4.2e9
#define MAX_ELAPSED_S 1e8
#define DAY_NS (86400 * NS_PER_S)
/* Spreadsheets count days from 1899-12-30. These are 1970, 2000 and 2064. */
#define SERIAL_DAY_OF_EPOCH 25569
#define MIN_SERIAL_DAY 36526
#define MAX_SERIAL_DAY 60000

bool stamp_from_number(struct number n, int64_t unit_ns, int64_t *stamp_ns)
{
	uint64_t unit = (uint64_t)unit_ns, ns;
	int exp = n.exp;

	for (; exp < 0 && unit % 10 == 0; exp++)
		unit /= 10;
	if (exp || __builtin_mul_overflow(n.digits, unit, &ns)) {
		long double rounded = roundl((long double)n.digits * unit * powl(10, exp));

		ns = rounded < (long double)INT64_MAX ? (uint64_t)rounded : UINT64_MAX;
	}
	if (ns > ROWS_MAX_STAMP_NS)
		return false;
	*stamp_ns = n.negative ? -(int64_t)ns : (int64_t)ns;
	return true;
}

/* The unit in which a number is an epoch, or 0. */
static int64_t epoch_unit_ns(const struct parsed_cell *cell)
{
	for (int64_t unit = NS_PER_S; unit && cell->type == CELL_NUMBER; unit /= 1000) {
		double s = number_to_double(cell->value) * seconds_from_ns(unit);

		if (s >= MIN_EPOCH_S && s < MAX_EPOCH_S)
			return unit;
	}
	return 0;
}

static bool is_date(const char *text, struct date *d)
{
	struct parsed_cell cell = cell_read(text, '.');

	/* A number of eight digits is a date only beside a time of day. */
	return date_parse(text, d) && (cell.type == CELL_TEXT || d->has_time);
}

bool stamp_is_absolute(const char *text)
{
	struct parsed_cell cell = cell_read(text, '.');
	struct date d;

	return (is_date(text, &d) && d.has_day && d.has_time) ||
	       (!*cell.unit && epoch_unit_ns(&cell));
}

/* How likely a column is to be the time, given one of its cells: 0 for not at all. */
static int score_column(const char *heading, const char *text, char decimal)
{
	struct heading h = heading_read(heading);
	int64_t unit;
	enum time_name name = heading_time_name(&h, &unit);
	struct parsed_cell cell = cell_read(text ? text : "0", decimal ? decimal : '.');
	struct date d;

	heading_free(&h);
	if (text && is_date(text, &d))
		return d.has_time && d.has_day ? 7 + 2 * !!name : !name ? 0 : d.has_time ? 6 : 1;
	if (cell.type != CELL_NUMBER || (*cell.unit && !unit_ns(cell.unit)))
		return 0;
	if (name && name != TIME_NAME_ELAPSED && epoch_unit_ns(&cell))
		return 8;
	return name == TIME_NAME_TIME	   ? 4
	       : name == TIME_NAME_ELAPSED ? 3
	       : name == TIME_NAME_DATE	   ? 2
					   : 0;
}

bool stamp_is_in(const struct text_row *header, const struct text_row *row)
{
	for (size_t i = 0; i < header->cells.count && (!row || i < row->cells.count); i++)
		if (score_column(header->cells.items[i], row ? row->cells.items[i] : NULL, 0))
			return true;
	return false;
}

static size_t best_column(const struct csv_reader *reader, const struct samples *samples)
{
	size_t best = NAMES_NONE;
	int best_score = 0;

	/* A few rows, in case the first is damaged. */
	for (size_t k = 0; k < samples->count && k < 3; k++) {
		for (size_t i = 0; i < reader->header.cells.count; i++) {
			int score = score_column(reader->header.cells.items[i],
						 samples->items[k].cells.items[i], reader->decimal);

			if (score > best_score) {
				best = i;
				best_score = score;
			}
		}
	}
	return best;
}

static int fail_for_column(struct csv_reader *reader, const char *wanted, struct error *err)
{
	struct names known = { 0 };

	for (size_t i = 0; i < reader->header.cells.count; i++)
		names_add(&known, reader->header.cells.items[i]);
	error_no_match(err, "column", wanted, &known);
	names_clear(&known);
	return import_fail(reader->im, 0, err, "--time: %s", err->text);
}

/* A spreadsheet's number for a day is spelt out in `room`. */
static const char *day_text(const char *cell, char room[NUMBER_TEXT_SIZE])
{
	struct number day;
	struct tm civil;

	if (!number_parse(cell, &day) || day.exp || day.digits < MIN_SERIAL_DAY ||
	    day.digits >= MAX_SERIAL_DAY)
		return cell;

	time_t when = (time_t)(day.digits - SERIAL_DAY_OF_EPOCH) * (DAY_NS / NS_PER_S);
	strftime(room, NUMBER_TEXT_SIZE, "%Y-%m-%d", gmtime_r(&when, &civil));
	return room;
}

static size_t find_day_column(const struct csv_reader *reader, const struct text_row *row)
{
	size_t column = heading_find(&reader->header, "date|day|datum");
	char room[NUMBER_TEXT_SIZE];
	struct date d;

	if (column == NAMES_NONE || !date_parse(day_text(row->cells.items[column], room), &d))
		return NAMES_NONE;
	return d.has_time ? NAMES_NONE : column;
}

static const char *date_text(struct stamp_reader *r, const struct text_row *row)
{
	const char *time = row->cells.items[r->column];
	char room[NUMBER_TEXT_SIZE];

	if (r->day_column == NAMES_NONE)
		return time;

	const char *day = day_text(row->cells.items[r->day_column], room);
	r->joined.size = 0;
	bytes_add(&r->joined, day, strlen(day));
	bytes_add(&r->joined, " ", 1);
	bytes_add(&r->joined, time, strlen(time) + 1);
	return (const char *)r->joined.data;
}

static void allow_one_day(struct stamp_reader *r, const struct date *first)
{
	if (r->calendar.order || !first->may_swap)
		return;
	r->only_day = *first;
	r->calendar.order = 'm';
	r->is_wall = false;
}

static void plan_dates(struct stamp_reader *r, const struct csv_reader *reader,
		       const struct samples *samples, const struct date *first)
{
	struct date d;

	r->form = STAMP_DATE;
	if (!first->has_day && !first->lacks_hour)
		r->day_column = find_day_column(reader, &samples->items[0]);
	r->is_wall = r->has_days = first->has_day || r->day_column != NAMES_NONE;
	r->calendar.order = reader->im->options->date_order;
	for (size_t i = 0; !r->calendar.order && i < samples->count; i++)
		if (date_parse(date_text(r, &samples->items[i]), &d))
			r->calendar.order = d.order;
	if (date_parse(date_text(r, &samples->items[0]), &d))
		allow_one_day(r, &d);
}

/* As from a loop that runs date(1) before each poll. One date above a table is only its title. */
static void plan_date_lines(struct stamp_reader *r, const struct csv_reader *reader,
			    const struct samples *samples)
{
	bool recurs = !reader->im->head.complete && !reader->im->options->interval_ns;
	struct date d;

	for (size_t i = 1; i < samples->count && i <= POLL_MAX_ROWS; i++)
		recurs |= samples->items[i].lead.has_date;
	if (!reader->date_line || !recurs)
		return;
	if (is_date(reader->date_line, &d)) {
		r->form = STAMP_DATE;
		r->is_wall = r->has_days = d.has_day;
		r->calendar.order =
			reader->im->options->date_order ? reader->im->options->date_order : d.order;
		allow_one_day(r, &d);
	} else {
		r->form = STAMP_NUMBER;
		r->is_wall = true;
		r->unit_ns = NS_PER_S;
	}
}

/* The step from the first of the samples to the next that differs, or 0. */
static double first_step(const struct stamp_reader *r, const struct samples *samples, char decimal,
			 struct number first)
{
	for (size_t i = 1; i < samples->count; i++) {
		struct parsed_cell cell =
			cell_read(samples->items[i].cells.items[r->column], decimal);

		if (cell.type == CELL_NUMBER && number_difference(cell.value, first) > 0)
			return number_difference(cell.value, first);
	}
	return 0;
}

/* For numbers whose unit nothing states. */
static int guess_unit(struct stamp_reader *r, struct csv_reader *reader,
		      const struct samples *samples, const struct parsed_cell *first,
		      enum time_name name, struct error *err)
{
	const char *heading = reader->header.cells.items[r->column];
	double value = number_to_double(first->value);
	bool may_be_day =
		value >= MIN_SERIAL_DAY && value < MAX_SERIAL_DAY &&
		(name == TIME_NAME_DATE || (name == TIME_NAME_TIME && first->value.exp < -4));

	r->unit_ns = name == TIME_NAME_ELAPSED ? 0 : epoch_unit_ns(first);
	if (r->unit_ns)
		return 0;
	if (fabs(value) > MAX_ELAPSED_S)
		return import_fail(
			reader->im, reader->line, err,
			"%.15g is neither an epoch nor a likely number of seconds; name its "
			"unit, as in gpuimport --time '%s [ns]'",
			value, heading);

	/* Read as days, a step of 0.001 is 86 s. Read as seconds, a smaller step is too fast for a
	 * table. */
	bool is_day =
		may_be_day && (name == TIME_NAME_DATE ||
			       first_step(r, samples, reader->decimal, first->value) < 0.0009);
	r->unit_ns = is_day ? DAY_NS : NS_PER_S;
	if (may_be_day)
		import_warn(
			reader->im, reader->line,
			"%.15g may be seconds or a spreadsheet's date, and is read as %s; gpuimport "
			"--time '%s [%s]' says otherwise",
			value, is_day ? "a date" : "seconds", heading, is_day ? "s" : "days");
	return 0;
}

static int plan_numbers(struct stamp_reader *r, struct csv_reader *reader,
			const struct samples *samples, const struct parsed_cell *first,
			const struct text_row *units, struct error *err)
{
	struct heading h = heading_read(reader->header.cells.items[r->column]);
	int64_t named_ns;
	enum time_name name = heading_time_name(&h, &named_ns);

	heading_free(&h);
	if (!r->unit_ns)
		r->unit_ns = named_ns;
	if (!r->unit_ns && units->cells.count)
		r->unit_ns = unit_ns(units->cells.items[r->column]);
	if (!r->unit_ns)
		r->unit_ns = unit_ns(first->unit);
	if (!r->unit_ns && guess_unit(r, reader, samples, first, name, err) < 0)
		return -1;

	double value = number_to_double(first->value);
	r->form = r->unit_ns == DAY_NS && value >= MIN_SERIAL_DAY ? STAMP_SERIAL_DAY : STAMP_NUMBER;
	r->is_wall = value * seconds_from_ns(r->unit_ns) >= MIN_EPOCH_S;
	return 0;
}

int stamp_reader_init(struct stamp_reader *r, struct csv_reader *reader,
		      const struct samples *samples, const struct text_row *units,
		      const char *known, struct error *err)
{
	const char *wanted =
		reader->im->options->time_column ? reader->im->options->time_column : known;

	*r = (struct stamp_reader){ .day_column = NAMES_NONE };
	if (wanted) {
		struct heading h = heading_read(wanted);

		r->column = heading_named(&reader->header, &h);
		r->unit_ns = unit_ns(h.unit);
		heading_free(&h);
		if (r->column == NAMES_NONE)
			return strcmp(wanted, "none") ? fail_for_column(reader, wanted, err) : 0;
	} else if ((r->column = best_column(reader, samples)) == NAMES_NONE) {
		plan_date_lines(r, reader, samples);
		return 0;
	}
	for (size_t i = 0; i < samples->count; i++) {
		const char *text = samples->items[i].cells.items[r->column];
		struct parsed_cell cell = cell_read(text, reader->decimal ? reader->decimal : '.');
		struct date d;

		if (!r->unit_ns && is_date(text, &d)) {
			plan_dates(r, reader, samples, &d);
			return 0;
		}
		if (cell.type == CELL_NUMBER)
			return plan_numbers(r, reader, samples, &cell, units, err);
	}
	return import_fail(reader->im, reader->line, err, "'%.80s' in column '%s' is not a time",
			   reader->row.cells.items[r->column],
			   reader->header.cells.items[r->column]);
}

void stamp_reader_free(struct stamp_reader *r)
{
	free(r->joined.data);
}

const char *stamp_text(struct stamp_reader *r, const struct csv_reader *reader)
{
	return r->column == NAMES_NONE ? reader->date_line : date_text(r, &reader->row);
}

static int read_date(struct stamp_reader *r, struct csv_reader *reader, int64_t *stamp_ns,
		     struct error *err)
{
	const char *text = stamp_text(r, reader);
	struct date d;

	if (!date_parse(text, &d) || d.has_day != r->has_days)
		return 0;

	bool leaves_day =
		r->only_day.has_day && (d.day != r->only_day.day || d.month != r->only_day.month ||
					d.year != r->only_day.year);
	enum date_outcome outcome =
		leaves_day ? DATE_AMBIGUOUS : calendar_stamp(&r->calendar, d, stamp_ns);
	if (outcome == DATE_AMBIGUOUS)
		return import_fail(
			reader->im, reader->line, err,
			"the day and month of the dates up to '%s' are ambiguous; give gpuimport --dates "
			"dmy or --dates mdy",
			text);
	return outcome == DATE_GOOD;
}

bool stamp_peek(struct stamp_reader *r, const struct text_row *row, char decimal, int64_t *stamp_ns)
{
	struct calendar calendar = r->calendar;
	struct date d;

	if (r->form == STAMP_DATE)
		return date_parse(date_text(r, row), &d) &&
		       calendar_stamp(&calendar, d, stamp_ns) == DATE_GOOD;

	struct parsed_cell cell = cell_read(row->cells.items[r->column], decimal ? decimal : '.');
	return cell.type == CELL_NUMBER && stamp_from_number(cell.value, r->unit_ns, stamp_ns);
}

int stamp_read(struct stamp_reader *r, struct csv_reader *reader, int64_t *stamp_ns,
	       struct error *err)
{
	struct parsed_cell cell;

	if (r->form == STAMP_DATE)
		return read_date(r, reader, stamp_ns, err);
	if (r->column == NAMES_NONE)
		cell = cell_read(reader->date_line, '.');
	else if (csv_reader_cell(reader, r->column, &cell, err) < 0)
		return -1;

	int64_t unit = *cell.unit ? unit_ns(cell.unit) : r->unit_ns;
	if (cell.type != CELL_NUMBER || !unit || !stamp_from_number(cell.value, unit, stamp_ns))
		return 0;
	if (r->form == STAMP_SERIAL_DAY) {
		/* A spreadsheet keeps milliseconds; the rest is rounding. */
		int64_t ms = (*stamp_ns - SERIAL_DAY_OF_EPOCH * DAY_NS + NS_PER_MS / 2) / NS_PER_MS;

		if (ms < 0)
			return 0;
		*stamp_ns = calendar_local_stamp(&r->calendar, ms * NS_PER_MS);
	}
	return 1;
}
