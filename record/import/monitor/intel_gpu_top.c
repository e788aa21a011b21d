/* intel_gpu_top -J, -l and -c. Each row has the means since the one before. */
#include <stdio.h>

#include "common/base/clock.h"
#include "record/import/json.h"
#include "record/import/table/heading.h"
#include "record/import/table/made_rows.h"

#define MEAN(unit, name) unit, name, .kind = KIND_WINDOW_MEAN
/* Without -p it joins the GTs, and that shows only in its joining the engines into classes. */
#define OF_ALL_GTS                                \
	.beside = "engines_render/3d_busy|rcs_%", \
	.caveat = "the mean of the GTs, if there are several; intel_gpu_top -p gives each"

static const struct column_rule rules[] = {
	{ "period_duration", "ms", .flags = RULE_INTERVAL | RULE_NO_STREAM },
	{ "frequency_actual|freq_mhz_act", MEAN("MHz", "clock"), OF_ALL_GTS },
	{ "frequency_requested|freq_mhz_req", MEAN("MHz", "clock_requested"), OF_ALL_GTS },
	{ "rc6_value|rc6_%", MEAN("%", "rc6"), OF_ALL_GTS },
	{ "frequency_actual|freq_mhz_act|frequency_gt0_actual|freq_gt0_mhz_act",
	  MEAN("MHz", "clock") },
	{ "frequency_requested|freq_mhz_req|frequency_gt0_requested|freq_gt0_mhz_req",
	  MEAN("MHz", "clock_requested") },
	{ "rc6_value|rc6_%|rc6_gt0_value|rc6_gt0_%", MEAN("%", "rc6") },
	{ "frequency_gt1_actual|freq_gt1_mhz_act", MEAN("MHz", "gt1.clock") },
	{ "frequency_gt1_requested|freq_gt1_mhz_req", MEAN("MHz", "gt1.clock_requested") },
	{ "rc6_gt1_value|rc6_gt1_%", MEAN("%", "gt1.rc6") },
	{ "interrupts_count|irq_/s", MEAN("/s", "interrupts") },
	{ "power_gpu|power_value|power_w|power_w_gpu", MEAN("W", "power") },
	{ "power_package|power_w_pkg", MEAN("W", "package_power") },
	{ "imc_bandwidth_reads|imc_mib/s_rd", MEAN("MiB/s", "imc_reads") },
	{ "imc_bandwidth_writes|imc_mib/s_wr", MEAN("MiB/s", "imc_writes") },
	{ "engines_*_busy|*cs_%|*cs/*_%|unkn*_%", MEAN("%", NULL), .flags = RULE_ENGINE },
	{ "engines_*|*_se|*_wa", MEAN("%", NULL) },
	{ "freq*|rc6*|power*|imc*", MEAN(NULL, NULL) },
	{ 0 },
};

/* "Render/3D/0" and "RCS/0" are the live stream rcs0. */
static void name_engine(const char *key, char name[RULE_NAME_SIZE], const char **caveat)
{
	static const char *const classes[][2] = { { "engines_render/3d", "rcs" },
						  { "engines_blitter", "bcs" },
						  { "engines_videoenhance", "vecs" },
						  { "engines_video", "vcs" },
						  { "engines_compute", "ccs" } };
	const char *figure = key_matches("*_se|*_sema", key)   ? ".sema"
			     : key_matches("*_wa|*_wait", key) ? ".wait"
							       : "";

	for (size_t i = 0; i < COUNT_OF(classes); i++) {
		for (size_t k = 0; k < 2; k++) {
			if (strncmp(key, classes[i][k], strlen(classes[i][k])) != 0)
				continue;

			const char *rest = key + strlen(classes[i][k]);
			if (*rest != '/' && *rest != '_')
				continue;
			snprintf(name, RULE_NAME_SIZE, "%s%lu%s", classes[i][1],
				 *rest == '/' ? strtoul(rest + 1, NULL, 10) : 0, figure);
			/* There is only one render engine. */
			if (*rest != '/' && i > 0)
				*caveat = "the mean of all the engines of its class";
			return;
		}
	}
}

static const struct dialect dialect = { .rules = rules,
					.of_gpus = true,
					.ends_lines = true,
					.is_unbroken = true,
					.default_interval_ns = NS_PER_S,
					.name_column = name_engine };

/* Makes a row of an object of -J. */
static void flatten(struct made_rows *rows, const char *path, json_t *group)
{
	const char *key, *unit = json_string_value(json_object_get(group, "unit"));
	json_t *value;

	json_object_foreach(group, key, value)
	{
		AUTO_FREE char *name = xasprintf("%s%s%s", path, *path ? "." : "", key);
		char text[NUMBER_TEXT_SIZE] = "N/A";
		struct number n;

		if (json_is_object(value) && strcmp(name, "clients") != 0)
			flatten(rows, name, value);
		if (import_json_number(value, &n))
			number_format(text, n);
		if (*path && (json_is_number(value) || json_is_null(value) ||
			      (json_is_string(value) && strcmp(key, "unit") != 0)))
			made_rows_add(rows, json_is_string(value) ? json_string_value(value) : text,
				      "%s [%s]", name,
				      !unit		      ? ""
				      : strcmp(unit, "irq/s") ? unit
							      : "/s");
	}
}

static int read_json(struct import *im, struct error *err)
{
	struct made_rows rows;
	json_t *object;
	int rc;

	made_rows_open(&rows, im, &dialect);
	while ((rc = import_json_next_record(im, &object, err)) > 0) {
		uint64_t line = text_line_number(im->text);

		if (json_object_get(object, "period"))
			flatten(&rows, "", object);
		else
			import_skip(im, line, "the object that ends there has no period");
		json_decref(object);
		if ((rc = made_rows_take(&rows, line, err)) < 0)
			break;
	}
	return made_rows_close(&rows, rc, err);
}

static bool is_csv_header(const struct text_row *row)
{
	return heading_find(row, "freq_mhz_act|freq_gt0_mhz_act|rc6_%|rcs_%|rcs/0_%") != NAMES_NONE;
}

/* -l has two rows of headings: groups, and under each its members. */
static bool is_groups_row(const struct text_row *row)
{
	return row_find(row, "RC6") != NAMES_NONE && row_find(row, "IRQ") != NAMES_NONE;
}

static bool is_members_row(const struct text_row *row)
{
	return row_find(row, "req") != NAMES_NONE && row_find(row, "act") != NAMES_NONE;
}

static void drop_headings(struct text_row *row)
{
	if (row->cells.count && !*row->cells.items[0])
		row_remove(row, 0);
	if (is_groups_row(row) || is_members_row(row))
		row->cells.count = 0;
}

/* Joins the two as -c does. The caller frees it; NULL if they do not match. */
static char *join_headings(const struct text_row *groups, const struct text_row *members)
{
	char *header = NULL;
	size_t first = 0, end = 0, i = 0;

	for (; i < members->cells.count; i++) {
		const char *member = members->cells.items[i];
		bool is_package = !strcmp(member, "pkg");
		bool goes_on = key_matches("act|wr|se|wa", member) ||
			       (i && is_package && !strcmp(members->cells.items[i - 1], "gpu"));
		/* Where RAPL has only the package, its group has no heading. */
		bool is_bare = is_package && row_find(groups, "Power") == NAMES_NONE;

		if (!goes_on && !is_bare) {
			if (end == groups->cells.count)
				break;
			first = end++;
			end += end < groups->cells.count &&
			       key_matches("GT[0-9]", groups->cells.items[end]);
			end += end < groups->cells.count && unit_known(groups->cells.items[end]);
		}
		xappendf(&header, "%s%s", i ? "," : "", is_bare ? "Power W " : "");
		for (size_t k = first; k < end && !is_bare; k++)
			xappendf(&header, "%s ", groups->cells.items[k]);
		xappendf(&header, "%s", member);
	}
	if (i == members->cells.count && end == groups->cells.count)
		return header;
	free(header);
	return NULL;
}

static bool find_list(const struct head *head, struct csv_layout *groups,
		      struct csv_layout *members)
{
	*groups = (struct csv_layout){ is_groups_row, .separators = CSV_READER_SEPARATORS " " };
	*members = (struct csv_layout){ is_members_row, .separators = CSV_READER_SEPARATORS " " };
	return csv_reader_find(head, groups) && csv_reader_find(head, members) &&
	       groups->first < members->first;
}

/* The words of a line, even if a spreadsheet has put them into cells. */
static void split_headings(struct text_row *row, const char *line)
{
	AUTO_FREE char *words = xstrdup(line);

	for (char *at = words; (at = strpbrk(at, CSV_READER_SEPARATORS "\""));)
		*at = ' ';
	row_split(row, words, ' ');
}

static int read_list(struct import *im, const struct csv_layout *top, struct csv_layout layout,
		     struct error *err)
{
	struct text_row groups = { 0 }, members = { 0 };

	split_headings(&groups, im->head.lines.items[top->first]);
	split_headings(&members, im->head.lines.items[layout.first]);

	AUTO_FREE char *header = join_headings(&groups, &members);
	layout.is_header = NULL;
	layout.tidy = drop_headings;
	layout.made_header = header;

	int rc = header ? table_import(im, layout, &dialect, err)
			: import_fail(im, top->first + 1, err,
				      "the two rows of headings do not match");
	row_free(&groups);
	row_free(&members);
	return rc;
}

static bool is_json(const struct head *head)
{
	return head_has_json_key(head, "period") && head_has_json_key(head, "duration") &&
	       (head_has_json_key(head, "frequency") || head_has_json_key(head, "engines"));
}

static bool detect(const struct head *head)
{
	struct csv_layout groups, members;

	return is_json(head) || csv_reader_detect(head, is_csv_header) ||
	       find_list(head, &groups, &members);
}

static int read_intel_gpu_top(struct import *im, struct error *err)
{
	struct csv_layout groups, members;

	if (is_json(&im->head))
		return read_json(im, err);
	if (find_list(&im->head, &groups, &members))
		return read_list(im, &groups, members, err);
	return table_import(im, (struct csv_layout){ .is_header = is_csv_header }, &dialect, err);
}

const struct import_format intel_gpu_top_format = {
	.name = "intel-gpu-top",
	.about = "intel_gpu_top -J, -l or -c",
	.detect = detect,
	.read = read_intel_gpu_top,
};
