/* CodeCarbon's emissions.csv: a row has the totals of one run so far, so its last row is the run.
 */
#include "record/import/table/heading.h"
#include "record/import/table/table.h"

static const struct column_rule rules[] = {
	{ "duration", "s", .flags = RULE_INTERVAL | RULE_NO_STREAM },
	{ "*_energy|energy_consumed", "kWh", .kind = KIND_AMOUNT, .live_unit = "J",
	  .scale = { 36, 5, false } },
	{ "*_power", "W", .kind = KIND_WINDOW_MEAN },
	{ "emissions", "kg", .kind = KIND_AMOUNT },
	{ "*_id|*_name|*_version", .flags = RULE_TEXT },
	{ 0 },
};

static const struct dialect dialect = { rules, .is_unbroken = true };

static bool is_header(const struct text_row *row)
{
	return heading_find(row, "project_name") != NAMES_NONE &&
	       heading_find(row, "run_id") != NAMES_NONE &&
	       heading_find(row, "duration") != NAMES_NONE &&
	       heading_find(row, "*_energy|energy_consumed") != NAMES_NONE;
}

static bool detect(const struct head *head)
{
	return csv_reader_detect(head, is_header);
}

/* `last` is a reader of its own, which holds the latest row of the run. */
static int take_run(struct table_reader *table, struct csv_reader *last, struct error *err)
{
	if (!last->row.cells.count)
		return 0;
	return table_take_row(table, err) < 0 ? -1
					      : row_writer_end_run(table_row_writer(table), err);
}

static int read_runs(struct csv_reader *reader, struct error *err)
{
	struct csv_reader last = { .im = reader->im,
				   .separator = reader->separator,
				   .decimal = reader->decimal,
				   .header_line = 1,
				   .ended = true };
	struct table_reader *table = table_new(&last, &dialect);
	size_t id = heading_find(&reader->header, "run_id");
	int rc;

	row_copy(&last.header, &reader->header);
	while ((rc = csv_reader_next(reader, err)) > 0) {
		if (last.row.cells.count &&
		    strcmp(last.row.cells.items[id], reader->row.cells.items[id]) != 0 &&
		    (rc = take_run(table, &last, err)) < 0)
			break;
		row_copy(&last.row, &reader->row);
		last.line = reader->line;
		last.ended = reader->ended;
	}
	rc = table_finish(table, rc < 0 ? rc : take_run(table, &last, err), err);
	csv_reader_close(&last);
	return rc;
}

static int read_codecarbon(struct import *im, struct error *err)
{
	struct csv_reader reader;
	int rc = csv_reader_open(&reader, im, is_header, err);

	if (!rc && is_header(&reader.header))
		rc = read_runs(&reader, err);
	csv_reader_close(&reader);
	return rc;
}

const struct import_format codecarbon_format = {
	.name = "codecarbon",
	.about = "CodeCarbon's emissions.csv",
	.detect = detect,
	.read = read_codecarbon,
};
