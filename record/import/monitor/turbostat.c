/* turbostat: for each interval a row for the whole machine, and without --Summary one for each CPU.
 */
#include "common/base/clock.h"
#include "record/import/table/heading.h"
#include "record/import/table/table.h"

#define PLACES "package|die|node|core|cpu|apic|x2apic"

static const struct column_rule rules[] = {
	{ "time_of_day_seconds", "s", .flags = RULE_TIME },
	{ PLACES, .flags = RULE_NO_STREAM },
	{ "*watt", "W", .kind = KIND_WINDOW_MEAN },
	{ "*_j", "J", .kind = KIND_AMOUNT },
	{ "*%*", "%", .kind = KIND_WINDOW_MEAN },
	{ "*_mhz", "MHz", .kind = KIND_WINDOW_MEAN },
	{ "*tmp", .unit = "C" },
	{ 0 },
};

static const struct dialect dialect = { rules, .ends_lines = true,
					.default_interval_ns = 5 * NS_PER_S };

static bool is_header(const struct text_row *row)
{
	return row->cells.count > 1 &&
	       heading_find(row, "busy%|bzy_mhz|avg_mhz|pkgwatt") != NAMES_NONE;
}

static bool has_cpus(const struct text_row *row)
{
	return is_header(row) && heading_find(row, PLACES) != NAMES_NONE;
}

/* The machine's row has - for its core and CPU. */
static void drop_cpus(struct text_row *row)
{
	if (row_looks_like_data(row) && row_find(row, "-") == NAMES_NONE)
		row->cells.count = 0;
}

/* Other tables borrow its names, but seldom its tabs or its name for the time. */
static bool detect(const struct head *head)
{
	struct csv_layout layout = { .is_header = is_header };

	return csv_reader_find(head, &layout) &&
	       (layout.separator == '\t' ||
		strstr(head->lines.items[layout.first], "Time_Of_Day_Seconds"));
}

static int read_turbostat(struct import *im, struct error *err)
{
	struct csv_layout layout = { is_header, .expects_titles = true };

	layout.tidy = csv_reader_detect(&im->head, has_cpus) ? drop_cpus : NULL;
	return table_import(im, layout, &dialect, err);
}

const struct import_format turbostat_format = {
	.name = "turbostat",
	.about = "turbostat's rows for the whole machine",
	.detect = detect,
	.read = read_turbostat,
};
