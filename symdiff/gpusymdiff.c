/* gpusymdiff: which functions moved between two builds. */
#include <math.h>

#include "common/cli/cli.h"
#include "symdiff/diff/diff.h"
#include "symdiff/diff/moderated.h"

#define TOP_FOR_PEOPLE 15
#define MOST_PERCENT 1e9

enum {
	KEY_VS = CLI_LONG_ONLY,
	KEY_BASE_OBJ,
	KEY_HEAD_OBJ,
	KEY_DEBUG_DIR,
	KEY_WHERE,
	KEY_BY,
	KEY_ATTRIBUTE,
	KEY_SORT,
	KEY_TOP,
	KEY_TOLERANCE,
	KEY_FAIL_ABOVE,
	KEY_FORMAT,
	KEY_VERBATIM,
};

static const char *const order_names[] = { "change", "share", NULL };
static const char *const format_names[] = { "table", "csv", "json", "markdown", "svg", NULL };

struct options {
	struct diff_settings settings;
	int attribution, order, format; /* the format is -1 until given */
	double fail_above_pct;		/* NAN for no gate */
	const char *output;
	bool verbatim;
};

static int take_choice(const char *what, const char *text, const char *const *choices, int *choice,
		       struct error *err)
{
	*choice = cli_parse_choice(what, text, choices, err);
	return *choice < 0 ? -1 : 0;
}

/* With or without a percent sign. */
static int take_percent(const char *what, const char *text, double *percent, struct error *err)
{
	size_t size = strlen(text);
	char *number = xstrndup(text, size > 1 && text[size - 1] == '%' ? size - 1 : size);
	int rc = cli_parse_double(what, number, 0, MOST_PERCENT, percent, err);

	free(number);
	return rc;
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
		if (s->where.count == MOST_TESTS)
			return error_set(err, STATUS_USAGE, "over the limit of %d tests",
					 MOST_TESTS);
		return tag_tests_add(&s->where, "--where", argument, err);
	case KEY_BY:
		if (s->by || !*argument || strpbrk(argument, "<>="))
			return error_set(err, STATUS_USAGE, "--by takes the name of one tag");
		s->by = argument;
		return 0;
	case 'e':
		s->event = argument;
		return 0;
	case KEY_ATTRIBUTE:
		return take_choice("--attribute", argument, attribution_names, &opt->attribution,
				   err);
	case KEY_SORT:
		return take_choice("--sort", argument, order_names, &opt->order, err);
	case KEY_FORMAT:
		return take_choice("--format", argument, format_names, &opt->format, err);
	case KEY_TOP:
		return cli_parse_int("--top", argument, 0, INT32_MAX, &s->top, err);
	case KEY_TOLERANCE:
		return take_percent("--tolerance", argument, &s->tolerance_pct, err);
	case KEY_FAIL_ABOVE:
		return take_percent("--fail-above", argument, &opt->fail_above_pct, err);
	case 'o':
		opt->output = argument;
		return 0;
	default:
		opt->verbatim = true;
		return 0;
	}
}

static const struct cli_option option_table[] = {
	{ KEY_VS, "vs", NULL, "parts the base's files from the head's" },
	{ KEY_BASE_OBJ, "base-obj", "ELF", "the base's binary, if moved or not recorded" },
	{ KEY_HEAD_OBJ, "head-obj", "ELF", "the head's" },
	{ KEY_DEBUG_DIR, "debug-dir", "DIR", "look for separate debug files here too" },
	{ KEY_WHERE, "where", "TEST", "keep samples whose tag passes: 'lod<=8', a=b, a!=b" },
	{ KEY_BY, "by", "TAG", "compare within each value of the tag" },
	{ 'e', "event", "EVENT", "use this event's samples, not the first's" },
	{ KEY_ATTRIBUTE, "attribute", "TO", "innermost (default), enclosing or inclusive" },
	{ KEY_SORT, "sort", "ORDER", "change (real changes first; default) or share" },
	{ KEY_TOP, "top", "N", "show N rows and all real changes; 0 for every row" },
	{ KEY_TOLERANCE, "tolerance", "PCT", "a change within this is the same (default 1)" },
	{ KEY_FAIL_ABOVE, "fail-above", "PCT", "exit 4 if a function is higher by more" },
	{ KEY_FORMAT, "format", "FORMAT", "table, csv, json, markdown or svg" },
	{ KEY_VERBATIM, "verbatim", NULL, "no ' before text that a spreadsheet would run" },
	{ 'o', "output", "FILE", "write to FILE" },
	{ 0 },
};

static const struct cli cli = {
	.name = "gpusymdiff",
	.usage = "[OPTION]... [LOG | A B | A... --vs B...]",
	.about = "Name the functions whose weight really changed between two builds.",
	.options = option_table,
	.examples = "  gpubench -F 999 -o ab.gpr old/app new/app && gpusymdiff ab.gpr\n"
		    "  gpusymdiff --base-obj old/app --head-obj new/app old*.log --vs new*.log\n",
	.take = take_option,
	.operands_in_order = true,
};

static int check_gate(const struct diff *d, double limit_pct, struct error *err)
{
	const struct diff_row *worst = NULL;
	char change[DIFF_TEXT_SIZE];
	bool any_tested = false;

	for (size_t i = 0; i < d->rows.count; i++) {
		const struct diff_row *row = &d->rows.items[i];

		any_tested |= !isnan(row->change.p_value);
		if (!worst && row->verdict == VERDICT_HIGHER && row->change.estimate > limit_pct)
			worst = row;
	}
	if (!any_tested)
		return error_set(err, STATUS_FAILED,
				 "--fail-above cannot judge: it takes %d runs on each side, and a "
				 "function with %d samples",
				 MODERATED_LEAST_RUNS, MODERATED_LEAST_SAMPLES);
	if (!worst)
		return 0;
	return error_set(err, STATUS_GATE, "%.300s is higher (%s), by more than %g%%",
			 worst->function->name, diff_percent_text(worst->change.estimate, change),
			 limit_pct);
}

/* gpuimport adds up the samples that the options cannot tell apart, which is most of the speed. */
static int read_profile(struct profile *p, const struct diff_settings *s, struct error *err)
{
	char *for_import[2 * MOST_TESTS + 4] = { "--samples", "--condense",
						 s->by ? (char *)s->by : "" };

	for (size_t i = 0; i < s->where.count; i++) {
		for_import[3 + 2 * i] = "--condense";
		for_import[4 + 2 * i] = (char *)s->where.items[i].text;
	}

	struct input *in =
		input_open(&(struct input_options){ s->operands.paths.items,
						    s->operands.paths.count, for_import, NULL },
			   err);
	int rc = in ? profile_gather(p, in, s, err) : -1;
	input_close(in);
	if (rc < 0 || profile_choose_sides(p, s, err) < 0 || profile_name(p, s, err) < 0)
		return -1;
	profile_identify(p);
	return 0;
}

static int report(const struct options *opt, const struct profile *p, struct out *out,
		  struct error *err)
{
	enum diff_format format = opt->settings.format;
	struct diff diff;

	diff_compute(&diff, p, &opt->settings);
	if (format == FORMAT_SVG)
		diff_print_flame_graph(&diff, out);
	else if (format == FORMAT_CSV || format == FORMAT_JSON)
		diff_print_report(&diff, out);
	else
		diff_print_table(&diff, out);

	int rc = out_flush(out, err);
	if (!rc && !isnan(opt->fail_above_pct))
		rc = check_gate(&diff, opt->fail_above_pct, err);
	diff_free(&diff);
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

	struct out *out = out_open(opt->output, inputs.items, inputs.count, err);
	free(inputs.items);
	return out;
}

static enum diff_format default_format(const struct out *out)
{
	const char *ending = out->path ? strrchr(out->path, '.') : NULL;

	if (ending && !strcmp(ending, ".svg"))
		return FORMAT_SVG;
	return out->is_terminal ? FORMAT_TABLE : FORMAT_CSV;
}

static int run(struct options *opt, struct error *err)
{
	struct diff_settings *s = &opt->settings;
	struct profile profile = { 0 };

	if (s->operands.names.count > SIDE_COUNT)
		return error_set(
			err, STATUS_USAGE,
			"there can be only two sides; put --vs between the base's files and "
			"the head's");

	struct out *out = open_output(opt, err);
	if (!out)
		return -1;
	out->verbatim = opt->verbatim;
	s->attribution = (enum attribution)opt->attribution;
	s->order = (enum row_order)opt->order;
	s->format = opt->format < 0 ? default_format(out) : (enum diff_format)opt->format;
	if (s->top < 0)
		s->top = s->format == FORMAT_TABLE || s->format == FORMAT_MARKDOWN ? TOP_FOR_PEOPLE
										   : 0;

	int rc = read_profile(&profile, s, err) < 0 ? -1 : report(opt, &profile, out, err);
	profile_free(&profile);
	return out_close(out, rc, err);
}

int main(int argc, char **argv)
{
	struct options opt = { .settings = { .top = -1, .tolerance_pct = DEFAULT_TOLERANCE_PCT },
			       .format = -1,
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
