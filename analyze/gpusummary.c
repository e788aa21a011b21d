/* gpusummary: figures per run, phase and stream. */
#include "analyze/summary/summary.h"
#include "analyze/summary/when.h"
#include "common/cli/report_options.h"

enum { KEY_PHASE = REPORT_FIRST_FREE_KEY, KEY_DERIVE, KEY_AVERAGE, KEY_WHEN };

struct options {
	struct report_options report;
	struct summary_options summary;
	struct tag_tests when;
};

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	struct options *opt = options;
	struct summary_options *s = &opt->summary;

	switch (key) {
	case 'e':
		return selection_add(&s->streams, argument, err);
	case KEY_DERIVE:
		return derive_add(&s->derivations, argument, err);
	case KEY_PHASE:
		*ARRAY_ADD(s->phases.patterns) = (struct pattern){ .text = xstrdup(argument) };
		break;
	case KEY_WHEN:
		return tag_tests_add(&opt->when, "--when", argument, err);
	case 'K':
		s->kernels = true;
		break;
	case KEY_AVERAGE:
		s->average = true;
		break;
	default:
		return report_options_take(&opt->report, key, argument, err);
	}
	return 0;
}

static const struct cli_option option_table[] = {
	{ 'e', "streams", "GLOB,...", "only these streams and results" },
	{ 'K', "kernels", NULL, "a row for each GPU kernel, and not for each stream" },
	{ KEY_PHASE, "phase", "GLOB", "only these phases and ranges; may be repeated" },
	{ KEY_DERIVE, "derive", "NAME=EXPR", "add a figure worked out from others" },
	OPTION_FOLD_NUMBERS,
	{ KEY_WHEN, "when", "TEST", "list the spans in which it held: 'gpu*.util<10'" },
	OPTION_MAX_GAP,
	{ KEY_AVERAGE, "average", NULL, "the mean over the runs of each variant and workload" },
	OPTION_FORMAT("table (on a terminal), csv (otherwise) or json"),
	OPTION_VERBATIM,
	OPTION_OUTPUT,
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
		"  gpusummary --when 'gpu*.util<10' last-night-nvidia-smi.csv\n"
		"  gpusummary -K --phase backward trace.json.gz\n"
		"  gpusummary --derive 'j_per_token=total(gpu0.energy)/total(tokens)' run.gpr\n",
	.take = take_option,
};

static int run(struct options *opt, char **paths, size_t count, struct error *err)
{
	const struct summary_options *s = &opt->summary;

	if (opt->when.count > 1 ||
	    (opt->when.count && (s->average || s->streams.patterns.count ||
				 s->phases.patterns.count || s->derivations.count)))
		return error_set(
			err, STATUS_USAGE,
			"--when takes one test, which names its streams; it does not go with -e, --phase, --derive or --average");
	if (s->kernels && (opt->when.count || s->streams.patterns.count || s->derivations.count))
		return error_set(err, STATUS_USAGE,
				 "-K lists kernels; it does not go with -e, --derive or --when");

	struct out *out = report_options_open(&opt->report, paths, count, err);
	if (!out)
		return -1;
	opt->summary.format = report_options_format(&opt->report, out);
	opt->summary.fold_numbers = opt->report.fold_numbers;
	opt->summary.max_gap_ns = opt->report.max_gap_ns;

	struct input *input = input_open(&(struct input_options){ paths, count, NULL, out }, err);
	int rc = !input		   ? -1
		 : opt->when.count ? list_spans(opt->when.items, &opt->summary, input, out, err)
				   : summarize(&opt->summary, input, out, err);
	input_close(input);
	return out_close(out, rc, err);
}

int main(int argc, char **argv)
{
	struct options opt = { .report.formats = { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON } };
	struct error err = { 0 };
	int first = cli_parse(&cli, &opt, argc, argv, &err);

	if (first >= 0)
		run(&opt, argv + first, (size_t)(argc - first), &err);
	selection_free(&opt.summary.streams);
	selection_free(&opt.summary.phases);
	tag_tests_free(&opt.when);
	derive_free(&opt.summary.derivations);
	return cli_finish(&err);
}
