/* dcgmi dmon: a row for each entity, under the fields' short names or their numbers. */
#include <ctype.h>
#include <strings.h>

#include "common/base/clock.h"
#include "record/import/table/heading.h"
#include "record/import/table/table.h"

/* The profiling fields are means over the interval, and their shares run from 0 to 1. */
#define SHARE(name) "", name, KIND_WINDOW_MEAN, .live_unit = "%", .scale = { .digits = 100 }
#define TRAFFIC(name) "B/s", name, .kind = KIND_WINDOW_MEAN

static const struct column_rule rules[] = {
	{ "entity", .flags = RULE_DEVICE },
	{ "dvnam|50", .flags = RULE_TEXT, .info = "model" },
	{ "drver|1", .flags = RULE_TEXT, .info = "driver" },
	{ "smclk|100", "MHz", .live = "clock" },
	{ "mmclk|101", "MHz", .live = "mem_clock" },
	{ "viclk|102", "MHz", .live = "video_clock" },
	{ "dvcctr|112", .kind = KIND_STATE, .flags = RULE_REASONS },
	{ "mmtmp|140", "C", .live = "mem_temp" },
	{ "tmptr|150", "C", .live = "temp" },
	{ "power|155", "W", .live = "power" },
	{ "powinst|157", "W", .live = "power" },
	{ "cpupu|1130", .unit = "W" },
	{ "totec|156", "mJ", "energy", KIND_COUNTER, .live_unit = "J", .scale = { 1, -3, false } },
	{ "eplmt|164", "W", .live = "power_limit" },
	{ "pstat|190", .live = "pstate", .kind = KIND_STATE },
	{ "fansp|191", "%", .live = "fan" },
	{ "gputl|203", "%", .live = "util" },
	{ "mcutl|204", "%", .live = "mem_util" },
	{ "ecutl|206", "%", .live = "encoder" },
	{ "dcutl|207", "%", .live = "decoder" },
	{ "fbttl|250", "MiB", .live = "mem_total" },
	{ "fbfre|251", "MiB", .live = "FBFRE" },
	{ "fbusd|252", "MiB", .live = "mem_used" },
	{ "gract|1001", SHARE("GRACT") },
	{ "smact|1002", SHARE("sm_active") },
	{ "smocc|1003", SHARE("occupancy") },
	{ "tenso|1004", SHARE("tensor_active") },
	{ "drama|1005", SHARE("dram_active") },
	{ "fp64a|1006", SHARE("fp64_active") },
	{ "fp32a|1007", SHARE("fp32_active") },
	{ "fp16a|1008", SHARE("fp16_active") },
	{ "pcitx|1009", TRAFFIC("PCITX") },
	{ "pcirx|1010", TRAFFIC("PCIRX") },
	{ "nvltx|1011", TRAFFIC("NVLTX") },
	{ "nvlrx|1012", TRAFFIC("NVLRX") },
	{ 0 },
};

static const struct dialect dialect = { .rules = rules,
					.of_gpus = true,
					.names_devices = true,
					.ends_lines = true,
					.default_interval_ns = NS_PER_S };

/* Makes "GPU 0" the one word gpu0. The cells of a row lie in order, so there is room. */
static void join_entity(struct text_row *row, size_t index)
{
	char *word = row->cells.items[index], *to = word;
	bool is_split = !strchr(word, ' ') && index + 1 < row->cells.count &&
			isdigit((unsigned char)*row->cells.items[index + 1]);

	for (const char *at = word; *at; at++)
		if (*at != ' ')
			*to++ = (char)tolower((unsigned char)*at);
	*to = '\0';
	if (!is_split)
		return;
	memmove(to, row->cells.items[index + 1], strlen(row->cells.items[index + 1]) + 1);
	row_remove(row, index + 1);
}

/* The row of units has gaps, so its words cannot be matched to columns. The rules have them. */
static void tidy(struct text_row *row)
{
	if (row->cells.count > 1 && !strcmp(row->cells.items[0], "#"))
		row_remove(row, 0);
	if (row_find(row, "ID") != NAMES_NONE && row_find(row, "#Entity") == NAMES_NONE)
		row->cells.count = 0;
	for (size_t i = 0; i < row->cells.count; i++)
		if (key_matches("GPU|GPU [0-9]*|GPU-I*|GPU-CI*|Switch*|Link*|CPU|CPU [0-9]*|Core*",
				row->cells.items[i]))
			join_entity(row, i);
}

static bool is_header(const struct text_row *row)
{
	return row->cells.count > 1 &&
	       (row_find(row, "#Entity") != NAMES_NONE ||
		(!strcmp(row->cells.items[0], "Entity") &&
		 heading_find(row, "power|gputl|gract|smact|tmptr|smclk|fbusd|totec") !=
			 NAMES_NONE));
}

static const struct csv_layout layout = { is_header, CSV_READER_SEPARATORS " ", .tidy = tidy };

static bool detect(const struct head *head)
{
	struct csv_layout found = layout;

	return csv_reader_find(head, &found);
}

static int read_dmon(struct import *im, struct error *err)
{
	struct csv_layout found = layout;

	/* A name holds blanks, and a field that an entity lacks is blank. */
	if (csv_reader_find(&im->head, &found) && found.separator == ' ' &&
	    key_matches("#Entity  *", im->head.lines.items[found.first]))
		found.aligned_to = im->head.lines.items[found.first];
	return table_import(im, found, &dialect, err);
}

const struct import_format dcgmi_dmon_format = {
	.name = "dcgmi-dmon",
	.about = "dcgmi dmon",
	.detect = detect,
	.read = read_dmon,
};
