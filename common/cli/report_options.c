#include "common/cli/report_options.h"

#include "common/base/duration.h"

const char *format_name(enum format format)
{
	static const char *const names[] = { NULL,	 "csv",	 "json", "jsonl",  "table",
					     "markdown", "text", "svg",	 "folded", "trace" };

	return names[format];
}

static int take_format(struct report_options *o, const char *argument, struct error *err)
{
	const char *names[REPORT_MAX_FORMATS];

	for (int i = 0; i < REPORT_MAX_FORMATS; i++)
		names[i] = format_name(o->formats[i]);

	int choice = cli_parse_choice("--format", argument, names, err);
	if (choice < 0)
		return -1;
	o->format = o->formats[choice];
	return 0;
}

int report_options_take(struct report_options *o, int key, const char *argument, struct error *err)
{
	if (key == KEY_FORMAT)
		return take_format(o, argument, err);
	if (key == KEY_MAX_GAP)
		return duration_parse_positive("--max-gap", argument, 0, &o->max_gap_ns, err);
	if (key == KEY_VERBATIM)
		o->verbatim = true;
	else if (key == KEY_FOLD_NUMBERS)
		o->fold_numbers = true;
	else
		o->output = argument;
	return 0;
}

struct out *report_options_open(const struct report_options *o, char *const *inputs,
				size_t input_count, struct error *err)
{
	struct out *out = out_open(o->output, inputs, input_count, err);

	if (out)
		out->verbatim = o->verbatim;
	return out;
}

enum format report_options_format(const struct report_options *o, const struct out *out)
{
	return o->format ? o->format : out->is_terminal ? FORMAT_TABLE : FORMAT_CSV;
}
