/* gpusymdiff: which kernels or functions moved between two builds. */
#include <math.h>

#include "common/cli/report_options.h"
#include "symdiff/diff/flame_graph.h"
#include "symdiff/diff/gate.h"
#include "symdiff/diff/kernel_remarks.h"
#include "symdiff/diff/print_rows.h"
#include "symdiff/diff/print_table.h"
#include "symdiff/recording/recording.h"

enum {
	KEY_VS = REPORT_FIRST_FREE_KEY,
	KEY_BASE_OBJ,
	KEY_HEAD_OBJ,
	KEY_DEBUG_DIR,
	KEY_WHERE,
	KEY_BY,
	KEY_PER,
	KEY_EXACT_NAMES,
	KEY_ATTRIBUTE,
	KEY_SORT,
	KEY_TOP,
	KEY_TOLERANCE,
	KEY_FAIL_ABOVE
};

static const char *const order_names[] = { "change", "share", NULL };

struct options {
	struct report_options report;
	struct diff_settings settings;
	int attribution, order;
	double fail_above_pct; /* NAN for no gate */
};

static int take_choice(const char *what, const char *text, const char *const *choices, int *choice,
		       struct error *err)
{
	*choice = cli_parse_choice(what, text, choices, err);
	return *choice < 0 ? -1 : 0;
}

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	struct options *opt = options;
	struct diff_settings *s = &opt->settings;

	switch (key) {
	case CLI_OPERAND:
		sides_add(&s->operands, argument);
		return 0;
	case KEY_VS:
		return sides_add_vs(&s->operands, err);
	case KEY_BASE_OBJ:
	case KEY_HEAD_OBJ:
		*ARRAY_ADD(s->objects[key == KEY_BASE_OBJ ? SIDE_BASE : SIDE_HEAD]) =
			(char *)argument;
		return 0;
	case KEY_DEBUG_DIR:
		*ARRAY_ADD(s->debug_folders) = (char *)argument;
		return 0;
	case KEY_WHERE:
		if (s->where.count == MAX_TESTS)
			return error_set(err, STATUS_USAGE, "over the limit of %d tests",
					 MAX_TESTS);
		return tag_tests_add(&s->where, "--where", argument, err);
	case KEY_BY:
		if (s->by || !*argument || strpbrk(argument, "<>="))
			return error_set(err, STATUS_USAGE, "--by takes the name of one tag");
		s->by = argument;
		return 0;
	case 'K':
		s->wants_kernels = true;
		return 0;
	case KEY_PER:
		if (s->per || !*argument)
			return error_set(err, STATUS_USAGE, "--per takes the name of one range");
		s->per = argument;
		s->wants_kernels = true;
		return 0;
	case KEY_EXACT_NAMES:
		s->exact_names = true;
		return 0;
	case 'e':
		s->event = argument;
		return 0;
	case KEY_ATTRIBUTE:
		return take_choice("--attribute", argument, attribution_names, &opt->attribution,
				   err);
	case KEY_SORT:
		return take_choice("--sort", argument, order_names, &opt->order, err);
	case KEY_TOP:
		return cli_parse_int("--top", argument, 0, INT32_MAX, &s->top, err);
	case KEY_TOLERANCE:
		return cli_parse_percent("--tolerance", argument, &s->tolerance_pct, err);
	case KEY_FAIL_ABOVE:
		return cli_parse_percent("--fail-above", argument, &opt->fail_above_pct, err);
	default:
		return report_options_take(&opt->report, key, argument, err);
	}
}

static const struct cli_option option_table[] = {
	{ KEY_VS, "vs", NULL, "files before it are the base; files after it are the head" },
	{ 'K', "kernels", NULL, "compare GPU kernels, though there are samples too" },
	{ KEY_PER, "per", "RANGE", "give the kernels of one visit to RANGE, such as a step" },
	{ KEY_BASE_OBJ, "base-obj", "ELF", "the base's binary, if moved or not recorded" },
	{ KEY_HEAD_OBJ, "head-obj", "ELF", "the head's" },
	{ KEY_DEBUG_DIR, "debug-dir", "DIR", "look for separate debug files here too" },
	{ KEY_WHERE, "where", "TEST", "keep only what passes: 'lod<=8', a=b, a!=b" },
	{ KEY_BY, "by", "TAG", "compare within each value: phase, range, op, device..." },
	OPTION_FOLD_NUMBERS,
	{ KEY_EXACT_NAMES, "exact-names", NULL,
	  "keep line numbers, JIT tiers and serial numbers apart" },
	{ 'e', "event", "EVENT", "use this event's samples, not the first's" },
	{ KEY_ATTRIBUTE, "attribute", "TO", "innermost (default), enclosing or inclusive" },
	{ KEY_SORT, "sort", "ORDER", "change (real changes first; default) or share" },
	{ KEY_TOP, "top", "N", "show N rows and all real changes; 0 for every row" },
	{ KEY_TOLERANCE, "tolerance", "PCT", "a change within this is the same (default 1)" },
	{ KEY_FAIL_ABOVE, "fail-above", "PCT", "exit 4 if a row is higher by more" },
	OPTION_FORMAT("table, csv, json, markdown or svg"),
	OPTION_VERBATIM,
	OPTION_OUTPUT,
	{ 0 },
};

static const struct cli cli = {
	.name = "gpusymdiff",
	.usage = "[OPTION]... [LOG | A B | A... --vs B...]",
	.about = "Name the GPU kernels or functions that really changed between two builds.",
	.options = option_table,
	.examples = "  gpubench -K 'python old/train.py' 'python new/train.py' | gpusymdiff\n"
		    "  gpusymdiff --per ProfilerStep before.json.gz after.json.gz\n"
		    "  gpubench -F 999 -o ab.gpr old/app new/app && gpusymdiff ab.gpr\n"
		    "  gpusymdiff --base-obj old/app --head-obj new/app old*.log --vs new*.log\n",
	.take = take_option,
	.operands_in_order = true,
};

static void print_diff(const struct diff *diff, struct out *out)
{
	enum format format = diff->settings->format;

	if (format == FORMAT_SVG)
		diff_print_flame_graph(diff, out);
	else if (format_is_for_people(format))
		diff_print_table(diff, out);
	else
		diff_print_report(diff, out);
	if (!format_is_for_people(format))
		tell_doubts_of_visits(diff, out);
}

/* Where there are both functions and kernels, only a table has room for both. The gate judges both
 * whatever the format. */
static int report(const struct options *opt, const struct recording *r, struct out *out,
		  struct error *err)
{
	struct diff diffs[WEIGHED_KINDS];

	for (size_t i = 0; i < r->table_count; i++) {
		diff_compute(&diffs[i], &r->tables[i], &opt->settings);
		if (i && !format_is_for_people(opt->settings.format)) {
			cli_say("the input has kernels too, which -K shows");
			continue;
		}
		out_text(out, i ? "\n" : "");
		print_diff(&diffs[i], out);
	}

	int rc = out_flush(out, err);
	if (!rc && !isnan(opt->fail_above_pct))
		rc = diff_gate_check(diffs, r->table_count, opt->fail_above_pct, err);
	for (size_t i = 0; i < r->table_count; i++)
		diff_free(&diffs[i]);
	return rc;
}

/* The binaries are inputs too, which -o must not overwrite. */
static struct out *open_output(const struct options *opt, struct error *err)
{
	const struct diff_settings *s = &opt->settings;
	ARRAY(char *) inputs = { 0 };

	for (size_t i = 0; i < s->operands.paths.count || !i; i++)
		*ARRAY_ADD(inputs) = s->operands.paths.count ? s->operands.paths.items[i] : "-";
	for (int side = 0; side < SIDE_COUNT; side++)
		for (size_t i = 0; i < s->objects[side].count; i++)
			*ARRAY_ADD(inputs) = s->objects[side].items[i];

	struct out *out = report_options_open(&opt->report, inputs.items, inputs.count, err);
	free(inputs.items);
	return out;
}

static enum format choose_format(const struct report_options *o, const struct out *out)
{
	const char *ending = out->path ? strrchr(out->path, '.') : NULL;

	return !o->format && ending && !strcmp(ending, ".svg") ? FORMAT_SVG
							       : report_options_format(o, out);
}

static int run(struct options *opt, struct error *err)
{
	struct diff_settings *s = &opt->settings;
	struct recording recording;

	if (s->operands.names.count > SIDE_COUNT)
		return error_set(
			err, STATUS_USAGE,
			"there can be only two sides; put --vs between the base's files and "
			"the head's");

	struct out *out = open_output(opt, err);
	if (!out)
		return -1;
	s->attribution = (enum attribution)opt->attribution;
	s->order = (enum row_order)opt->order;
	s->format = choose_format(&opt->report, out);
	s->folds_numbers = opt->report.fold_numbers;

	int rc = recording_read(&recording, s, err) < 0 ? -1 : report(opt, &recording, out, err);
	recording_free(&recording);
	return out_close(out, rc, err);
}

int main(int argc, char **argv)
{
	struct options opt = { .report.formats = { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON,
						   FORMAT_MARKDOWN, FORMAT_SVG },
			       .settings = { .top = -1, .tolerance_pct = DEFAULT_TOLERANCE_PCT },
			       .fail_above_pct = NAN };
	struct diff_settings *s = &opt.settings;
	struct error err = { 0 };
	int first = cli_parse(&cli, &opt, argc, argv, &err);

	if (first >= 0 && sides_finish(&s->operands, argv + first, argc - first, &err) == 0)
		run(&opt, &err);
	sides_free(&s->operands);
	tag_tests_free(&s->where);
	free(s->objects[SIDE_BASE].items);
	free(s->objects[SIDE_HEAD].items);
	free(s->debug_folders.items);
	return cli_finish(&err);
}
