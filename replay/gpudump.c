/* gpudump: a log's raw contents as text. */
#include "common/cli/report_options.h"
#include "replay/dump/folded.h"
#include "replay/dump/info.h"
#include "replay/dump/launches.h"
#include "replay/dump/records.h"
#include "replay/dump/samples.h"
#include "replay/dump/symbolize.h"
#include "replay/dump/trace.h"

enum { KEY_INFO = REPORT_FIRST_FREE_KEY, KEY_LABELS, KEY_SAMPLES, KEY_CLOCK };

/* A view is chosen by its option, if it has one, and the format. The first row with an option gives
 * its default format. */
static const struct view {
	const char *option;
	enum format format;
	int (*print)(struct dump *d, struct error *err);
} views[] = {
	{ "", FORMAT_CSV, dump_readings },
	{ "", FORMAT_JSONL, dump_readings },
	{ "--labels", FORMAT_CSV, dump_labels },
	{ "--labels", FORMAT_JSONL, dump_labels },
	{ "--kernels", FORMAT_CSV, dump_launches },
	{ "--kernels", FORMAT_JSONL, dump_launches },
	{ "--info", FORMAT_TEXT, dump_info },
	{ "--info", FORMAT_JSONL, dump_info },
	{ "--samples", FORMAT_CSV, dump_samples },
	{ "--samples", FORMAT_JSONL, dump_samples },
	{ "--samples", FORMAT_FOLDED, dump_folded },
	{ "", FORMAT_FOLDED, dump_folded },
	{ "", FORMAT_TRACE, dump_trace },
};

struct options {
	struct report_options report;
	struct dump dump;
	const char *view;
};

static int choose_view(struct options *opt, const char *option, struct error *err)
{
	if (*opt->view && strcmp(opt->view, option) != 0)
		return error_set(err, STATUS_USAGE, "%s and %s are different views; give one",
				 opt->view, option);
	opt->view = option;
	return 0;
}

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	struct options *opt = options;

	switch (key) {
	case KEY_INFO:
		return choose_view(opt, "--info", err);
	case KEY_LABELS:
		return choose_view(opt, "--labels", err);
	case KEY_SAMPLES:
		return choose_view(opt, "--samples", err);
	case 'K':
		return choose_view(opt, "--kernels", err);
	case KEY_CLOCK:
		return time_axis_parse(&opt->dump.axis, argument, err);
	case 'e':
		opt->dump.event = argument;
		return selection_add(&opt->dump.streams, argument, err);
	default:
		return report_options_take(&opt->report, key, argument, err);
	}
}

static const struct cli_option option_table[] = {
	{ KEY_INFO, "info", NULL, "describe each run: tags, results, streams, notes" },
	{ KEY_LABELS, "labels", NULL, "list the labels of phases and ranges" },
	{ KEY_SAMPLES, "samples", NULL, "list the samples, with their functions and tags" },
	{ 'K', "kernels", NULL, "list the launches: kernels, copies and fills" },
	OPTION_FORMAT("csv, jsonl, trace or folded; for --info, text or jsonl"),
	{ KEY_CLOCK, "clock", "CLOCK", "show times as run (default), wall or monotonic" },
	{ 'e', "streams", "GLOB,...", "only these streams, or the samples of this event" },
	OPTION_VERBATIM,
	OPTION_OUTPUT,
	{ 0 },
};

static const struct cli cli = {
	.name = "gpudump",
	.usage = "[OPTION]... [LOG]...",
	.about = "Print the raw readings of a log, or of another tool's file, in time order.",
	.options = option_table,
	.examples = "  gpudump --info train.gpr\n"
		    "  gpudump -e 'gpu*.power' --clock wall train.gpr\n",
	.take = take_option,
};

static const struct view *find_view(const struct options *opt, struct error *err)
{
	for (const struct view *v = views; v < views + COUNT_OF(views); v++)
		if (!strcmp(v->option, opt->view) &&
		    (!opt->report.format || opt->report.format == v->format))
			return v;
	error_set(err, STATUS_USAGE, "--format %s does not go with %s; see gpudump --help",
		  format_name(opt->report.format), *opt->view ? opt->view : "readings");
	return NULL;
}

static int run(struct options *opt, char **paths, size_t count, struct error *err)
{
	const struct view *view = find_view(opt, err);
	struct dump *d = &opt->dump;

	if (!view || !(d->out = report_options_open(&opt->report, paths, count, err)))
		return -1;
	d->format = view->format;

	char *for_samples[] = { "--samples", d->event ? "-e" : NULL, (char *)d->event, NULL };
	bool shows_samples = view->print == dump_samples || view->print == dump_folded;
	if (shows_samples) {
		selection_free(&d->streams);
		d->streams = (struct selection){ 0 };
	}
	d->input = input_open(
		&(struct input_options){ paths, count, shows_samples ? for_samples : NULL, d->out },
		err);

	int rc = !d->input ? -1 : shows_samples ? dump_name_samples(d, err) : 0;
	if (!rc)
		rc = view->print(d, err);
	dump_drop_copy(d);
	input_close(d->input);
	free(d->selected.items);
	return out_close(d->out, rc, err);
}

int main(int argc, char **argv)
{
	struct options opt = { .report.formats = { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSONL,
						   FORMAT_FOLDED, FORMAT_TRACE },
			       .view = "" };
	struct error err = { 0 };
	int first = cli_parse(&cli, &opt, argc, argv, &err);

	if (first >= 0)
		run(&opt, argv + first, (size_t)(argc - first), &err);
	selection_free(&opt.dump.streams);
	return cli_finish(&err);
}
