/* gpusummary: figures per run, phase and stream. */
#include "analyze/summary/summary.h"
#include "common/base/duration.h"
#include "common/cli/cli.h"

enum { KEY_PHASE = CLI_LONG_ONLY, KEY_DERIVE, KEY_MAX_GAP, KEY_AVERAGE, KEY_FORMAT, KEY_VERBATIM };

struct options {
	struct summary_options summary;
	const char *output;
	int format; /* -1 until given */
	bool verbatim;
};

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	static const char *const formats[] = { "table", "csv", "json", NULL };
	struct options *opt = options;
	struct summary_options *s = &opt->summary;

	switch (key) {
	case 'e':
		return selection_add(&s->streams, argument, err);
	case KEY_DERIVE:
		return derive_add(&s->derivations, argument, err);
	case KEY_MAX_GAP:
		return duration_parse_positive("--max-gap", argument, 0, &s->max_gap_ns, err);
	case KEY_FORMAT:
		opt->format = cli_parse_choice("--format", argument, formats, err);
		return opt->format < 0 ? -1 : 0;
	case KEY_PHASE:
		*ARRAY_ADD(s->phases.patterns) = (struct pattern){ .text = xstrdup(argument) };
		break;
	case 'o':
		opt->output = argument;
		break;
	default:
		s->average |= key == KEY_AVERAGE;
		opt->verbatim |= key == KEY_VERBATIM;
	}
	return 0;
}

static const struct cli_option option_table[] = {
	{ 'e', "streams", "GLOB,...", "only these streams and results" },
	{ KEY_PHASE, "phase", "GLOB", "only these phases and ranges; may be repeated" },
	{ KEY_DERIVE, "derive", "NAME=EXPR", "add a figure worked out from others" },
	{ KEY_MAX_GAP, "max-gap", "DURATION", "the longest gap to bridge (default: ten periods)" },
	{ KEY_AVERAGE, "average", NULL, "the mean over the runs of each variant and workload" },
	{ KEY_FORMAT, "format", "FORMAT", "table (on a terminal), csv (otherwise) or json" },
	{ KEY_VERBATIM, "verbatim", NULL, "no ' before text that a spreadsheet would run" },
	{ 'o', "output", "FILE", "write to FILE" },
	{ 0 },
};

static const struct cli cli = {
	.name = "gpusummary",
	.usage = "[OPTION]... [LOG]...",
	.about = "Give the mean, extremes and total of each stream, per run, phase and range.",
	.options = option_table,
	.examples =
		"  gpurec -- ./train | gpusummary\n"
		"  gpusummary last-night-nvidia-smi.csv\n"
		"  gpusummary --derive 'j_per_token=total(gpu0.energy)/total(tokens)' run.gpr\n",
	.take = take_option,
};

static int run(struct options *opt, char **paths, size_t count, struct error *err)
{
	struct out *out = out_open(opt->output, paths, count, err);

	if (!out)
		return -1;
	out->verbatim = opt->verbatim;
	opt->summary.format = opt->format >= 0	 ? (enum summary_format)opt->format
			      : out->is_terminal ? SUMMARY_TABLE
						 : SUMMARY_CSV;

	struct input *input = input_open(&(struct input_options){ paths, count, NULL, out }, err);
	int rc = input ? summarize(&opt->summary, input, out, err) : -1;
	input_close(input);
	return out_close(out, rc, err);
}

int main(int argc, char **argv)
{
	struct options opt = { .format = -1 };
	struct error err = { 0 };
	int first = cli_parse(&cli, &opt, argc, argv, &err);

	if (first >= 0)
		run(&opt, argv + first, (size_t)(argc - first), &err);
	selection_free(&opt.summary.streams);
	selection_free(&opt.summary.phases);
	derive_free(&opt.summary.derivations);
	return cli_finish(&err);
}
