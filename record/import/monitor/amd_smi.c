/* amd-smi metric --csv and amd-smi monitor --csv, which state no units. */
#include "common/base/clock.h"
#include "record/import/table/heading.h"
#include "record/import/table/table.h"

#define FIELDS                                                                                   \
	"*socket_power|gfx_activity|gfx_usage|gfx_0_clk|gfx_cur_clk|gfx_clk|gfx_clock|hotspot*|" \
	"used_vram|vram_used|total_energy_consumption|power_usage|xcp"

/* Without options for fields, `monitor` prints GiB, and only those have a decimal point. */
#define GIB(name)                                                                      \
	"GiB", name, .live_unit = "MiB", .scale = { .digits = 1024 }, .beside = "gfx", \
		     .first_cell = "*[.,]*"

static const struct column_rule rules[] = {
	{ "gpu", .flags = RULE_DEVICE },
	{ "socket_power|current_socket_power|power_usage", "W", .live = "power" },
	{ "average_socket_power", "W", .live = "power" },
	{ "max_power|power_limit", "W", .live = "power_limit" },
	{ "total_energy_consumption", "J", "energy", .kind = KIND_COUNTER },
	{ "gfx_activity|gfx_usage|gfx|gfx_util", "%", .live = "util" },
	{ "umc_activity|mem_usage|mem_util", "%", .live = "mem_util" },
	{ "mm_activity|encoder|decoder", .unit = "%" },
	{ "gfx_clk|gfx_clock|gfx_cur_clk|gfx_0_clk", "MHz", .live = "clock" },
	{ "mem_clk|mem_clock|mem_cur_clk|mem_0_clk", "MHz", .live = "mem_clock" },
	{ "*_clk", .unit = "MHz" },
	{ "*_voltage", .unit = "mV" },
	{ "vram_used", GIB("mem_used") },
	{ "vram_total", GIB("mem_total") },
	{ "used_vram|vram_used|fb_used", "MiB", .live = "mem_used" },
	{ "total_vram|vram_total|fb_total", "MiB", .live = "mem_total" },
	{ "*_vram|vram_free|*_gtt", .unit = "MiB" },
	{ "edge", "C", .live = "temp" },
	{ "hotspot|hotspot_temperature", "C", "temp", .or_else = "junction_temp",
	  .caveat = "at the junction" },
	{ "mem_temperature|memory_temperature", "C", .live = "mem_temp" },
	{ "throttle_status", .kind = KIND_STATE },
	/* A bare "mem" is a temperature among those of `metric`, but a load in `monitor`. */
	{ "mem", "C", "mem_temp", .beside = "edge|hotspot" },
	{ "mem", "%", .live = "mem_util" },
	{ "vram_percent", .unit = "%" },
	{ 0 },
};

static const struct dialect dialect = { rules, .of_gpus = true, .ends_lines = true,
					.default_interval_ns = NS_PER_S };

static bool is_header(const struct text_row *row)
{
	return heading_find(row, "gpu") != NAMES_NONE && heading_find(row, FIELDS) != NAMES_NONE;
}

static bool detect(const struct head *head)
{
	return csv_reader_detect(head, is_header);
}

static int read_amd_smi(struct import *im, struct error *err)
{
	return table_import(im, (struct csv_layout){ .is_header = is_header }, &dialect, err);
}

const struct import_format amd_smi_format = {
	.name = "amd-smi",
	.about = "amd-smi CSV",
	.detect = detect,
	.read = read_amd_smi,
};
