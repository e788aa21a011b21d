/* nvidia-smi dmon: names, then units, then a row for each GPU; with -o DT, a date and time too. */
#include <ctype.h>

#include "common/base/clock.h"
#include "record/import/table/heading.h"
#include "record/import/table/table.h"

static const struct column_rule rules[] = {
	{ "gpu", .flags = RULE_DEVICE },
	{ "pwr", "W", .live = "power" },
	{ "gtemp|temp", "C", .live = "temp" },
	{ "mtemp", "C", .live = "mem_temp" },
	{ "sm", "%", .live = "util" },
	{ "mem", "%", .live = "mem_util" },
	{ "enc", "%", .live = "encoder" },
	{ "dec", "%", .live = "decoder" },
	{ "pclk", "MHz", .live = "clock" },
	{ "mclk", "MHz", .live = "mem_clock" },
	/* What it calls MB is what nvidia-smi elsewhere calls MiB. */
	{ "fb", "MB", "mem_used", .live_unit = "MiB" },
	{ "bar1|ccpm", "MB", .live_unit = "MiB" },
	{ 0 },
};

static const struct dialect dialect = {
	.rules = rules, .of_gpus = true, .ends_lines = true, .default_interval_ns = NS_PER_S
};

static void drop_comment_mark(struct text_row *row)
{
	if (!strcmp(row->cells.items[0], "#") || !*row->cells.items[0])
		row_remove(row, 0);
}

/* With a pid it is pmon's, whose rows are processes. */
static bool is_header(const struct text_row *row)
{
	for (size_t i = 0; i < row->cells.count; i++)
		if (isdigit((unsigned char)*row->cells.items[i]))
			return false;
	return heading_find(row, "gpu") != NAMES_NONE && heading_find(row, "pid") == NAMES_NONE &&
	       heading_find(
		       row,
		       "pwr|gtemp|temp|sm|mem|enc|[mp]clk|fb|[pt]viol|sbecc|[rt]xpci|smutil") !=
		       NAMES_NONE;
}

static const struct csv_layout layout = { is_header, CSV_READER_SEPARATORS " ",
					  .tidy = drop_comment_mark };

static bool detect(const struct head *head)
{
	struct csv_layout found = layout;

	if (!csv_reader_find(head, &found))
		return false;

	const char *header = head->lines.items[found.first];
	for (size_t i = found.first + 1; i < head->lines.count && i <= found.first + 2; i++)
		if (strcasestr(head->lines.items[i], "Idx"))
			return true;
	return header[strspn(header, " \"")] == '#' &&
	       (strstr(header, "pwr") || strstr(header, " sm"));
}

static int read_dmon(struct import *im, struct error *err)
{
	return table_import(im, layout, &dialect, err);
}

const struct import_format nvidia_dmon_format = {
	.name = "nvidia-dmon",
	.about = "nvidia-smi dmon",
	.detect = detect,
	.read = read_dmon,
};
