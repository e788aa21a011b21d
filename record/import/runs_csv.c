/* A table with a row for each run: a variant, maybe a workload and a round, and results. */
#include <string.h>

#include "common/base/clock.h"
#include "common/base/strings.h"
#include "common/output/escape.h"
#include "record/import/csv_reader.h"
#include "record/import/table/heading.h"
#include "record/import/table/layout.h"

#define MAX_SETTING_VALUES 4096

#define EXIT_COLUMNS "exit|exit_status|exit_code|exitcode|exitval|return_code|returncode|rc"
#define FAILURE_WORDS "fail*|*error*|time*out|crash*|killed|oom|abort*|segfault"

/* Other columns that say that a run failed, and the cells with which they do. */
static const struct {
	const char *columns, *cells;
} failures[] = {
	/* A shell's statuses, but not those of HTTP. */
	{ "status", FAILURE_WORDS "|[1-9]|[1-9][0-9]|1[0-9][0-9]|255|-[1-9]*" },
	{ "state|outcome|result", FAILURE_WORDS },
	{ "success|succeeded|ok|passed", "false|no|0" },
	{ "failed|timed_out", "true|yes|1" },
	{ "error", FAILURE_WORDS "|true|yes" },
	/* Scripts write -1 for no time. */
	{ RESULT_WALL, "-[1-9]*" },
};

struct run_column {
	char *name, *unit;
	bool is_tag, is_status;
	const char *failure_cells; /* or NULL */
	/* Its distinct values with their workload, and with their variant too, up to a limit. */
	struct names in_workloads, in_variants;
	bool has_numbers, warned;
	uint64_t text_line; /* the first in which it held no number */
};

struct runs_table {
	struct csv_reader reader;
	struct run_column *columns;
	size_t count, variant, workload, rows;
	bool has_failed; /* the latest run */
};

static bool is_header(const struct text_row *row)
{
	return row_width(row) > 1 && row_find(row, TAG_VARIANT) != NAMES_NONE;
}

/* A unit of time as a power of a thousandth of a second; -1 for any other unit. */
static int time_step(const char *unit)
{
	int64_t ns = unit_ns(unit);

	return ns == NS_PER_S ? 0 : ns == NS_PER_MS ? 1 : ns == NS_PER_US ? 2 : ns == 1 ? 3 : -1;
}

static const char *usual_spelling(const char *unit)
{
	static const char *const times[] = { "s", "ms", "us", "ns" };
	int step = time_step(unit);

	return step < 0 ? unit : times[step];
}

static struct run_column column_from(const char *title)
{
	struct heading h = heading_read(title);
	bool is_tag = key_matches("variant|workload|round|position", h.key);
	bool is_agreed = is_tag || (key_matches("wall|cpu", h.key) && strcmp(h.unit, "%") != 0);
	struct run_column c = { .name = xstrdup(is_agreed ? h.key : h.name),
				.unit = xstrdup(usual_spelling(h.unit)),
				.is_tag = is_tag,
				.is_status = key_matches(EXIT_COLUMNS, h.key) };

	for (size_t i = 0; i < COUNT_OF(failures); i++)
		if (key_matches(failures[i].columns, h.key))
			c.failure_cells = failures[i].cells;
	heading_free(&h);
	return c;
}

static int read_columns(struct runs_table *t, struct error *err)
{
	const struct text_row *header = &t->reader.header;
	struct names seen = { 0 };
	int rc = 0;

	t->columns = xcalloc(header->cells.count, sizeof(*t->columns));
	t->variant = row_find(header, TAG_VARIANT);
	t->workload = row_find(header, TAG_WORKLOAD);
	for (; t->count < header->cells.count && !rc; t->count++) {
		struct run_column *c = &t->columns[t->count];

		*c = column_from(header->cells.items[t->count]);
		if (*c->name && names_find(&seen, c->name) != NAMES_NONE)
			rc = import_fail(t->reader.im, t->reader.header_line, err,
					 "two columns are named '%s'", c->name);
		names_add(&seen, c->name);
	}
	names_clear(&seen);
	return rc;
}

/* A column with no unit takes that of its first number. False if the cell's is of another kind. */
static bool convert(struct run_column *c, struct parsed_cell *cell)
{
	if (!c->has_numbers && !*c->unit) {
		free(c->unit);
		c->unit = xstrdup(usual_spelling(cell->unit));
	}
	if (!*cell->unit || units_agree(cell->unit, c->unit))
		return true;

	int from = time_step(cell->unit), to = time_step(c->unit);

	cell->value.exp = (int16_t)(cell->value.exp + 3 * (to - from));
	return from >= 0 && to >= 0 && cell->value.exp >= -NUMBER_MAX_EXP;
}

/* A spreadsheet may write round 3 as 3.0. */
static const char *tag_text(const struct run_column *c, const char *text,
			    char out[NUMBER_TEXT_SIZE])
{
	struct number n;
	int64_t whole;

	if ((strcmp(c->name, TAG_ROUND) != 0 && !c->is_status) || !number_parse(text, &n) ||
	    !number_in_units(n, 0, &whole))
		return text;
	number_format(out, number_from_int(whole));
	return out;
}

static bool says_failed(const struct run_column *c, const char *text,
			const struct parsed_cell *cell)
{
	if (c->is_status)
		return cell->type == CELL_TEXT ? strcasecmp(text, "ok") != 0
					       : cell->value.digits != 0;
	/* A word in place of the time, such as "timeout", says how the run failed. */
	if (!strcmp(c->name, RESULT_WALL) && cell->type == CELL_TEXT)
		return true;

	AUTO_FREE char *lower = c->failure_cells ? copy_in_lower_case(text) : NULL;
	return lower && key_matches(c->failure_cells, lower);
}

static void put_cell(struct runs_table *t, size_t index, struct parsed_cell *cell)
{
	struct import *im = t->reader.im;
	struct run_column *c = &t->columns[index];
	const char *text = csv_unguard(t->reader.row.cells.items[index]);
	char numeral[NUMBER_TEXT_SIZE];

	if (!*c->name || !*text || cell->type == CELL_MISSING)
		return;
	if (says_failed(c, text, cell)) {
		const char *status = tag_text(c, text, numeral);

		log_set_info(im->log, INFO_EXIT_STATUS, "%s",
			     strcmp(status, "0") ? status : "failed");
		t->has_failed = true;
	} else if (c->is_status && !t->has_failed) {
		log_set_info(im->log, INFO_EXIT_STATUS, "0");
	}
	if (cell->type == CELL_NUMBER && convert(c, cell)) {
		log_set_result(im->log, c->name, c->unit, cell->value);
		c->has_numbers = true;
	} else {
		import_set_tag(im, c->name, tag_text(c, text, numeral));
		c->text_line = c->text_line ? c->text_line : t->reader.line;
	}
	if (c->has_numbers && c->text_line && !c->warned)
		import_warn(im, c->text_line,
			    "%s is not a number%s%s here, so such runs lack that result", c->name,
			    *c->unit ? " in " : "", c->unit);
	c->warned = c->has_numbers && c->text_line;
}

static void tally_values(struct runs_table *t)
{
	char *const *cells = t->reader.row.cells.items;
	const char *workload = t->workload < t->count ? cells[t->workload] : "";

	t->rows++;
	for (size_t i = 0; i < t->count; i++) {
		struct run_column *c = &t->columns[i];

		if ((c->is_tag && i != t->variant) || c->in_variants.count == MAX_SETTING_VALUES)
			continue;
		names_addf(&c->in_workloads, "%s\n%s", workload, i == t->variant ? "" : cells[i]);
		names_addf(&c->in_variants, "%s\n%s\n%s", workload, cells[t->variant], cells[i]);
	}
}

/*
 * A column is likely a setting, such as a size, if every variant has each of its few values,
 * several times over. A count that takes two values may look the same, so the runs are not split by
 * it.
 */
static void warn_of_settings(const struct runs_table *t)
{
	size_t workloads = t->columns[t->variant].in_workloads.count;
	size_t groups = t->columns[t->variant].in_variants.count;

	for (const struct run_column *c = t->columns; c < t->columns + t->count; c++) {
		size_t values = c->in_workloads.count, cells = c->in_variants.count;

		if (*c->name && !c->is_status && strcmp(c->name, RESULT_WALL) != 0 &&
		    strcmp(c->name, RESULT_CPU) != 0 && groups > workloads && values > workloads &&
		    cells * workloads == values * groups && 2 * cells <= t->rows &&
		    (t->rows % cells == 0 || !c->has_numbers) && cells < MAX_SETTING_VALUES)
			import_warn(
				t->reader.im, 0,
				"runs that differ in %s are pooled; if that is a setting, put it in "
				"a column named workload to compare each value alone",
				c->name);
	}
}

/* A variant may be called Total too, but then it has a workload and a round like the others. */
static bool is_sum_row(const struct runs_table *t)
{
	char *const *cells = t->reader.row.cells.items;

	for (size_t i = 0; i < t->count; i++)
		if (t->columns[i].is_tag && !*cells[i])
			return cell_names_total(cells[t->variant]);
	return false;
}

static int put_row(struct runs_table *t, struct parsed_cell *cells, struct error *err)
{
	struct csv_reader *s = &t->reader;

	if (!*s->row.cells.items[t->variant]) {
		import_skip(s->im, s->line, "it names no variant");
		return 0;
	}
	if (is_sum_row(t)) {
		import_skip(s->im, s->line, "it holds the totals");
		return 0;
	}
	for (size_t i = 0; i < t->count; i++) {
		cells[i] = (struct parsed_cell){ .type = CELL_TEXT };
		if (!t->columns[i].is_tag && csv_reader_cell(s, i, &cells[i], err) < 0)
			return -1;
	}
	tally_values(t);
	import_begin_run(s->im, 0, 0);
	t->has_failed = false;
	for (size_t i = 0; i < t->count; i++)
		put_cell(t, i, &cells[i]);
	return import_end_run(s->im, 0, err);
}

static int read_runs(struct import *im, struct error *err)
{
	struct runs_table t = { 0 };
	int rc = csv_reader_open(&t.reader, im, is_header, err) < 0 ? -1 : read_columns(&t, err);
	AUTO_FREE struct parsed_cell *cells = xcalloc(t.count, sizeof(*cells));

	while (!rc && (rc = csv_reader_next(&t.reader, err)) > 0)
		rc = put_row(&t, cells, err);
	if (!rc)
		rc = csv_reader_check_skipped(&t.reader, t.rows, 0, err);
	if (!rc && t.rows)
		warn_of_settings(&t);
	for (size_t i = 0; i < t.count; i++) {
		names_clear(&t.columns[i].in_workloads);
		names_clear(&t.columns[i].in_variants);
		free(t.columns[i].name);
		free(t.columns[i].unit);
	}
	free(t.columns);
	csv_reader_close(&t.reader);
	return rc;
}

/* --time and --interval mean that the rows are readings, whatever the columns are called. */
static int read_runs_or_trace(struct import *im, struct error *err)
{
	const struct import_options *o = im->options;

	if (o->format || !(o->time_column || o->interval_ns))
		return read_runs(im, err);
	im->format = &table_format;
	return table_format.read(im, err);
}

static bool detect(const struct head *head)
{
	return csv_reader_detect(head, is_header);
}

const struct import_format runs_csv_format = {
	.name = "runs",
	.about = "a CSV of runs, with a variant column",
	.detect = detect,
	.read = read_runs_or_trace,
};
