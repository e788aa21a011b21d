#include "replay/rewrite/slice.h"

#include "common/base/clock.h"
#include "common/cli/selection.h"
#include "common/log/copy.h"
#include "common/run/visits.h"
#include "replay/rewrite/reorder_buffer.h"
#include "replay/rewrite/slice_launches.h"
#include "replay/rewrite/slice_split.h"

#define MAX_NAMES_LISTED 200
#define RANGE_SUFFIX " (range)" /* as gpusummary tells a range from a phase of its name */

struct cut_stream {
	struct cutter cutter;
	int64_t *wanted_from_ns; /* the reader's; may be NULL */
};

/* A slice's end needs the readings that follow it, and by then later slices may be under way. So
 * all go through a buffer, which keeps them in order until their edges are known. */
struct slicer {
	struct sink sink;
	struct slice_options options;
	struct reorder_buffer buffer;
	struct split split;
	struct cut_plan plan;
	struct names names_seen;
	bool names_ranges, name_matched;

	struct {
		ARRAY(struct cut_stream *) streams; /* none unless time is cut */
		bool started, ended;		    /* --start and --end have passed */
		bool is_open;			    /* the plan's last window */
		bool tags_changed, tags_match;
		int64_t shift_ns; /* of the open window */
		int64_t free_ns;  /* where the next window goes in the buffer */
		bool phase_matches;
		struct visits visits; /* a range that matches has non-NULL data */
		size_t ranges_matching;
		struct slice_launches launches;
	} run;
};

static void put_cut_reading(void *writer, const struct reading *r)
{
	log_put_reading(writer, r);
}

static void put_cut_block(void *writer, const struct readings *b)
{
	log_put_readings(writer, b);
}

/* `suffix` is what the pattern must end in for the name to count. */
static bool name_matches(struct slicer *s, const char *name, const char *suffix)
{
	if (!s->options.phase)
		return false;

	AUTO_FREE char *full = xasprintf("%s%s", name, suffix);
	bool matches = pattern_matches(s->options.phase, full) && (!*suffix || s->names_ranges);
	if (s->names_seen.count < MAX_NAMES_LISTED)
		names_add(&s->names_seen, full);
	s->name_matched |= matches;
	return matches;
}

static void put_label(struct slicer *s, int64_t time_ns, struct label label)
{
	if (!s->run.is_open)
		return;
	if (label.kind == LABEL_BEGIN) {
		const char *main_track =
			visits_main_track(&s->run.visits, label.process, label.track);

		label.is_off_main |= main_track && strcmp(main_track, label.track) != 0;
	}
	label.time_ns = time_ns + s->run.shift_ns;
	log_put_label(s->buffer.writer, &label);
}

static void open_window(struct slicer *s, int64_t time_ns)
{
	s->run.is_open = true;
	s->run.shift_ns = s->run.free_ns - time_ns;
	*ARRAY_ADD(s->plan.windows) = (struct cut_window){ time_ns, CUT_OPEN, s->run.shift_ns };
	slice_launches_open(&s->run.launches, &s->plan.windows.items[s->plan.windows.count - 1]);
	if (s->run.visits.phase) {
		struct label phase = s->run.visits.phase->label;

		phase.kind = LABEL_PHASE;
		put_label(s, time_ns, phase);
	}
	for (struct visit *range = s->run.visits.oldest; range; range = range->in[VISITS_ALL].newer)
		put_label(s, time_ns, range->label);
}

static void close_window(struct slicer *s, int64_t time_ns)
{
	if (!s->run.is_open)
		return;
	s->run.is_open = false;
	slice_launches_close(&s->run.launches);
	s->plan.windows.items[s->plan.windows.count - 1].until_ns = time_ns;
	s->run.free_ns = time_ns + s->run.shift_ns + 1;
}

static void update_window(struct slicer *s, int64_t time_ns)
{
	if (!s->run.started || s->run.ended ||
	    (s->options.phase && !s->run.phase_matches && !s->run.ranges_matching))
		close_window(s, time_ns);
	else if (!s->run.is_open)
		open_window(s, time_ns);
}

/* If a label falls exactly at --start, the slice starts after it, so that the phase which it ends
 * gets no slice. */
static void pass_time(struct slicer *s, int64_t time_ns, bool starts_here)
{
	struct run_bounds bounds = s->options.times->bounds;

	if (!s->run.started && bounds.start_ns < min_ns(time_ns + starts_here, bounds.end_ns)) {
		s->run.started = true;
		update_window(s, bounds.start_ns);
	}
	if (!s->run.ended && bounds.end_ns <= time_ns) {
		s->run.ended = true;
		update_window(s, bounds.end_ns);
	}
}

static void pass_time_of_launch(void *slicer, int64_t time_ns)
{
	pass_time(slicer, time_ns, true);
}

static void visit_began(void *slicer, struct visit *visit)
{
	struct slicer *s = slicer;
	const struct label *label = &visit->label;

	if (label_starts_phase(label)) {
		/* Each visit is a slice, even one that follows another directly. */
		if (s->options.phase && !s->run.ranges_matching)
			close_window(s, label->time_ns);
		s->run.phase_matches = name_matches(s, label->name, "");
		return;
	}
	/* In a merged run, a phase's name means the phase, and not the other logs' copies of it. */
	if (name_matches(s, label->name,
			 s->names_ranges || label->is_member_phase ? RANGE_SUFFIX : "")) {
		visit->data = s;
		s->run.ranges_matching++;
	}
}

static void visit_ended(void *slicer, struct visit *visit, int64_t end_ns, bool is_cut)
{
	(void)end_ns, (void)is_cut;
	((struct slicer *)slicer)->run.ranges_matching -= visit->data != NULL;
}

static int take_label(struct slicer *s, const struct label *label, struct error *err)
{
	if (!slice_cuts_time(&s->options))
		pass_time(s, label->time_ns, true);
	else if (visits_take(&s->run.visits, label, err) < 0)
		return -1;
	put_label(s, label->time_ns, *label);
	update_window(s, label->time_ns);
	return 0;
}

/* Where a time of the run lies in the buffer, or else where the next slice does. */
static int64_t buffer_time(const struct slicer *s, int64_t time_ns)
{
	const struct cut_window *windows = s->plan.windows.items;
	size_t i = s->split.finished;

	while (i < s->plan.windows.count && windows[i].until_ns < time_ns)
		i++;
	return i == s->plan.windows.count
		       ? s->run.free_ns
		       : max_ns(time_ns, windows[i].from_ns) + windows[i].shift_ns;
}

static void take_progress(struct slicer *s, const struct log_event *event)
{
	int64_t settled_ns = min_ns(event->time_ns, slice_launches_settled_ns(&s->run.launches));

	if (s->options.waits_for_run_end)
		return;
	if (s->run.tags_changed)
		s->run.tags_match = run_filter_takes_tags(s->options.choice, event->run);
	s->run.tags_changed = false;
	if (!s->run.tags_match)
		return;
	for (size_t i = 0; i < s->run.streams.count; i++)
		settled_ns = min_ns(settled_ns, cutter_settle(&s->run.streams.items[i]->cutter,
							      event->time_ns));
	s->plan.floor_ns = max_ns(s->plan.floor_ns, settled_ns);

	/* A slice with launches cannot end until all the run's losses are known. */
	int64_t until_ns = s->plan.floor_ns;
	if (event->run->launch_devices.count && s->split.finished < s->plan.windows.count)
		until_ns = min_ns(until_ns, s->plan.windows.items[s->split.finished].until_ns);
	log_set_watermark(s->buffer.writer, buffer_time(s, until_ns));
}

static void forget_run(struct slicer *s)
{
	for (size_t i = 0; i < s->run.streams.count; i++) {
		cutter_free(&s->run.streams.items[i]->cutter);
		free(s->run.streams.items[i]);
	}
	free(s->run.streams.items);
	visits_clear(&s->run.visits);
	slice_launches_free(&s->run.launches);
	memset(&s->run, 0, sizeof(s->run));
}

static void begin_run(struct slicer *s)
{
	forget_run(s);
	s->run.visits = (struct visits){ visit_began, visit_ended, s, .max_open = VISITS_MAX_OPEN };
	s->run.launches =
		(struct slice_launches){ s->buffer.writer, pass_time_of_launch, .context = s };
	s->plan.retired = 0;
	s->plan.floor_ns = 0;
	/*
	 * Start at 1 ns, since the reader gives entries stamped 0 without waiting for a watermark.
	 */
	s->run.free_ns = 1;
	s->run.tags_changed = true;
	s->run.phase_matches = s->options.phase && !strcmp(s->options.phase, PHASE_START);
	s->name_matched |= s->run.phase_matches;
	if (s->options.fences) {
		struct run_bounds bounds = s->options.times->bounds;

		*s->options.fences =
			(struct block_fences){ true, { bounds.start_ns, bounds.end_ns } };
	}
}

static int end_run(struct slicer *s, const struct log_event *event, struct error *err)
{
	run_filter_takes_tags(s->options.choice, event->run);
	for (size_t i = 0; i < s->run.streams.count; i++)
		cutter_end(&s->run.streams.items[i]->cutter, event->time_ns);
	return log_end_run(s->buffer.writer,
			   s->run.is_open ? event->time_ns + s->run.shift_ns : s->run.free_ns, err);
}

static void add_stream(struct slicer *s, const struct log_event *event)
{
	struct cut_stream *c = xcalloc(1, sizeof(*c));
	struct run_bounds bounds = s->options.times->bounds;

	cutter_init(&c->cutter, &s->plan, event->stream.definition, s->options.max_gap_ns);
	c->wanted_from_ns = event->stream.wanted_from_ns;
	*ARRAY_ADD(s->run.streams) = c;

	int64_t memory_ns = meter_memory_ns(&c->cutter.meter);
	if (bounds.end_ns <= bounds.start_ns && slice_times_are_known(s->options.times))
		log_event_skip_stream(event);
	else if (c->wanted_from_ns && memory_ns >= 0 && slice_times_are_known(s->options.times))
		*c->wanted_from_ns = bounds.start_ns - memory_ns;
}

static void cut_readings(struct slicer *s, const struct readings *b)
{
	struct cut_stream *c = s->run.streams.items[b->stream];

	cutter_read(&c->cutter, b);
	if (s->run.ended && c->wanted_from_ns &&
	    cutter_is_past(&c->cutter, s->options.times->bounds.end_ns))
		*c->wanted_from_ns = INT64_MAX;
}

static int take_event(struct slicer *s, const struct log_event *event, struct error *err)
{
	if (slice_cuts_time(&s->options))
		slice_launches_take(&s->run.launches, event);
	if (log_event_is_timed(event) || event->type == LOG_DAMAGE)
		pass_time(s, event->time_ns,
			  event->type != LOG_LABEL && event->type != LOG_PROGRESS);
	switch (event->type) {
	case LOG_RUN_BEGIN:
	case LOG_ATTRIBUTE:
	case LOG_STREAM:
	case LOG_MAPPING:
	case LOG_LAUNCH_DEVICE:
		return log_copy_event(s->buffer.writer, event, err);
	case LOG_LABEL:
		return take_label(s, &event->label, err);
	case LOG_RUN_END:
		return end_run(s, event, err);
	case LOG_PROGRESS:
		take_progress(s, event);
		return 0;
	case LOG_READING:
		if (!s->run.streams.count)
			break;
		cut_readings(s, &event->readings);
		return 0;
	case LOG_LAUNCH:
		if (slice_cuts_time(&s->options))
			return 0;
		break;
	case LOG_NOTE:
		/* It comes at the end of each slice. One of unknown size also makes a gap here. */
		if (slice_cuts_time(&s->options) && event->note.kind == NOTE_LOST_LAUNCHES &&
		    event->note.count)
			return 0;
		break;
	case LOG_CLOCKS:
	case LOG_SAMPLE:
	case LOG_DAMAGE:
		break;
	}

	struct log_event moved = log_event_shifted(*event, s->run.shift_ns, s->split.times_ns);
	return s->run.is_open ? log_copy_event(s->buffer.writer, &moved, err) : 0;
}

static int put(struct sink *sink, const struct log_event *event, struct error *err)
{
	struct slicer *s = (struct slicer *)sink;

	if (slice_times_follow(s->options.times, event, err) < 0)
		return -1;
	if (event->type == LOG_RUN_BEGIN)
		begin_run(s);
	else if (event->type == LOG_STREAM && slice_cuts_time(&s->options))
		add_stream(s, event);
	s->run.tags_changed |= event->type == LOG_ATTRIBUTE;
	if (event->type != LOG_RUN_BEGIN && event->run->has_phases)
		log_expect_phases(s->buffer.writer);
	if (take_event(s, event, err) < 0 ||
	    reorder_buffer_drain(&s->buffer, &s->split.sink, err) < 0)
		return -1;
	if (event->type == LOG_RUN_END)
		forget_run(s);
	return 0;
}

static int flush(struct sink *sink, struct error *err)
{
	struct slicer *s = (struct slicer *)sink;
	bool in_run = s->run.free_ns;

	if (in_run && (log_flush(s->buffer.writer, err) < 0 ||
		       reorder_buffer_drain(&s->buffer, &s->split.sink, err) < 0))
		return -1;
	return sink_flush_next(sink, err);
}

static int check(struct sink *sink, struct error *err)
{
	const struct slicer *s = (struct slicer *)sink;

	if (s->split.slices_given)
		return 0;
	if (s->options.phase && !s->name_matched)
		return error_no_match(err, "phase or range", s->options.phase, &s->names_seen);
	if (slice_times_check(s->options.times, err) < 0)
		return -1;
	return error_set(err, STATUS_FAILED, "no part of the input meets all the options at once");
}

static void free_slicer(struct sink *sink)
{
	struct slicer *s = (struct slicer *)sink;

	forget_run(s);
	reorder_buffer_free(&s->buffer);
	free(s->plan.windows.items);
	names_clear(&s->names_seen);
	free(s);
}

struct sink *slice_new(const struct slice_options *options, struct sink *next)
{
	static const struct block_fences at_labels = { .at_labels = true };
	struct slicer *s = xcalloc(1, sizeof(*s));

	s->sink = (struct sink){ put, flush, check, free_slicer, next };
	s->options = *options;
	s->names_ranges = options->phase && strstr(options->phase, RANGE_SUFFIX);
	reorder_buffer_init(&s->buffer);
	/* A block could reach from one visit of a phase into the next. */
	if (options->fences && !options->phase)
		log_reader_read_in_bulk(s->buffer.reader, &at_labels);
	s->plan = (struct cut_plan){ .put = put_cut_reading,
				     .put_block = put_cut_block,
				     .context = s->buffer.writer };
	s->split = (struct split){ .sink = { .put = split_put, .next = next },
				   .plan = &s->plan,
				   .choice = options->choice,
				   .losses = &s->run.launches.losses,
				   .cuts_time = slice_cuts_time(options),
				   .by_phase = options->phase };
	return &s->sink;
}
