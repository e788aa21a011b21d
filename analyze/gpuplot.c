/* gpuplot: a log as a picture, in SVG or in a terminal. */
#include <strings.h>

#include "analyze/figures/losses.h"
#include "analyze/plot/live.h"
#include "analyze/plot/svg_box_plot.h"
#include "analyze/plot/svg_chart.h"
#include "analyze/plot/terminal_box_plot.h"
#include "analyze/plot/terminal_chart.h"
#include "common/base/duration.h"
#include "common/cli/input.h"
#include "common/cli/report_options.h"

#define DEFAULT_PIXELS 880
#define MIN_PIXELS 400
#define DEFAULT_COLUMNS 80
#define MIN_COLUMNS 40
#define MAX_WIDTH 4000

enum { KEY_VIEW = REPORT_FIRST_FREE_KEY, KEY_TITLE, KEY_WIDTH, KEY_OVERLAY };
enum { UNSAID = -1 };
enum { VIEW_TIME, VIEW_RUNS };

static const char *const view_names[] = { "time", "runs", NULL };

struct options {
	struct report_options report;
	struct selection streams;
	int view;
	const char *title;
	int64_t width;
	bool overlay;
};

/* A pipe can be read only once, so both views are gathered until it is clear which one fits. */
struct plot {
	struct chart_builder chart_builder;
	struct box_plot box_plot;
	struct live_chart *live; /* NULL unless a terminal shows a pipe */
	char *command;
	struct notes notes;
};

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	struct options *opt = options;

	switch (key) {
	case 'e':
		return selection_add(&opt->streams, argument, err);
	case KEY_VIEW:
		opt->view = cli_parse_choice("--view", argument, view_names, err);
		return opt->view < 0 ? -1 : 0;
	case KEY_OVERLAY:
		opt->overlay = true;
		return 0;
	case KEY_TITLE:
		opt->title = argument;
		return 0;
	case KEY_WIDTH:
		return cli_parse_int("--width", argument, MIN_COLUMNS, MAX_WIDTH, &opt->width, err);
	default:
		return report_options_take(&opt->report, key, argument, err);
	}
}

static const struct cli_option option_table[] = {
	{ 'e', "streams", "GLOB,...", "only these streams, or results" },
	{ KEY_VIEW, "view", "VIEW", "time, or runs: each variant's distribution" },
	{ KEY_OVERLAY, "overlay", NULL, "runs on one time axis, and not end to end" },
	OPTION_FOLD_NUMBERS,
	OPTION_FORMAT("svg, or text (the default in a terminal)"),
	{ KEY_TITLE, "title", "TEXT", "instead of the command or the file's name" },
	{ KEY_WIDTH, "width", "N", "in pixels, or for text in columns" },
	OPTION_MAX_GAP,
	OPTION_OUTPUT,
	{ 0 },
};

static const struct cli cli = {
	.name = "gpuplot",
	.usage = "[OPTION]... [LOG]...",
	.about = "Draw a log or another tool's file over time, or a benchmark's runs by variant.",
	.options = option_table,
	.examples = "  gpuplot train.gpr\n"
		    "  gpurec -- ./train | gpuplot\n"
		    "  gpuplot --overlay -e gpu0.power before.gpr after.gpr\n"
		    "  gpuplot -e 'gpu*' -o train.svg train.gpr\n"
		    "  gpureplay --start 20s --end 25s train.gpr | gpuplot\n",
	.take = take_option,
};

static bool has_extension(const char *path, const char *extension)
{
	const char *dot = path ? strrchr(path, '.') : NULL;

	return dot && !strcasecmp(dot + 1, extension);
}

static int terminal_columns(const struct out *out)
{
	int64_t width = (int64_t)out_measure_width(out);

	return width ? (int)min_ns(max_ns(width, MIN_COLUMNS), MAX_WIDTH) : DEFAULT_COLUMNS;
}

static bool locale_lacks_unicode(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *value = getenv(variables[i]);

		if (value && *value)
			return !strcasestr(value, "utf-8") && !strcasestr(value, "utf8");
	}
	return false;
}

static int settle_format(struct options *opt, const struct out *out, struct error *err)
{
	static const char *const others[] = { "png", "pdf", "jpg", "jpeg" };

	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (has_extension(opt->report.output, others[i]))
			return error_set(err, STATUS_USAGE,
					 "%s: gpuplot writes SVG, which rsvg-convert can turn into "
					 "other formats",
					 opt->report.output);
	if (!opt->report.format)
		opt->report.format = out->is_terminal || has_extension(opt->report.output, "txt")
					     ? FORMAT_TEXT
					     : FORMAT_SVG;
	if (!opt->width && opt->report.format == FORMAT_SVG)
		opt->width = DEFAULT_PIXELS;
	if (opt->report.format == FORMAT_SVG && opt->width < MIN_PIXELS)
		return error_set(err, STATUS_USAGE, "--width: SVG needs at least %d pixels",
				 MIN_PIXELS);
	return 0;
}

static int read_input(const struct options *opt, struct plot *plot, struct input *input,
		      struct error *err)
{
	struct log_event event;
	int got;

	input_read_in_bulk(input);
	input_add_launch_streams(input, true);
	while ((got = input_next(input, &event, err)) > 0) {
		plot->chart_builder.file = input_name(input);
		if (plot->live && chart_builder_event(&plot->live->builder, &event, err) < 0)
			return -1;
		if (opt->view != VIEW_RUNS &&
		    chart_builder_event(&plot->chart_builder, &event, err) < 0)
			return -1;
		if (opt->view != VIEW_TIME &&
		    (event.type != LOG_READING || plot->box_plot.figures.watched.count) &&
		    box_plot_event(&plot->box_plot, &event, input_name(input), err) < 0)
			return -1;
		/* A line shows for itself where ticks were missed. */
		if (event.type == LOG_NOTE && event.note.kind != NOTE_MISSED_TICKS)
			notes_add(&plot->notes, &event.note);
		if (event.type == LOG_RUN_END && event.run->number == 1)
			plot->command = xstrdup(run_info(event.run, INFO_COMMAND));
	}
	return got < 0 ? -1 : selection_check(&opt->streams, err);
}

static int draw_box_plot(const struct options *opt, const struct canvas *canvas,
			 struct box_plot *box_plot, struct error *err)
{
	if (!box_plot->panels.count)
		return error_set(err, STATUS_FAILED,
				 "the runs have no results to draw; name a stream with -e");
	if (box_plot->left_out)
		cli_warn_partial("only the first %d panels and %d variants are drawn; choose with "
				 "-e or gpureplay --where",
				 BOX_PLOT_MAX_PANELS, BOX_PLOT_MAX_VARIANTS);
	box_plot_finish(box_plot);
	(opt->report.format == FORMAT_SVG ? draw_box_plot_svg : draw_box_plot_text)(canvas,
										    box_plot);
	return 0;
}

static int draw_chart(const struct options *opt, const struct canvas *canvas,
		      const struct chart_builder *g, struct error *err)
{
	const struct line *empty = NULL;
	size_t empties = 0;

	for (size_t i = g->chart.lines.count; i--;) {
		if (chart_column(&g->chart, g->chart.lines.items[i], 0, 1).weight > 0)
			continue;
		empty = g->chart.lines.items[i];
		empties++;
	}
	if (empties == g->chart.lines.count && g->chart.strips.count == (g->run_strip != NULL))
		return error_set(err, STATUS_FAILED,
				 "there are no values or labels to draw over time; gpudump --info "
				 "shows what there is, and --view runs draws results");
	if (empties == 1)
		cli_warn("%s has no values to draw", empty->name);
	else if (empties)
		cli_warn("%s and %zu more have no values to draw", empty->name, empties - 1);
	if (g->left_out_streams)
		cli_warn_partial("only the first %d streams are drawn; choose with -e",
				 CHART_MAX_STREAMS);
	if (g->left_out_ranges)
		cli_warn("only the first %d rows of ranges are drawn", CHART_MAX_RANGE_ROWS);
	(opt->report.format == FORMAT_SVG ? draw_chart_svg : draw_chart_text)(canvas, &g->chart);
	return 0;
}

static const char *default_title(const struct plot *plot, bool is_one_run, char **paths,
				 size_t count)
{
	if (is_one_run && plot->command && *plot->command)
		return plot->command;
	return count == 1 && strcmp(paths[0], "-") != 0 && strncmp(paths[0], "/dev/", 5) != 0
		       ? basename(paths[0])
		       : "";
}

/* While a pipe is still being filled, a terminal shows its last minutes. */
static int read_live(const struct options *opt, struct plot *plot, struct input *input,
		     struct out *out, struct error *err)
{
	struct live_chart live = {
		.canvas = { out, opt->title ? opt->title : "", (int)opt->width,
			    .is_ascii = locale_lacks_unicode() },
		.builder = { .selection = plot->chart_builder.selection,
			     .max_gap_ns = opt->report.max_gap_ns,
			     .fold_numbers = opt->report.fold_numbers },
	};

	live_chart_begin(&live, input);
	plot->live = &live;

	int rc = read_input(opt, plot, input, err);
	plot->live = NULL;
	live_chart_end(&live);
	return rc;
}

static bool can_be_live(const struct options *opt, const struct input *input, const struct out *out)
{
	const char *terminal = getenv("TERM");

	return out->is_terminal && !(terminal && !strcmp(terminal, "dumb")) &&
	       opt->report.format == FORMAT_TEXT && opt->view != VIEW_RUNS &&
	       !input_can_rewind(input);
}

static int plot_input(struct options *opt, char **paths, size_t count, struct out *out,
		      struct error *err)
{
	struct input *input = input_open(&(struct input_options){ paths, count, NULL, NULL }, err);
	struct plot plot = {
		.chart_builder = { .selection = &opt->streams,
				   .max_gap_ns = opt->report.max_gap_ns,
				   .fold_numbers = opt->report.fold_numbers,
				   .overlay = opt->overlay,
				   .has_many_files = count > 1 },
		.box_plot = { .selection = &opt->streams,
			      .max_gap_ns = opt->report.max_gap_ns,
			      .takes_every_run = opt->view == VIEW_RUNS },
	};
	int rc = !input				? -1
		 : can_be_live(opt, input, out) ? read_live(opt, &plot, input, out, err)
						: read_input(opt, &plot, input, err);
	struct canvas canvas = { out,
				 opt->title ? opt->title
					    : default_title(&plot, plot.chart_builder.runs == 1,
							    paths, count),
				 opt->width ? (int)opt->width : terminal_columns(out),
				 .is_ascii = locale_lacks_unicode() };

	if (!rc && (opt->view == VIEW_RUNS ||
		    (plot.box_plot.set.runs.count > 1 && plot.box_plot.panels.count)))
		rc = draw_box_plot(opt, &canvas, &plot.box_plot, err);
	else if (!rc)
		rc = draw_chart(opt, &canvas, &plot.chart_builder, err);
	warn_of_notes(&plot.notes);
	notes_clear(&plot.notes);
	chart_builder_free(&plot.chart_builder);
	box_plot_free(&plot.box_plot);
	free(plot.command);
	input_close(input);
	return rc;
}

static int run(struct options *opt, char **paths, size_t count, struct error *err)
{
	if (opt->overlay && opt->view == VIEW_RUNS)
		return error_set(err, STATUS_USAGE,
				 "--overlay draws over time; leave out --view runs");
	if (opt->overlay)
		opt->view = VIEW_TIME;

	struct out *out = report_options_open(&opt->report, paths, count, err);
	if (!out)
		return -1;
	return out_close(out,
			 settle_format(opt, out, err) < 0 ? -1
							  : plot_input(opt, paths, count, out, err),
			 err);
}

int main(int argc, char **argv)
{
	struct options opt = { .report.formats = { FORMAT_SVG, FORMAT_TEXT }, .view = UNSAID };
	struct error err = { 0 };
	int first = cli_parse(&cli, &opt, argc, argv, &err);

	if (first >= 0)
		run(&opt, argv + first, (size_t)(argc - first), &err);
	selection_free(&opt.streams);
	return cli_finish(&err);
}
