/* gpudump: a log's raw contents as text. */
#include "common/cli/cli.h"
#include "replay/dump/view.h"

enum { KEY_INFO = CLI_LONG_ONLY, KEY_LABELS, KEY_SAMPLES, KEY_FORMAT, KEY_CLOCK, KEY_VERBATIM };

static const char *const format_names[] = { "text", "csv", "jsonl", "folded", "trace", NULL };

/* A view is chosen by its option, if it has one, and the format. An option's first is its default.
 */
static const struct view {
	const char *option;
	enum dump_format format;
	int (*print)(struct dump *d, struct error *err);
} views[] = {
	{ "", DUMP_CSV, dump_readings },
	{ "", DUMP_JSONL, dump_readings },
	{ "--labels", DUMP_CSV, dump_labels },
	{ "--labels", DUMP_JSONL, dump_labels },
	{ "--info", DUMP_TEXT, dump_info },
	{ "--info", DUMP_JSONL, dump_info },
	{ "--samples", DUMP_CSV, dump_samples },
	{ "--samples", DUMP_JSONL, dump_samples },
	{ "--samples", DUMP_FOLDED, dump_folded },
	{ "", DUMP_FOLDED, dump_folded },
	{ "", DUMP_TRACE, dump_trace },
};

struct options {
	struct dump dump;
	const char *view, *output;
	int format; /* -1 until given */
	bool verbatim;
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
	case KEY_FORMAT:
		opt->format = cli_parse_choice("--format", argument, format_names, err);
		return opt->format < 0 ? -1 : 0;
	case KEY_CLOCK:
		return time_axis_parse(&opt->dump.axis, argument, err);
	case 'e':
		opt->dump.event = argument;
		return selection_add(&opt->dump.streams, argument, err);
	case 'o':
		opt->output = argument;
		return 0;
	default:
		opt->verbatim = true;
		return 0;
	}
}

static const struct cli_option option_table[] = {
	{ KEY_INFO, "info", NULL, "describe each run: tags, results, streams, notes" },
	{ KEY_LABELS, "labels", NULL, "list the labels of phases and ranges" },
	{ KEY_SAMPLES, "samples", NULL, "list the samples, with their functions and tags" },
	{ KEY_FORMAT, "format", "FORMAT",
	  "csv, jsonl, trace or folded; for --info, text or jsonl" },
	{ KEY_CLOCK, "clock", "CLOCK", "show times as run (default), wall or monotonic" },
	{ 'e', "streams", "GLOB,...", "only these streams, or the samples of this event" },
	{ KEY_VERBATIM, "verbatim", NULL, "no ' before text that a spreadsheet would run" },
	{ 'o', "output", "FILE", "write to FILE" },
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
		    (opt->format < 0 || opt->format == (int)v->format))
			return v;
	error_set(err, STATUS_USAGE, "--format %s does not go with %s; see gpudump --help",
		  format_names[opt->format], *opt->view ? opt->view : "readings");
	return NULL;
}

static int run(struct options *opt, char **paths, size_t count, struct error *err)
{
	const struct view *view = find_view(opt, err);
	struct dump *d = &opt->dump;

	if (!view || !(d->out = out_open(opt->output, paths, count, err)))
		return -1;
	d->out->verbatim = opt->verbatim;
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
	struct options opt = { .view = "", .format = -1 };
	struct error err = { 0 };
	int first = cli_parse(&cli, &opt, argc, argv, &err);

	if (first >= 0)
		run(&opt, argv + first, (size_t)(argc - first), &err);
	selection_free(&opt.dump.streams);
	return cli_finish(&err);
}
