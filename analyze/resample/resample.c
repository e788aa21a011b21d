#include "analyze/resample/resample.h"

#include <inttypes.h>
#include <math.h>

#include "analyze/resample/average.h"
#include "analyze/resample/grid.h"
#include "common/base/duration.h"
#include "common/cli/cli.h"
#include "common/run/replicates.h"

#define STEP_WITHOUT_PERIOD_NS (100 * NS_PER_MS)
#define MAX_NAMES_TOLD 200

struct surveyed_run {
	bool has_phases;
	size_t launch_streams;
};

struct resampler {
	struct resample_options *opt;
	struct input *input;
	struct out *out;
	struct grid_columns columns;
	struct grid_printer printer;
	struct grid_average average;
	bool surveyed, waits_for_results, header_out;
	int64_t step_ns, shortest_period_ns;
	ARRAY(struct surveyed_run) surveyed_runs; /* by number */

	struct grid grid;
	size_t launch_streams; /* so far */
	int64_t zero_ns;       /* -1 until the phase to align on has started */

	/* For the warnings at the end. */
	struct names left_out, multiplexed, phases;
	struct run_set averaged;
	int runs, runs_unaligned;
	int64_t most_gap_ns, rows_left_out;
	char *gappiest;
};

static int give_row(void *resampler, const struct grid_row *row, struct error *err)
{
	struct resampler *r = resampler;

	if (r->opt->average)
		return grid_average_add(&r->average, row, r->columns.count, err);
	grid_printer_print(&r->printer, row);
	return r->out->failure ? out_flush(r->out, err) : 0;
}

static bool wants_totals(const struct resample_options *opt)
{
	for (size_t i = 0; i < opt->derivations.count; i++) {
		const struct expression *e = &opt->derivations.items[i].expression;

		for (size_t k = 0; k < e->terms.count; k++)
			if (e->terms.items[k].figure == FIGURE_TOTAL)
				return true;
	}
	return opt->figure == FIGURE_TOTAL;
}

static int begin_run(struct resampler *r, const struct log_run *run, struct error *err)
{
	ARRAY_RESERVE(r->surveyed_runs, (size_t)run->number + 1);
	r->launch_streams = 0;
	grid_clear(&r->grid);
	r->grid = (struct grid){
		.run = run,
		.timeline = timeline_new(
			&(struct meter_rules){ r->opt->max_gap_ns, wants_totals(r->opt) }),
		.columns = &r->columns,
		.figure = r->opt->figure,
		.derives = r->opt->derivations.count,
		.expects_phases = r->surveyed_runs.items[run->number].has_phases,
		.axis = r->opt->axis,
		.give_row = give_row,
		.context = r,
	};
	r->zero_ns = r->opt->align ? -1 : 0;
	columns_detach_all(&r->columns);
	return time_axis_begin(&r->grid.axis, run, input_name(r->input), err);
}

static void add_stream(struct resampler *r, const struct log_event *event, bool is_needed)
{
	const struct stream *s = event->stream.definition;
	int rank = selection_offer(&r->opt->streams, s->name, s->alias);

	r->launch_streams += s->is_of_launches;
	if (rank >= 0 && !columns_attach(&r->columns, s, event->stream.id, r->opt->figure, rank)) {
		names_add(&r->left_out, s->name);
		rank = -1;
	}
	if (rank < 0 && !is_needed) {
		log_event_skip_stream(event);
		return;
	}
	grid_watch(&r->grid, event->stream.id, s);
	if (s->period_ns && (!r->shortest_period_ns || s->period_ns < r->shortest_period_ns))
		r->shortest_period_ns = s->period_ns;
}

static int64_t step_so_far(const struct resampler *r)
{
	return r->step_ns	       ? r->step_ns
	       : r->shortest_period_ns ? r->shortest_period_ns
				       : STEP_WITHOUT_PERIOD_NS;
}

/* On a pipe, names in -e and --derive keep a column for a stream that has yet to appear. */
static void reserve_columns(struct resampler *r)
{
	const struct selection *streams = &r->opt->streams;
	const struct derivations *derivations = &r->opt->derivations;

	for (size_t i = 0; i < streams->patterns.count; i++)
		if (!streams->patterns.items[i].matched &&
		    !pattern_is_glob(streams->patterns.items[i].text))
			columns_reserve(&r->columns, streams->patterns.items[i].text, (int)i);
	for (size_t i = 0; i < derivations->count && !streams->patterns.count; i++) {
		const struct derived *d = &derivations->items[i];

		for (size_t k = 0; k < d->expression.terms.count; k++)
			if (!d->bindings[k].was_stream && !d->bindings[k].was_result)
				columns_reserve(&r->columns, d->expression.terms.items[k].name, 0);
	}
}

/* An average, or a long table, can take new columns at any time. */
static void settle_columns(struct resampler *r)
{
	if (r->header_out)
		return;
	r->header_out = true;
	r->step_ns = step_so_far(r);
	r->columns.fixed = !r->opt->average && !r->opt->is_long;
	if (r->columns.fixed && !r->surveyed)
		reserve_columns(r);
	for (size_t i = 0; i < r->opt->derivations.count; i++)
		columns_add_derived(&r->columns, &r->opt->derivations.items[i]);
	columns_sort(&r->columns);
	if (!r->opt->average)
		grid_printer_begin(&r->printer);
}

static int start_grid(struct resampler *r, struct error *err)
{
	if (r->grid.step_ns)
		return 0;
	if (derive_check_run(&r->opt->derivations, err) < 0)
		return -1;
	settle_columns(r);
	grid_start(&r->grid, r->step_ns, r->zero_ns);
	return 0;
}

static int catch_up(struct resampler *r, int64_t now_ns, struct error *err)
{
	if (r->zero_ns < 0 || r->waits_for_results || !r->grid.watched.count)
		return 0;
	/* A device's streams reach back to the start, though the log may name it much later. */
	if (r->launch_streams < r->surveyed_runs.items[r->grid.run->number].launch_streams)
		return 0;

	int64_t settled_ns = timeline_settle(r->grid.timeline, now_ns, err);
	if (settled_ns < step_so_far(r))
		return settled_ns < 0 ? -1 : 0;
	return start_grid(r, err) < 0 ? -1 : grid_advance(&r->grid, settled_ns, err);
}

static void note_doubts(struct resampler *r)
{
	const struct grid *g = &r->grid;

	int64_t most_ns = 0;

	if (r->opt->average)
		run_set_add(&r->averaged, g->run, 0);
	r->rows_left_out += g->rows_left_out;
	for (size_t i = 0; i < g->watched.count; i++) {
		uint32_t id = g->watched.items[i];
		const char *name = g->run->streams.items[id]->name;
		int64_t gap_ns = timeline_gap_ns(g->timeline, id);

		if (timeline_was_estimated(g->timeline, id))
			names_add(&r->multiplexed, name);
		if (gap_ns <= most_ns)
			continue;
		most_ns = gap_ns;
		free(r->gappiest);
		r->gappiest = xstrdup(name);
	}
	r->most_gap_ns += min_ns(most_ns, DURATION_MAX_NS - r->most_gap_ns);
}

/* On a pipe, rows do not wait to see whether a name will turn out to be a result. */
static void warn_of_late_results(const struct resampler *r)
{
	for (size_t i = 0; i < r->opt->derivations.count; i++) {
		const struct derived *d = &r->opt->derivations.items[i];

		for (size_t k = 0; k < d->expression.terms.count; k++)
			if (!d->bindings[k].stream && !isnan(d->bindings[k].result))
				cli_warn_partial(
					"--derive %s: the result %s is final only at the run's end, "
					"after rows had gone out; read the log from a file",
					d->expression.name, d->expression.terms.items[k].name);
	}
}

static bool uses_results(const struct derivations *derivations)
{
	for (size_t i = 0; i < derivations->count; i++)
		for (size_t k = 0; k < derivations->items[i].expression.terms.count; k++)
			if (derivations->items[i].bindings[k].was_result)
				return true;
	return false;
}

static int end_run(struct resampler *r, int64_t end_ns, struct error *err)
{
	r->runs++;
	r->runs_unaligned += r->zero_ns < 0;
	if (r->zero_ns < 0 || !r->grid.watched.count)
		return 0;
	if (r->grid.step_ns && !r->surveyed)
		warn_of_late_results(r);
	r->waits_for_results = uses_results(&r->opt->derivations);
	if (derive_check_run(&r->opt->derivations, err) < 0 ||
	    timeline_end(r->grid.timeline, end_ns, err) < 0 || start_grid(r, err) < 0 ||
	    grid_finish(&r->grid, end_ns, err) < 0)
		return -1;
	note_doubts(r);
	return 0;
}

static void look_for_alignment(struct resampler *r, const struct label *label)
{
	if (r->zero_ns >= 0 || (label->kind != LABEL_PHASE && label->kind != LABEL_BEGIN))
		return;
	if (!strcmp(label->name, r->opt->align))
		r->zero_ns = label->time_ns;
	else if (r->phases.count < MAX_NAMES_TOLD)
		names_add(&r->phases, label->name);
}

static int take_event(struct resampler *r, const struct log_event *event, struct error *err)
{

	bool is_needed = event->type != LOG_READING && derive_follow(&r->opt->derivations, event);
	switch (event->type) {
	case LOG_RUN_BEGIN:
		return begin_run(r, event->run, err);
	case LOG_STREAM:
		add_stream(r, event, is_needed);
		return 0;
	case LOG_LABEL:
		look_for_alignment(r, &event->label);
		return grid_take(&r->grid, event, err);
	case LOG_READING:
	case LOG_CLOCKS:
		return grid_take(&r->grid, event, err);
	case LOG_PROGRESS:
		return catch_up(r, event->time_ns, err);
	case LOG_RUN_END:
		return end_run(r, event->time_ns, err);
	case LOG_ATTRIBUTE:
	case LOG_MAPPING:
	case LOG_NOTE:
	case LOG_SAMPLE:
	case LOG_LAUNCH_DEVICE:
	case LOG_LAUNCH:
	case LOG_DAMAGE:
		break;
	}
	return 0;
}

static int check_names(const struct resampler *r, struct error *err)
{
	if (selection_check(&r->opt->streams, err) < 0 ||
	    derive_check_names(&r->opt->derivations, err) < 0)
		return -1;
	if (r->opt->streams.offered.count)
		return 0;
	return error_set(err, STATUS_FAILED,
			 "%s has no streams to put on a grid; gpudump --info shows what it holds",
			 input_name(r->input));
}

static int survey_run(struct resampler *r, const struct log_run *run, struct error *err)
{
	ARRAY_RESERVE(r->surveyed_runs, (size_t)run->number + 1);
	r->surveyed_runs.items[run->number] =
		(struct surveyed_run){ run->has_phases, r->launch_streams };
	if (r->grid.watched.count)
		r->step_ns = step_so_far(r);
	return derive_check_run(&r->opt->derivations, err);
}

/* A first pass over files finds every column, and every mistake in a name, before any row. */
static int survey(struct resampler *r, struct error *err)
{
	struct log_event event;
	bool damaged = false;
	int got;

	input_rewind(r->input, PASS_DEFINITIONS);
	while ((got = input_next(r->input, &event, err)) > 0) {
		damaged |= event.type == LOG_DAMAGE;
		got = event.type == LOG_RUN_END ? survey_run(r, event.run, err)
						: take_event(r, &event, err);
		if (got < 0)
			return -1;
	}
	if (got < 0 || (!damaged && check_names(r, err) < 0))
		return -1;
	r->surveyed = true;
	r->waits_for_results = uses_results(&r->opt->derivations);
	input_rewind(r->input, PASS_LAST);
	return 0;
}

static void warn_of_names(void (*warn)(const char *, ...) PRINTF_LIKE(1), const struct names *names,
			  const char *what)
{
	if (names->count == 1)
		warn("%s: %s", names->items[0].text, what);
	else if (names->count)
		warn("%s and %zu more: %s", names->items[0].text, names->count - 1, what);
}

static void warn_of_doubts(const struct resampler *r)
{
	char time[NUMBER_TEXT_SIZE];

	warn_of_names(
		cli_warn_partial, &r->left_out,
		"left out, having appeared after the header had gone out; name such streams in -e, or use --long");
	warn_of_names(cli_warn, &r->multiplexed, "multiplexed, so the counts are scaled estimates");
	if (r->most_gap_ns)
		cli_warn(
			"%s lay in gaps between readings (as of %s); --max-gap sets how long a gap may be bridged",
			duration_format(time, r->most_gap_ns), r->gappiest);
	if (r->rows_left_out)
		cli_warn("%" PRId64 " empty rows were left out", r->rows_left_out);
	if (r->runs_unaligned)
		cli_warn_partial("%d of %d runs have no phase '%s' and were left out",
				 r->runs_unaligned, r->runs, r->opt->align);
	if (r->averaged.conditions.count > 1)
		cli_warn("the average mixes %s; gpureplay --where picks one",
			 r->averaged.ranks.count > 1 ? "the ranks of a job"
						     : "variants or workloads");
}

static int resample_all(struct resampler *r, struct error *err)
{
	struct log_event event;
	int got;

	input_read_in_bulk(r->input);
	input_add_launch_streams(r->input, true);
	if (input_can_rewind(r->input) && survey(r, err) < 0)
		return -1;
	while ((got = input_next(r->input, &event, err)) > 0)
		if (take_event(r, &event, err) < 0)
			return -1;
	/* If there was no run at all, the warnings about damage have explained that already. */
	if (got < 0 || !r->runs)
		return got;
	if (r->runs_unaligned == r->runs)
		return error_no_match(err, "phase", r->opt->align, &r->phases);
	if (check_names(r, err) < 0)
		return -1;
	if (r->opt->average) {
		grid_printer_begin(&r->printer);
		grid_average_print(&r->average, &r->printer);
	}
	warn_of_doubts(r);
	return 0;
}

int resample(struct resample_options *options, struct input *input, struct out *out,
	     struct error *err)
{
	struct resampler r = {
		.opt = options, .input = input, .out = out, .step_ns = options->step_ns
	};

	r.printer = (struct grid_printer){ .columns = &r.columns,
					   .is_long = options->is_long,
					   .report = { .out = out, .format = options->format } };

	int rc = resample_all(&r, err);
	grid_printer_end(&r.printer);
	grid_clear(&r.grid);
	grid_average_free(&r.average);
	columns_free(&r.columns);
	names_clear(&r.left_out);
	names_clear(&r.multiplexed);
	names_clear(&r.phases);
	run_set_free(&r.averaged);
	free(r.gappiest);
	free(r.surveyed_runs.items);
	return rc;
}
