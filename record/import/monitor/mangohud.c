/* MangoHud's logs: two lines about the machine, then a row for each frame or for each interval. */
#include <math.h>

#include "record/import/table/heading.h"
#include "record/import/table/table.h"

#define ROWS_TO_JUDGE 3
#define ZERO_IF_UNREAD "MangoHud writes 0 where it has no reading"
#define GIB(name) "GiB", name, .live_unit = "MiB", .scale = { .digits = 1024 }

enum { FPS, FRAMETIME };

static const struct column_rule rules[] = {
	[FPS] = { "fps", "fps", .live = "fps" },
	[FRAMETIME] = { "frametime", "ms", .live = "frametime" },
	{ "elapsed", "ns", .flags = RULE_TIME },
	{ "gpu_load", "%", .live = "gpu0.util" },
	{ "gpu_power", "W", "gpu0.power", .caveat = ZERO_IF_UNREAD },
	{ "gpu_temp", "C", .live = "gpu0.temp" },
	{ "gpu_core_clock", "MHz", .live = "gpu0.clock" },
	{ "gpu_mem_clock", "MHz", .live = "gpu0.mem_clock" },
	{ "gpu_vram_used", GIB("gpu0.mem_used") },
	{ "cpu_load", "%", .live = "cpu.util" },
	{ "cpu_power", "W", .caveat = ZERO_IF_UNREAD },
	{ "cpu_temp", .unit = "C" },
	{ "cpu_mhz", .unit = "MHz" },
	{ "ram_used", GIB("mem.used") },
	{ "swap_used", .unit = "GiB" },
	{ "process_rss", GIB("proc.rss"), .caveat = ZERO_IF_UNREAD },
	{ 0 },
};

static bool is_header(const struct text_row *row)
{
	return heading_find(row, "fps") != NAMES_NONE &&
	       heading_find(row, "frametime") != NAMES_NONE &&
	       heading_find(row, "elapsed") != NAMES_NONE;
}

static bool detect(const struct head *head)
{
	struct csv_layout layout = { .is_header = is_header };

	return csv_reader_find(head, &layout) &&
	       (head->complete || head->lines.count > layout.first + ROWS_TO_JUDGE);
}

static double value_in(const struct csv_reader *s, const struct text_row *row, const char *key)
{
	struct parsed_cell cell = cell_read(row->cells.items[heading_find(&s->header, key)],
					    s->decimal ? s->decimal : '.');

	return cell.type == CELL_NUMBER ? number_to_double(cell.value) : NAN;
}

/* A log with a row for each frame covers all the time; other logs only sample the frames. */
static void adapt_rules(const struct csv_reader *s, struct column_rule *own)
{
	struct samples rows = { 0 };
	size_t in_us = 0, next_frames = 0;

	samples_add_head(&rows, &s->im->head, &s->layout, s->layout.first + 1, &s->header);
	/* Older versions wrote microseconds. */
	for (size_t i = 0; i < rows.count; i++)
		in_us += fabs(value_in(s, &rows.items[i], "fps") *
				      value_in(s, &rows.items[i], "frametime") / 1e6 -
			      1) < 0.5;
	if (2 * in_us > rows.count) {
		own[FRAMETIME].unit = "us";
		own[FRAMETIME].live_unit = "ms";
		own[FRAMETIME].scale = number_decimal(1, -3);
	}
	for (size_t i = 1; i < rows.count; i++) {
		double step_ns = value_in(s, &rows.items[i], "elapsed") -
				 value_in(s, &rows.items[i - 1], "elapsed");
		double frame_ns = value_in(s, &rows.items[i], "frametime") *
				  (double)unit_ns(own[FRAMETIME].unit);

		next_frames += fabs(step_ns / frame_ns - 1) < 0.25;
	}
	if (next_frames && 2 * next_frames >= rows.count - 1) {
		own[FPS].kind = own[FRAMETIME].kind = KIND_WINDOW_MEAN;
		own[FRAMETIME].flags = RULE_INTERVAL;
		own[FRAMETIME].caveat = "its mean is over time; the mean frame is 1000 / fps";
	}
	samples_free(&rows);
}

static bool is_machine_header(const struct text_row *row)
{
	return row_find(row, "os") != NAMES_NONE && row_find(row, "gpu") != NAMES_NONE;
}

static void describe_machine(const struct csv_reader *s, struct row_writer *writer)
{
	static const char *const keys[][2] = { { "os", "os" },
					       { "cpu", "cpu" },
					       { "kernel", "kernel" },
					       { "gpu", "gpu0.model" },
					       { "driver", "gpu0.driver" } };
	struct csv_layout layout = { .is_header = is_machine_header };
	const struct head *head = &s->im->head;
	struct text_row names = { 0 }, values = { 0 };

	if (!csv_reader_find(head, &layout) || layout.first + 1 >= s->layout.first)
		return;
	row_split(&names, head->lines.items[layout.first], layout.separator);
	row_split(&values, head->lines.items[layout.first + 1], layout.separator);
	/* MangoHud does not quote, so a comma in a value shifts the values after it. */
	for (size_t i = 0; i < COUNT_OF(keys) && row_width(&values) <= row_width(&names); i++) {
		size_t column = row_find(&names, keys[i][0]);

		if (column < values.cells.count && *values.cells.items[column])
			row_writer_set_info(writer, keys[i][1], values.cells.items[column]);
	}
	row_free(&names);
	row_free(&values);
}

static int read_mangohud(struct import *im, struct error *err)
{
	struct column_rule own[COUNT_OF(rules)];
	struct dialect dialect = { own, .ends_lines = true, .is_unbroken = true };
	struct csv_reader reader;
	int rc = csv_reader_open_layout(
		&reader, im, (struct csv_layout){ is_header, .expects_titles = true }, err);

	if (!rc && is_header(&reader.header)) {
		struct table_reader *table = table_new(&reader, &dialect);

		memcpy(own, rules, sizeof(own));
		adapt_rules(&reader, own);
		describe_machine(&reader, table_row_writer(table));
		rc = table_finish(table, table_take_rows(table, err), err);
	}
	csv_reader_close(&reader);
	return rc;
}

const struct import_format mangohud_format = {
	.name = "mangohud",
	.about = "a MangoHud log",
	.detect = detect,
	.read = read_mangohud,
};
