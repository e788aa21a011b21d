/* gpuresample: a log as CSV on a regular grid. */
#include "analyze/resample/resample.h"
#include "common/base/duration.h"
#include "common/cli/cli.h"

enum {
	KEY_MAX_GAP = CLI_LONG_ONLY,
	KEY_ALIGN,
	KEY_AVERAGE,
	KEY_DERIVE,
	KEY_CLOCK,
	KEY_LONG,
	KEY_FORMAT,
	KEY_VERBATIM
};

struct options {
	struct resample_options resample;
	const char *output;
	bool verbatim;
};

static int take_method(struct resample_options *r, const char *text, struct error *err)
{
	static const char *const names[] = {
		"mean", "total", "min", "max", "linear", "hold", NULL
	};
	static const enum figure figures[] = { FIGURE_MEAN, FIGURE_TOTAL,  FIGURE_MIN,
					       FIGURE_MAX,  FIGURE_LINEAR, FIGURE_HOLD };
	int choice = cli_parse_choice("-m", text, names, err);

	if (choice >= 0)
		r->figure = figures[choice];
	return choice < 0 ? -1 : 0;
}

static int take_format(struct resample_options *r, const char *text, struct error *err)
{
	static const char *const names[] = {
		[REPORT_CSV] = "csv", [REPORT_JSON] = "json", [REPORT_JSON_LINES] = "jsonl", NULL
	};
	int choice = cli_parse_choice("--format", text, names, err);

	if (choice >= 0)
		r->format = (enum report_format)choice;
	return choice < 0 ? -1 : 0;
}

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	struct options *opt = options;
	struct resample_options *r = &opt->resample;

	switch (key) {
	case 's':
		return duration_parse_positive("-s", argument, 0, &r->step_ns, err);
	case 'm':
		return take_method(r, argument, err);
	case 'e':
		return selection_add(&r->streams, argument, err);
	case KEY_MAX_GAP:
		return duration_parse_positive("--max-gap", argument, 0, &r->max_gap_ns, err);
	case KEY_DERIVE:
		return derive_add(&r->derivations, argument, err);
	case KEY_CLOCK:
		return time_axis_parse(&r->axis, argument, err);
	case KEY_FORMAT:
		return take_format(r, argument, err);
	case KEY_ALIGN:
		r->align = argument;
		break;
	case 'o':
		opt->output = argument;
		break;
	default:
		r->average |= key == KEY_AVERAGE;
		r->is_long |= key == KEY_LONG;
		opt->verbatim |= key == KEY_VERBATIM;
	}
	return 0;
}

static const struct cli_option option_table[] = {
	{ 's', "step", "STEP", "the grid's step (default: the shortest period)" },
	{ 'm', "method", "METHOD", "mean (default), total, min, max, linear or hold" },
	{ 'e', "streams", "GLOB,...", "only these streams" },
	{ KEY_DERIVE, "derive", "NAME=EXPR", "add a column worked out from others" },
	{ KEY_MAX_GAP, "max-gap", "DURATION", "the longest gap to bridge (default: ten periods)" },
	{ KEY_ALIGN, "align", "PHASE", "make the start of PHASE time zero" },
	{ KEY_AVERAGE, "average", NULL, "print the mean of all runs" },
	{ KEY_CLOCK, "clock", "CLOCK", "show times as run (default), wall or monotonic" },
	{ KEY_LONG, "long", NULL, "a row per value, not a column per stream" },
	{ KEY_FORMAT, "format", "FORMAT", "csv (default), json or jsonl" },
	{ KEY_VERBATIM, "verbatim", NULL, "no ' before text that a spreadsheet would run" },
	{ 'o', "output", "FILE", "write to FILE" },
	{ 0 },
};

static const struct cli cli = {
	.name = "gpuresample",
	.usage = "[OPTION]... [LOG]...",
	.about = "Put a log, or another tool's file, on a regular grid, as CSV.",
	.options = option_table,
	.examples = "  gpurec -I 10ms -- ./train | gpuresample -s 50ms > train.csv\n"
		    "  gpuresample -s 1min -m total -e 'gpu*.power' nvidia-smi.csv\n",
	.take = take_option,
};

static int run(struct options *opt, char **paths, size_t count, struct error *err)
{
	if (opt->resample.average && opt->resample.axis.clock != AXIS_RUN)
		return error_set(err, STATUS_USAGE,
				 "an average of runs has no absolute time; leave out --clock");

	struct out *out = out_open(opt->output, paths, count, err);
	if (!out)
		return -1;
	out->verbatim = opt->verbatim;

	struct input *input = input_open(&(struct input_options){ paths, count, NULL, out }, err);
	int rc = input ? resample(&opt->resample, input, out, err) : -1;
	input_close(input);
	return out_close(out, rc, err);
}

int main(int argc, char **argv)
{
	struct options opt = { .resample.figure = FIGURE_MEAN };
	struct error err = { 0 };
	int first = cli_parse(&cli, &opt, argc, argv, &err);

	if (first >= 0)
		run(&opt, argv + first, (size_t)(argc - first), &err);
	selection_free(&opt.resample.streams);
	derive_free(&opt.resample.derivations);
	return cli_finish(&err);
}
