/* gpucompare: runs of two or more variants to changes, intervals and verdicts. */
#include <math.h>

#include "analyze/compare/collect.h"
#include "analyze/compare/gate.h"
#include "analyze/compare/pairs.h"
#include "analyze/compare/print_rows.h"
#include "analyze/compare/print_tables.h"
#include "common/cli/report_options.h"

enum {
	KEY_METRIC = REPORT_FIRST_FREE_KEY,
	KEY_DERIVE,
	KEY_BASELINE,
	KEY_PAIR,
	KEY_VS,
	KEY_METHOD,
	KEY_SEED,
	KEY_TOLERANCE,
	KEY_FAIL_ABOVE,
	KEY_HIGHER_IS_BETTER,
	KEY_ALL
};

struct options {
	struct report_options report;
	struct sides sides;
	struct wanted wanted;
	struct judge_options judge;
	double fail_above_pct; /* NAN: no gate */
	bool all;
};

static int add_patterns(struct selection *s, const char *what, const char *list, struct error *err)
{
	if (selection_add(s, list, err) == 0)
		return 0;
	return error_set(err, STATUS_USAGE, "%s: '%s' has an empty name in it", what, list);
}

static int take_judge_option(struct judge_options *judge, int key, const char *argument,
			     struct error *err)
{
	int64_t value = 0;
	int rc = 0;

	switch (key) {
	case KEY_BASELINE:
		judge->baseline = argument;
		return 0;
	case KEY_PAIR:
		*ARRAY_ADD(judge->pairs) = argument;
		if (strchr(argument, ','))
			return 0;
		return error_set(err, STATUS_USAGE, "--pair: '%s' is not of the form A,B",
				 argument);
	case KEY_METHOD:
		rc = cli_parse_choice("--method", argument, method_names, err);
		judge->method = rc == METHOD_BOOTSTRAP ? METHOD_BOOTSTRAP : METHOD_HL;
		return rc < 0 ? -1 : 0;
	case KEY_SEED:
		rc = cli_parse_int("--seed", argument, 0, INT64_MAX, &value, err);
		judge->seed = (uint64_t)value;
		return rc;
	default:
		return cli_parse_percent("--tolerance", argument, &judge->tolerance_pct, err);
	}
}

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	struct options *opt = options;

	switch (key) {
	case CLI_OPERAND:
		sides_add(&opt->sides, argument);
		return 0;
	case KEY_VS:
		return sides_add_vs(&opt->sides, err);
	case KEY_METRIC:
		return add_patterns(&opt->wanted.metrics, "--metric", argument, err);
	case KEY_HIGHER_IS_BETTER:
		return add_patterns(&opt->wanted.higher_is_better, "--higher-is-better", argument,
				    err);
	case 'e':
		return selection_add(&opt->wanted.streams, argument, err);
	case KEY_DERIVE:
		return derive_add(&opt->wanted.derivations, argument, err);
	case KEY_FAIL_ABOVE:
		return cli_parse_percent("--fail-above", argument, &opt->fail_above_pct, err);
	case KEY_ALL:
		opt->all = true;
		return 0;
	case KEY_BASELINE:
	case KEY_PAIR:
	case KEY_METHOD:
	case KEY_SEED:
	case KEY_TOLERANCE:
		return take_judge_option(&opt->judge, key, argument, err);
	default:
		return report_options_take(&opt->report, key, argument, err);
	}
}

static const struct cli_option option_table[] = {
	{ KEY_METRIC, "metric", "METRIC", "compare only these; the first is primary" },
	{ 'e', "streams", "GLOB,...", "only these streams and results" },
	{ KEY_DERIVE, "derive", "NAME=EXPR", "compare this figure too" },
	OPTION_FOLD_NUMBERS,
	OPTION_MAX_GAP,
	{ KEY_BASELINE, "baseline", "NAME", "compare with this variant, not with the first" },
	{ KEY_PAIR, "pair", "A,B", "compare only B with A (repeatable)" },
	{ KEY_VS, "vs", NULL, "the files before it against those after it" },
	{ KEY_METHOD, "method", "METHOD", "hl (Hodges-Lehmann, the default) or bootstrap" },
	{ KEY_SEED, "seed", "N", "of the bootstrap's draws (0)" },
	{ KEY_TOLERANCE, "tolerance", "PCT", "a change within this is the same (1)" },
	{ KEY_FAIL_ABOVE, "fail-above", "PCT", "exit 4 if a primary metric is worse by more" },
	{ KEY_HIGHER_IS_BETTER, "higher-is-better", "GLOB",
	  "these metrics are worse when they fall" },
	OPTION_FORMAT("table, csv, json or markdown"),
	{ KEY_ALL, "all", NULL, "show every row, and each variant's spread" },
	OPTION_VERBATIM,
	OPTION_OUTPUT,
	{ 0 },
};

static const struct cli cli = {
	.name = "gpucompare",
	.usage = "[OPTION]... [LOG | A B... | A... --vs B...]",
	.about = "Compares variants' runs: changes, 95% intervals and verdicts.",
	.options = option_table,
	.examples = "  gpubench old/app new/app | gpucompare\n"
		    "  gpucompare --metric gpu0.energy --metric 'max(gpu0.power)' ab.gpr\n"
		    "  gpucompare --fail-above 3 --format markdown before.json after.json\n",
	.take = take_option,
	.operands_in_order = true,
};

static int parse(struct options *opt, int argc, char **argv, struct error *err)
{
	int first = cli_parse(&cli, opt, argc, argv, err);

	if (first < 0)
		return -1;
	opt->wanted.max_gap_ns = opt->report.max_gap_ns;
	opt->wanted.fold_numbers = opt->report.fold_numbers;
	if (opt->judge.baseline && opt->judge.pairs.count)
		return error_set(err, STATUS_USAGE, "give --baseline or --pair, not both");
	return sides_finish(&opt->sides, argv + first, argc - first, err);
}

static void warn_of(const struct remarks *notes)
{
	for (size_t i = 0; i < notes->texts.count; i++) {
		AUTO_FREE char *text = remarks_text(notes, i);

		cli_say("note: %s", text);
	}
}

static void print_report(const struct options *opt, struct printing *p)
{
	p->format = report_options_format(&opt->report, p->out);
	p->show_all = opt->all || opt->wanted.metrics.patterns.count ||
		      opt->wanted.streams.patterns.count;
	p->describes_variants = opt->all;
	if (p->format == FORMAT_TABLE || p->format == FORMAT_MARKDOWN) {
		print_tables(p);
	} else {
		print_rows(p);
		warn_of(p->notes);
	}
}

static int compare(struct options *opt, struct input *in, struct out *out, struct error *err)
{
	struct dataset d = { 0 };
	struct remarks notes = { 0 };
	struct judgement judgement = { 0 };
	struct error gate = { .status =
				      STATUS_OK }; /* told after the report, which has its notes */
	int rc = collect_runs(in, &opt->wanted, &d, &notes, err);

	if (!rc) {
		dataset_arrange(&d, &opt->sides, &notes);
		rc = pairs_choose(&d, &opt->judge, &judgement, &notes, err);
	}
	if (!rc)
		rc = judge_dataset(&d, &opt->judge, &judgement, &notes, err);
	if (!rc && !isnan(opt->fail_above_pct))
		gate_check(&d, &judgement, &opt->judge, opt->fail_above_pct, &notes, &gate);
	if (rc)
		warn_of(&notes);
	else
		print_report(opt, &(struct printing){ .out = out,
						      .options = &opt->judge,
						      .d = &d,
						      .judgement = &judgement,
						      .notes = &notes });
	rc = out_close(out, rc, err);
	if (!rc && gate.status)
		rc = error_set(err, gate.status, "%s", gate.text);
	judgement_free(&judgement);
	remarks_free(&notes);
	dataset_free(&d);
	return rc;
}

static void run(struct options *opt, struct error *err)
{
	struct input_options operands = { .paths = opt->sides.paths.items,
					  .path_count = opt->sides.paths.count };
	struct input *in = input_open(&operands, err);
	struct out *out =
		in ? report_options_open(&opt->report, operands.paths, operands.path_count, err)
		   : NULL;

	if (out)
		compare(opt, in, out, err);
	input_close(in);
}

int main(int argc, char **argv)
{
	struct options opt = { .report.formats = { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON,
						   FORMAT_MARKDOWN },
			       .judge.tolerance_pct = DEFAULT_TOLERANCE_PCT,
			       .fail_above_pct = NAN };
	struct error err = { .status = STATUS_OK };

	if (parse(&opt, argc, argv, &err) == 0)
		run(&opt, &err);
	sides_free(&opt.sides);
	selection_free(&opt.wanted.metrics);
	selection_free(&opt.wanted.streams);
	selection_free(&opt.wanted.higher_is_better);
	derive_free(&opt.wanted.derivations);
	free(opt.judge.pairs.items);
	return cli_finish(&err);
}
