#include "analyze/summary/summary.h"

#include "analyze/summary/heading.h"
#include "analyze/summary/kernel_figures.h"
#include "analyze/summary/print_kernels.h"
#include "analyze/summary/print_table.h"
#include "common/cli/cli.h"
#include "common/output/report.h"

static const char *const columns[] = { "run",	      "variant",    "workload",	    "phase",
				       "start_s",     "count",	    "duration_s",   "stream",
				       "unit",	      "readings",   "mean",	    "min",
				       "max",	      "p50",	    "p95",	    "total",
				       "total_unit",  "note",	    "visit_mean_s", "visit_p50_s",
				       "visit_p95_s", "visit_max_s" };

struct summarizer {
	struct summary_options *opt;
	struct out *out;
	struct report report;
	bool has_printed;
	int runs;
	struct figures figures;
	struct notes run_notes, all_notes; /* only the table of single runs has a place for them */
	struct run_groups groups;

	bool wants_kernels, has_launches;
	struct kernel_figures kernels;
	struct run_groups kernel_groups; /* beside `groups` */
};

static void report_row(struct report *r, const struct summary_row *row)
{
	const double *f = row->figures;
	/* A result is a raw value, and times are whole nanoseconds. */
	int digits = row->sort == ROW_OF_RESULT ? DIGITS_RAW : DIGITS_DERIVED;

	report_text(r, row->phase);
	report_digits(r, f[ROW_START], DIGITS_RAW);
	report_double(r, f[ROW_COUNT]);
	report_digits(r, f[ROW_DURATION], DIGITS_RAW);
	report_text(r, row->sort == ROW_OF_NOTHING ? NULL : row->stream);
	report_text(r, row->unit);
	for (int i = ROW_READINGS; i <= ROW_TOTAL; i++)
		report_digits(r, f[i],
			      i == ROW_TOTAL && row->has_exact_total ? DIGITS_RAW : digits);
	report_text(r, row->total_unit);
	report_text(r, row->note);
	for (int i = ROW_VISIT_MEAN; i <= ROW_VISIT_MAX; i++)
		report_double(r, f[i]);
}

static void start_printing(struct summarizer *s)
{
	if (s->opt->format == FORMAT_TABLE)
		out_text(s->out, s->has_printed ? "\n" : "");
	else if (!s->has_printed)
		report_begin(&s->report);
	s->has_printed = true;
}

/* run is 0 for an average. */
static void print_rows(struct summarizer *s, const struct rows *rows, const struct rows *kernels,
		       int run, const char *variant, const char *workload)
{
	if (s->opt->format == FORMAT_TABLE) {
		summary_print_table(s->out, rows, s->opt->streams.patterns.count);
		print_kernel_tables(s->out, kernels, !s->opt->kernels);
		return;
	}
	rows = s->opt->kernels ? kernels : rows;
	for (size_t i = 0; i < rows->count; i++) {
		if (run)
			report_int(&s->report, run);
		else
			report_numeral(&s->report, NULL);
		report_text(&s->report, variant);
		report_text(&s->report, workload);
		(s->opt->kernels ? report_kernel_row : report_row)(&s->report, &rows->items[i]);
	}
}

static bool is_worth_printing(const struct summarizer *s, const struct log_run *run,
			      const struct rows *rows)
{
	if (s->opt->kernels)
		return run->launch_devices.count;
	return rows->count &&
	       (rows->items[0].sort != ROW_OF_NOTHING || !s->opt->streams.patterns.count);
}

static void end_run(struct summarizer *s, const struct log_run *run, int64_t duration_ns)
{
	struct rows rows = { 0 }, kernels = { 0 };

	s->runs++;
	s->has_launches |= run->launch_devices.count > 0;
	if (!s->opt->kernels)
		rows_from_figures(&rows, &s->figures, &s->opt->phases);
	if (s->wants_kernels)
		kernel_figures_rows(&s->kernels, &kernels);
	if (s->opt->average) {
		run_groups_add(&s->groups, run, &rows);
		run_groups_add(&s->kernel_groups, run, &kernels);
	} else if (is_worth_printing(s, run, &rows)) {
		start_printing(s);
		if (s->opt->format == FORMAT_TABLE)
			heading_of_run(s->out, run, duration_ns, &s->run_notes);
		print_rows(s, &rows, &kernels, run->number, run_tag(run, TAG_VARIANT),
			   run_tag(run, TAG_WORKLOAD));
	}
	rows_clear(&rows);
	rows_clear(&kernels);
	notes_clear(&s->run_notes);
}

static void print_averages(struct summarizer *s)
{
	run_groups_sort(&s->groups);
	run_groups_sort(&s->kernel_groups);
	for (size_t i = 0; i < s->groups.count; i++) {
		const struct run_group *group = &s->groups.items[i];
		struct rows means = { 0 }, kernels = { 0 };

		run_group_means(group, &means);
		run_group_means(&s->kernel_groups.items[i], &kernels);
		sort_kernel_rows(&kernels);
		start_printing(s);
		if (s->opt->format == FORMAT_TABLE)
			heading_of_group(s->out, group);
		print_rows(s, &means, &kernels, 0, group->first.variant_tag, group->workload);
		rows_clear(&means);
		rows_clear(&kernels);
	}
}

static int check_names(const struct summarizer *s, struct error *err)
{
	const struct selection *phases = &s->opt->phases;

	for (size_t i = 0; i < phases->patterns.count; i++)
		if (!phases->patterns.items[i].matched)
			return error_no_match(err, "phase", phases->patterns.items[i].text,
					      &phases->offered);
	return figures_check_names(&s->figures, err);
}

static int summarize_all(struct summarizer *s, struct input *input, struct error *err)
{
	bool heads_runs = s->opt->format == FORMAT_TABLE && !s->opt->average;
	struct log_event event;
	int got;

	input_read_in_bulk(input);
	if (!s->opt->kernels)
		input_add_launch_streams(input, false);
	while ((got = input_next(input, &event, err)) > 0) {
		if (!s->opt->kernels && figures_take(&s->figures, &event, err) < 0)
			return -1;
		if (s->opt->kernels && event.type == LOG_STREAM)
			log_event_skip_stream(&event);
		if (s->wants_kernels)
			kernel_figures_take(&s->kernels, &event);
		if (event.type == LOG_NOTE && !input_has_warned_of_notes(input, event.run))
			notes_add(heads_runs ? &s->run_notes : &s->all_notes, &event.note);
		else if (event.type == LOG_RUN_END)
			end_run(s, event.run, event.time_ns);
	}
	if (!got && s->runs && s->opt->kernels && !s->has_launches)
		return error_set(err, STATUS_FAILED, "%s holds no launches; record them with -K",
				 input_name(input));
	if (got < 0 || (s->runs && check_names(s, err) < 0))
		return -1;
	print_averages(s);
	warn_of_notes(&s->all_notes);
	return 0;
}

int summarize(struct summary_options *options, struct input *input, struct out *out,
	      struct error *err)
{
	struct summarizer s = {
		.opt = options,
		.out = out,
		.report = { .out = out,
			    .format = options->format,
			    .columns = columns,
			    .column_count = COUNT_OF(columns) },
		.figures.options = { .max_gap_ns = options->max_gap_ns,
				     .wants_detail = true,
				     .fold_numbers = options->fold_numbers,
				     .phases = &options->phases,
				     .streams = &options->streams,
				     .derivations = &options->derivations },
		/* A table ends with the top kernels. */
		.wants_kernels = options->kernels || (options->format == FORMAT_TABLE &&
						      !options->streams.patterns.count),
		.kernels = { .phases = &options->phases,
			     .fold_numbers = options->fold_numbers,
			     .joins_devices = !options->kernels },
	};

	if (options->kernels)
		s.report = kernel_report(out, options->format);

	int rc = summarize_all(&s, input, err);
	if (s.has_printed)
		report_end(&s.report);
	figures_free(&s.figures);
	notes_clear(&s.run_notes);
	notes_clear(&s.all_notes);
	run_groups_free(&s.groups);
	kernel_figures_free(&s.kernels);
	run_groups_free(&s.kernel_groups);
	return rc;
}
