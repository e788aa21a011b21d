/* gpureplay: logs to a log, paced, sliced, merged, repacked or repaired. */
#include "common/cli/interrupt.h"
#include "common/cli/report_options.h"
#include "replay/rewrite/damage_report.h"
#include "replay/rewrite/follow.h"
#include "replay/rewrite/merge.h"
#include "replay/rewrite/paced_writer.h"
#include "replay/rewrite/slice.h"
#include "replay/rewrite/stream_filter.h"

enum {
	KEY_SPEED = REPORT_FIRST_FREE_KEY,
	KEY_START,
	KEY_END,
	KEY_PHASE,
	KEY_RUN,
	KEY_WHERE,
	KEY_MERGE,
	KEY_SYNC
};

struct options {
	struct report_options report;
	double speed;
	struct slice_options slice;
	struct slice_times times;
	struct block_fences fences;
	struct run_filter choice;
	struct selection streams;
	const char *sync;
	bool follow, merge;
};

static int take_phase(struct options *opt, const char *name, struct error *err)
{
	if (opt->slice.phase)
		return error_set(err, STATUS_USAGE,
				 "--phase is given twice; a glob such as 'epoch*' takes several");
	opt->slice.phase = strcmp(name, PHASE_ALL) ? name : NULL;
	return 0;
}

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	struct options *opt = options;

	switch (key) {
	case KEY_SPEED:
		return cli_parse_double("--speed", argument, 1e-6, 1e9, &opt->speed, err);
	case KEY_START:
		return time_option_parse(&opt->times.start, "--start", argument, err);
	case KEY_END:
		return time_option_parse(&opt->times.end, "--end", argument, err);
	case KEY_PHASE:
		return take_phase(opt, argument, err);
	case KEY_RUN:
		return run_filter_add_runs(&opt->choice, argument, err);
	case KEY_WHERE:
		return tag_tests_add(&opt->choice.tests, "--where", argument, err);
	case 'e':
		return selection_add(&opt->streams, argument, err);
	case 'f':
		opt->follow = true;
		return 0;
	case KEY_MERGE:
		opt->merge = true;
		return 0;
	case KEY_SYNC:
		opt->sync = argument;
		return 0;
	default:
		return report_options_take(&opt->report, key, argument, err);
	}
}

static const struct cli_option option_table[] = {
	{ KEY_SPEED, "speed", "X", "play at X times the recorded pace (default: no waiting)" },
	{ KEY_START, "start", "TIME", "from this time: 90s, -10min, 01:02, 2026-12-24T01:02" },
	{ KEY_END, "end", "TIME", "until this time" },
	{ KEY_PHASE, "phase", "NAME", "only this phase or range; each visit becomes a run" },
	{ KEY_RUN, "run", "N", "only these runs, as in 3 or 1,4-6" },
	{ KEY_WHERE, "where", "TEST", "only runs whose tag passes: a=b, a!=b, 'rank<=1'" },
	{ 'e', "streams", "GLOB,...", "only these streams" },
	OPTION_MAX_GAP,
	{ 'f', "follow", NULL, "keep reading a log while it is being recorded" },
	{ KEY_MERGE, "merge", NULL, "make one run of all, on the wall clock" },
	{ KEY_SYNC, "sync", "PHASE", "with --merge: line up this label instead" },
	OPTION_OUTPUT,
	{ 0 },
};

static const struct cli cli = {
	.name = "gpureplay",
	.usage = "[OPTION]... [LOG]...",
	.about = "Pace, slice or merge logs. With no option, repack them and repair any damage.",
	.options = option_table,
	.examples = "  gpureplay --speed 10 train.gpr | gpuresample -s 1s\n"
		    "  gpureplay --phase train -e 'gpu*' -o part.gpr train.gpr\n"
		    "  gpureplay --start 01:02 --end 01:12 night.gpr | gpusummary\n"
		    "  gpureplay --merge job.*.gpr | gpusummary\n",
	.take = take_option,
};

static int check_usage(const struct options *opt, char **paths, size_t count, struct error *err)
{
	if (opt->sync && !opt->merge)
		return error_set(err, STATUS_USAGE, "--sync needs --merge");
	if (slice_times_check_usage(&opt->times, err) < 0)
		return -1;
	if (opt->follow && opt->merge)
		return error_set(err, STATUS_USAGE,
				 "--merge needs finished logs, so it does not go with --follow");
	if (opt->follow && (count != 1 || !strcmp(paths[0], "-")))
		return error_set(err, STATUS_USAGE,
				 "--follow takes one file; a pipe is followed without it");
	return 0;
}

/* `choice` is what is left to choose among the runs that reach the chain. */
static struct sink *make_chain(struct options *opt, struct run_filter *choice, struct out *out)
{
	struct sink *chain = paced_writer_new(out, opt->speed);

	opt->slice.choice = choice;
	if (slice_cuts_time(&opt->slice) || choice->tests.count)
		chain = slice_new(&opt->slice, chain);
	return damage_report_new(filter_new(choice, &opt->streams, chain));
}

/* In files, a mistyped stream or run is found before anything is written. */
static int check_names(struct options *opt, struct input *input, struct error *err)
{
	struct log_event event;
	bool is_wanted = false;
	int rc;

	input_rewind(input, PASS_DEFINITIONS);
	while ((rc = input_next(input, &event, err)) > 0) {
		if (event.type == LOG_RUN_BEGIN)
			is_wanted = run_filter_takes_number(&opt->choice, event.run->number);
		else if (event.type == LOG_STREAM && is_wanted)
			selection_offer(&opt->streams, event.stream.definition->name,
					event.stream.definition->alias);
		else if (event.type == LOG_RUN_END && is_wanted)
			run_filter_takes_tags(&opt->choice, event.run);
	}
	input_rewind(input, PASS_LAST);
	return rc < 0 || run_filter_check(&opt->choice, err) < 0
		       ? -1
		       : selection_check(&opt->streams, err);
}

/* Finds where each run ends, and where its wall clock was set, without decoding its readings. */
static int place_times(struct options *opt, struct input *input, struct error *err)
{
	struct log_event event;
	bool is_wanted = false;
	int rc;

	input_rewind(input, PASS_PREVIEW);
	while ((rc = input_next(input, &event, err)) > 0) {
		if (event.type == LOG_RUN_BEGIN)
			is_wanted = run_filter_takes_number(&opt->choice, event.run->number);
		else if (event.type == LOG_STREAM)
			log_event_skip_stream(&event);
		if (is_wanted && slice_times_follow(&opt->times, &event, err) < 0)
			return -1;
	}
	input_rewind(input, PASS_LAST);
	opt->times.is_previewed = true;
	return rc;
}

/* Reads ahead where the input allows it, and chooses how it is to be read. */
static int prepare(struct options *opt, struct input *input, struct error *err)
{
	const struct time_option *from_end =
		opt->times.start.kind == TIME_BEFORE_END ? &opt->times.start : &opt->times.end;
	bool is_plain = input && !opt->merge;

	if (is_plain && input_can_rewind(input)) {
		opt->slice.waits_for_run_end = true;
		if ((opt->streams.patterns.count || opt->choice.runs.count) &&
		    check_names(opt, input, err) < 0)
			return -1;
		if (!slice_times_are_known(&opt->times) && place_times(opt, input, err) < 0)
			return -1;
	} else if (from_end->kind == TIME_BEFORE_END) {
		return error_set(
			err, STATUS_USAGE,
			"%s %s counts from a run's end, so it needs a finished file; write "
			"the %s to one first",
			from_end->name, from_end->text, opt->merge ? "merged log" : "log");
	}
	if (is_plain && !opt->speed && slice_times_are_known(&opt->times)) {
		opt->fences.at_labels = true;
		opt->slice.fences = &opt->fences;
		input_read_in_bulk(input);
		input_set_fences(input, &opt->fences);
	}
	return 0;
}

static int play(struct options *opt, struct input *input, struct sink *chain, struct error *err)
{
	struct log_event event;
	int rc;

	input_warn_of_unknown(input);
	if (opt->merge)
		return merge_input(
			input,
			&(struct merge_options){ opt->sync, opt->slice.max_gap_ns, &opt->choice },
			chain, err);
	input_before_wait(input, sink_flush, chain);
	while ((rc = input_next(input, &event, err)) > 0)
		if (sink_put(chain, &event, err) < 0)
			return -1;
	return rc;
}

static int replay(struct options *opt, char **paths, size_t count, struct out *out,
		  struct error *err)
{
	struct run_filter every_run = { 0 };
	struct input *input = NULL;

	if (opt->follow || opt->speed > 0)
		interrupt_catch();
	if (!opt->follow &&
	    !(input = input_open(&(struct input_options){ paths, count, NULL, NULL }, err)))
		return -1;
	if (prepare(opt, input, err) < 0) {
		input_close(input);
		return -1;
	}

	struct sink *chain = make_chain(opt, opt->merge ? &every_run : &opt->choice, out);
	int rc = input ? play(opt, input, chain, err) : follow_log(paths[0], chain, err);
	for (struct sink *next; chain; chain = next) {
		if (!rc && chain->check)
			rc = chain->check(chain, err);
		next = chain->next;
		chain->free(chain);
	}
	input_close(input);
	return rc;
}

static int run(struct options *opt, char **paths, size_t count, struct error *err)
{
	opt->slice.max_gap_ns = opt->report.max_gap_ns;
	if (check_usage(opt, paths, count, err) < 0)
		return -1;

	struct out *out = out_open_log(opt->report.output, paths, count, err);
	return out ? out_close(out, replay(opt, paths, count, out, err), err) : -1;
}

int main(int argc, char **argv)
{
	struct options opt = { .slice.times = &opt.times };
	struct error err = { 0 };
	int first = cli_parse(&cli, &opt, argc, argv, &err);

	if (first >= 0)
		run(&opt, argv + first, (size_t)(argc - first), &err);
	selection_free(&opt.streams);
	run_filter_free(&opt.choice);
	slice_times_free(&opt.times);
	return cli_finish(&err);
}
