/*
 * tegrastats, of NVIDIA's Jetson modules. A line is perhaps a date, and then words such as
 *
 *	RAM 2000/8000MB (lfb 20x4MB) CPU [50%@1200,off] GR3D_FREQ 40%@[305] gpu@40C VDD_IN
 *5000mW/4800mW
 */
#include <math.h>
#include <stdio.h>

#include "common/base/clock.h"
#include "common/base/strings.h"
#include "record/import/table/heading.h"
#include "record/import/table/made_rows.h"

#define DIGITS "0123456789"
#define MILLIWATTS "mW", .live_unit = "W", .scale = { 1, -3, false }
#define OWN_DATE "[01][0-9]-[0-3][0-9]-2[0-9][0-9][0-9]"
#define NO_SENSOR "-256C"

/* What it calls MB are MiB. */
static const struct column_rule rules[] = {
	{ "gr3d_util", "%", .live = "gpu0.util" },
	{ "gr3d_clock", "MHz", .live = "gpu0.clock" },
	{ "gpu_temp", "C", .live = "gpu0.temp" },
	{ "vdd_gpu|vdd_sys_gpu|pom_5v_gpu|gpu", MILLIWATTS, .live = "gpu0.power" },
	{ "ram_used", "MiB", .live = "mem.used" },
	{ "*", MILLIWATTS },
	{ 0 },
};

static const struct dialect dialect = { rules, .default_interval_ns = NS_PER_S };

/* Adds the number that the text starts with, or a missing one. */
static void add_number(struct made_rows *rows, const char *text, const char *name,
		       const char *figure)
{
	AUTO_FREE char *number = xstrndup(text, strspn(text, "-." DIGITS));

	made_rows_add(rows, number, "%s%s", name, figure);
}

/* 40%, 40%@305, @[305,305] or off. Of several clocks, the first is kept. */
static void add_load(struct made_rows *rows, const char *name, const char *text)
{
	const char *clock = strchr(text, '@');

	if (strchr(text, '%'))
		add_number(rows, text, name, ".util [%]");
	if (clock)
		add_number(rows, clock + 1 + (clock[1] == '['), name, ".clock [MHz]");
}

/* cpu.util is the mean of the cores that are on. */
static void add_cpus(struct made_rows *rows, char *list)
{
	char text[NUMBER_TEXT_SIZE], *rest;
	size_t index = 0, on = 0;
	double sum = 0;

	for (char *cpu = strtok_r(list, "[,]", &rest); cpu; cpu = strtok_r(NULL, "[,]", &rest)) {
		snprintf(text, sizeof(text), "cpu%zu", index++);
		add_load(rows, text, cpu);
		if (strchr(cpu, '%')) {
			sum += (double)strtol(cpu, NULL, 10);
			on++;
		}
	}
	double_format(text, on ? sum / (double)on : NAN, DIGITS_DERIVED);
	made_rows_add(rows, text, "cpu.util [%%]");
}

/* It is always month first. */
static void add_date(struct made_rows *rows, const char *day, const char *time)
{
	AUTO_FREE char *text = xasprintf("%.4s-%.5s %s", day + strlen("MM-DD-"), day, time);

	made_rows_add(rows, text, "timestamp");
}

static void add_word(struct made_rows *rows, char *name, char *next)
{
	char *at = strchr(name, '@');

	if (key_matches(OWN_DATE, name)) {
		add_date(rows, name, next);
	} else if (key_matches("[A-Za-z]*@*[0-9]C", name)) {
		*at = '\0';
		add_number(rows, strcmp(at + 1, NO_SENSOR) ? at + 1 : "", name, ".temp [C]");
	} else if (!key_matches("[A-Z]*", name) || !strcmp(name, "NC")) {
		return; /* a value, or a rail that is not connected */
	} else if (!strcmp(name, "CPU") && *next == '[') {
		add_cpus(rows, next);
	} else if (key_matches("[0-9]*/*[0-9]MB", next)) {
		add_number(rows, next, name, ".used [MiB]");
		add_number(rows, strchr(next, '/') + 1, name, ".total [MiB]");
	} else if (key_matches("[0-9]*/*[0-9]|[0-9]*mW/*mW|[0-9]*mW", next)) {
		/* The second figure is the mean since tegrastats started. */
		add_number(rows, next, name, " [mW]");
	} else if (key_matches("[0-9]*%*|@*", next)) {
		AUTO_FREE char *engine = xstrndup(
			name, strlen(name) - (key_matches("*_FREQ", name) ? strlen("_FREQ") : 0));

		add_load(rows, engine, next);
	}
}

/* Old versions print no date, so people put one in front with date(1) or ts(1). */
static void add_logger_date(struct made_rows *rows, const char *line)
{
	const char *start = line + strspn(line, "[ "), *end = strstr(line, "RAM ");

	while (end > start && strchr("]:,|- \t", end[-1]))
		end--;

	AUTO_FREE char *text = copy_trimmed(start, end);
	if (!key_matches(OWN_DATE "*", text) && line_is_date(text))
		made_rows_add(rows, text, "timestamp");
}

static bool is_line(const char *line)
{
	const char *ram = strstr(line, "RAM ");

	return ram && is_digit(ram[strlen("RAM ")]) && strstr(ram, "MB (lfb ");
}

static int read_tegrastats(struct import *im, struct error *err)
{
	struct text_row words = { 0 };
	struct made_rows rows;
	struct text_line line;
	int rc;

	made_rows_open(&rows, im, &dialect);
	while ((rc = text_next(im->text, &line, err)) > 0) {
		row_split(&words, line.text, ' ');
		if (!words.cells.count)
			continue;

		/* Without its newline, a line is whole if it ends in a unit. */
		bool is_whole = line.ended || key_matches("*mW/*mW|*@*C",
							  words.cells.items[words.cells.count - 1]);
		if (!is_whole || !is_line(line.text)) {
			import_skip(im, line.number,
				    is_whole ? "it is not a line of tegrastats"
					     : "it is cut short");
			continue;
		}
		add_logger_date(&rows, line.text);
		for (size_t i = 0; i < words.cells.count; i++)
			add_word(&rows, words.cells.items[i],
				 i + 1 < words.cells.count ? words.cells.items[i + 1] : "");
		if ((rc = made_rows_take(&rows, line.number, err)) < 0)
			break;
	}
	row_free(&words);
	return made_rows_close(&rows, rc, err);
}

static bool detect(const struct head *head)
{
	for (size_t i = 0; i < head->lines.count; i++)
		if (is_line(head->lines.items[i]))
			return true;
	return false;
}

const struct import_format tegrastats_format = {
	.name = "tegrastats",
	.about = "tegrastats",
	.detect = detect,
	.read = read_tegrastats,
};
