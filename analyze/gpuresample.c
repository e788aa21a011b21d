/* gpuresample: a log as CSV on a regular grid. */
#include "analyze/resample/resample.h"
#include "common/base/duration.h"
#include "common/cli/report_options.h"

enum { KEY_ALIGN = REPORT_FIRST_FREE_KEY, KEY_AVERAGE, KEY_DERIVE, KEY_CLOCK, KEY_LONG };

struct options {
	struct report_options report;
	struct resample_options resample;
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
	case KEY_DERIVE:
		return derive_add(&r->derivations, argument, err);
	case KEY_CLOCK:
		return time_axis_parse(&r->axis, argument, err);
	case KEY_ALIGN:
		r->align = argument;
		break;
	case KEY_AVERAGE:
	case KEY_LONG:
		*(key == KEY_LONG ? &r->is_long : &r->average) = true;
		break;
	default:
		return report_options_take(&opt->report, key, argument, err);
	}
	return 0;
}

static const struct cli_option option_table[] = {
	{ 's', "step", "STEP", "the grid's step (default: the shortest period)" },
	{ 'm', "method", "METHOD", "mean (default), total, min, max, linear or hold" },
	{ 'e', "streams", "GLOB,...", "only these streams" },
	{ KEY_DERIVE, "derive", "NAME=EXPR", "add a column worked out from others" },
	OPTION_MAX_GAP,
	{ KEY_ALIGN, "align", "PHASE", "make the start of PHASE time zero" },
	{ KEY_AVERAGE, "average", NULL, "print the mean of all runs" },
	{ KEY_CLOCK, "clock", "CLOCK", "show times as run (default), wall or monotonic" },
	{ KEY_LONG, "long", NULL, "a row per value, not a column per stream" },
	OPTION_FORMAT("csv (default), json or jsonl"),
	OPTION_VERBATIM,
	OPTION_OUTPUT,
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

	struct out *out = report_options_open(&opt->report, paths, count, err);
	if (!out)
		return -1;

	opt->resample.format = opt->report.format;
	opt->resample.max_gap_ns = opt->report.max_gap_ns;

	struct input *input = input_open(&(struct input_options){ paths, count, NULL, out }, err);
	int rc = input ? resample(&opt->resample, input, out, err) : -1;
	input_close(input);
	return out_close(out, rc, err);
}

int main(int argc, char **argv)
{
	struct options opt = { .report.formats = { FORMAT_CSV, FORMAT_JSON, FORMAT_JSONL },
			       .report.format = FORMAT_CSV,
			       .resample.figure = FIGURE_MEAN };
	struct error err = { 0 };
	int first = cli_parse(&cli, &opt, argc, argv, &err);

	if (first >= 0)
		run(&opt, argv + first, (size_t)(argc - first), &err);
	selection_free(&opt.resample.streams);
	derive_free(&opt.resample.derivations);
	return cli_finish(&err);
}
