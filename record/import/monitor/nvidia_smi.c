/* nvidia-smi --query-gpu=... --format=csv, with or without its header and units. */
#include "record/import/monitor/nvidia_smi.h"

#include "record/import/table/heading.h"
#include "record/import/table/layout.h"

#define FIELDS                                                                                 \
	"power.draw*|power.limit*|enforced.power.*|utilization.*|clocks.*|clocks_*_reasons.*|" \
	"temperature.gpu*|temperature.memory|memory.used*|memory.free*|memory.total*|"         \
	"fan.speed*|pcie.link.*|ecc.errors.*|pci.bus_id|encoder.stats.*"

#define REASON(bit) .kind = KIND_STATE, .flags = RULE_REASONS, .reason = (bit)

static const struct column_rule rules[] = {
	{ "index", .flags = RULE_DEVICE },
	{ "uuid|gpu_uuid", .flags = RULE_DEVICE | RULE_TEXT, .info = "uuid" },
	{ "pci_bus_id|gpu_bus_id", .flags = RULE_DEVICE | RULE_TEXT, .info = "address" },
	/* The GPUs of one board have one serial number, and those of a GeForce have none. */
	{ "pci_bus|serial|gpu_serial", .flags = RULE_DEVICE | RULE_SHARED | RULE_TEXT },
	{ "name|gpu_name", .flags = RULE_DEVICE | RULE_SHARED | RULE_TEXT, .info = "model" },
	{ "driver_version", .flags = RULE_TEXT, .info = "driver" },
	{ "*_version|inforom_*|pci_d*|pci_sub_*|compute_cap", .flags = RULE_TEXT },
	{ "power_draw", "W", .live = "power" },
	{ "power_draw_instant", "W", .live = "power" },
	{ "power_draw_average", "W", .live = "power", .or_else = "power_average" },
	{ "enforced_power_limit", "W", .live = "power_limit" },
	{ "power_limit", "W", .live = "power_limit" },
	{ "utilization_gpu", "%", .live = "util" },
	{ "utilization_memory", "%", .live = "mem_util" },
	{ "utilization_encoder", "%", .live = "encoder" },
	{ "utilization_decoder", "%", .live = "decoder" },
	{ "clocks_current_graphics|clocks_gr", "MHz", .live = "clock" },
	{ "clocks_current_sm|clocks_sm", "MHz", .live = "clock", .or_else = "sm_clock" },
	{ "clocks_current_memory|clocks_mem", "MHz", .live = "mem_clock" },
	{ "clocks_current_video|clocks_video", "MHz", .live = "video_clock" },
	{ "memory_used", "MiB", .live = "mem_used" },
	{ "memory_total", "MiB", .live = "mem_total" },
	{ "temperature_gpu", "C", .live = "temp" },
	{ "temperature_memory", "C", .live = "mem_temp" },
	{ "temperature_*", .unit = "C" },
	{ "fan_speed", "%", .live = "fan" },
	{ "pstate", .live = "pstate", .kind = KIND_STATE },
	{ "clocks_*_reasons_counters_*", .kind = KIND_COUNTER },
	{ "clocks_*_reasons_active", REASON(0) },
	{ "clocks_*_reasons_gpu_idle", REASON(0x1) },
	{ "clocks_*_reasons_applications_clocks_setting", REASON(0x2) },
	{ "clocks_*_reasons_sw_power_cap", REASON(0x4) },
	{ "clocks_*_reasons_hw_slowdown", REASON(0x8) },
	{ "clocks_*_reasons_sync_boost", REASON(0x10) },
	{ "clocks_*_reasons_sw_thermal_slowdown", REASON(0x20) },
	{ "clocks_*_reasons_hw_thermal_slowdown", REASON(0x40) },
	{ "clocks_*_reasons_hw_power_brake_slowdown", REASON(0x80) },
	{ "clocks_*_reasons_*", .kind = KIND_STATE },
	{ 0 },
};

const struct dialect nvidia_smi_dialect = { .rules = rules, .of_gpus = true, .ends_lines = true };

static bool is_header(const struct text_row *row)
{
	bool has_field = false;

	for (size_t i = 0; i < row->cells.count && !has_field; i++) {
		struct heading h = heading_read(row->cells.items[i]);

		for (char *at = h.name; *at; at++)
			*at = *at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at;
		has_field = key_matches(FIELDS, h.name) && !strpbrk(h.name, " ,;\t|=:");
		heading_free(&h);
	}
	/* Rules out the command line that made the file, and gpurec's own tables. */
	return has_field && !strchr(row->cells.items[0], '=') &&
	       row_find(row, "stream") == NAMES_NONE &&
	       !strchr("0123456789", *row->cells.items[0] ? *row->cells.items[0] : ' ');
}

/* Without a header, nvidia-smi's output is recognized by its date format. */
static bool find_headless(const struct head *head, struct csv_layout *layout)
{
	return layout_find_headless(head, layout) &&
	       key_matches("*20[0-9][0-9]/[01][0-9]/[0-3][0-9] ??:??:??[.,]*",
			   head->lines.items[layout->first]);
}

static bool detect(const struct head *head)
{
	struct csv_layout layout;

	return csv_reader_detect(head, is_header) || find_headless(head, &layout);
}

static int read_nvidia_smi(struct import *im, struct error *err)
{
	struct csv_layout layout = { .is_header = is_header };

	if (csv_reader_detect(&im->head, is_header) || !layout_find_rows(&im->head, &layout))
		return table_import(im, (struct csv_layout){ .is_header = is_header },
				    &nvidia_smi_dialect, err);
	layout.is_header = is_header;
	return layout_import_headless(im, layout, &nvidia_smi_dialect, err);
}

const struct import_format nvidia_smi_format = {
	.name = "nvidia-smi",
	.about = "nvidia-smi --query-gpu CSV",
	.detect = detect,
	.read = read_nvidia_smi,
};
