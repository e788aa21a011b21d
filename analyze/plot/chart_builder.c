#include "analyze/plot/chart_builder.h"

#include "common/base/clock.h"
#include "common/log/keys.h"

#define MAX_CLOCK_STEP_NS (5 * NS_PER_S)
/* Rotated logs overlap a little, which adds up. This share of the axis is about a pixel. */
#define CLOCK_DRIFT_DIVISOR 1000

/* Where the streams of one name and unit go, in every run. One of the two is set. */
struct chart_builder_target {
	struct line *line;
	struct strip *strip;
};

struct chart_stream {
	struct chart_builder *chart_builder;
	struct chart_builder_target target;
	struct curve curve;
	uint32_t id;
	ARRAY(uint32_t) state_names; /* 1 + the chart's number for each, or 0 */
};

static void draw_line(void *chart_stream, const struct segment *segment)
{
	struct chart_stream *s = chart_stream;
	struct chart_builder *g = s->chart_builder;

	chart_draw(&g->chart, s->target.line,
		   (struct segment){ segment->from_ns + g->zero_ns, segment->to_ns + g->zero_ns,
				     segment->first, segment->last });
}

static void draw_state(void *chart_stream, const struct segment *segment)
{
	struct chart_stream *s = chart_stream;
	struct chart_builder *g = s->chart_builder;
	size_t state = (size_t)segment->first;

	ARRAY_RESERVE(s->state_names, state + 1);
	if (!s->state_names.items[state])
		s->state_names.items[state] =
			1 + chart_name(&g->chart, run_state_name(g->run, s->id, state));
	chart_mark(&g->chart, s->target.strip, s->state_names.items[state] - 1,
		   segment->from_ns + g->zero_ns, segment->to_ns + g->zero_ns);
}

/* Runs of one name share their lines, so a variant's repeats are drawn as their mean and spread. */
static char *overlaid_name(const struct chart_builder *g)
{
	const char *variant = run_tag(g->run, TAG_VARIANT),
		   *workload = run_tag(g->run, TAG_WORKLOAD);
	const char *file = g->has_many_files ? g->file : NULL;

	if (!variant)
		return file ? xstrdup(file) : xasprintf("run %d", g->run->number);
	return xasprintf("%s%s%s%s%s", file ? file : "", file ? " " : "", variant,
			 workload ? " " : "", workload ? workload : "");
}

/* The caller frees it. */
static char *title_in_run(struct chart_builder *g, const char *title)
{
	if (!g->overlay)
		return xstrdup(title);
	if (!g->overlaid_as)
		g->overlaid_as = overlaid_name(g);
	return xasprintf("%s: %s", g->overlaid_as, title);
}

/* NULL past the limit. */
static struct chart_builder_target *target_of(struct chart_builder *g, const struct stream *stream)
{
	bool is_state = stream->kind == KIND_STATE;
	AUTO_FREE char *unit = curve_unit(stream), *title = title_in_run(g, stream->name);
	AUTO_FREE char *key = xasprintf("%d%s\n%s", is_state, title, unit);
	size_t index = g->targets.count < CHART_MAX_STREAMS ? names_add(&g->stream_keys, key)
							    : names_find(&g->stream_keys, key);

	if (index == g->targets.count)
		*ARRAY_ADD(g->targets) = (struct chart_builder_target){
			is_state ? NULL : chart_add_line(&g->chart, stream, g->overlaid_as),
			is_state ? chart_add_strip(&g->chart, title, STRIP_STATES) : NULL
		};
	g->left_out_streams |= index == NAMES_NONE;
	return index == NAMES_NONE ? NULL : &g->targets.items[index];
}

static struct chart_stream *new_stream(struct chart_builder *g, uint32_t id,
				       const struct stream *stream)
{
	struct chart_builder_target *target =
		selection_offer(g->selection, stream->name, stream->alias) < 0
			? NULL
			: target_of(g, stream);

	if (!target)
		return NULL;

	struct chart_stream *s = xcalloc(1, sizeof(*s));
	*s = (struct chart_stream){ .chart_builder = g, .target = *target, .id = id };
	curve_init(&s->curve, stream, g->max_gap_ns, target->line ? draw_line : draw_state, s);
	return s;
}

static void mark_until(struct chart_builder *g, struct label_row *row, int64_t time_ns)
{
	if (row->depth)
		chart_mark(&g->chart, row->strip, row->name, row->since_ns, time_ns);
	row->since_ns = time_ns;
}

/* The phases of each rank or overlaid run get a row, and ranges one for each name. */
static struct label_row *row_of(struct chart_builder *g, const struct label *label)
{
	bool is_phase = label_starts_phase(label), is_rank = label->is_member_phase;

	if (is_phase && !g->overlay)
		return &g->phases;

	AUTO_FREE char *title = title_in_run(g, is_phase  ? "phase"
						: is_rank ? label->track
							  : "range");
	AUTO_FREE char *key = xasprintf("%s\n%s", title, is_phase || is_rank ? "" : label->name);
	bool may_add = g->row_titles.count < CHART_MAX_RANGE_ROWS;
	size_t index = may_add ? names_add(&g->row_titles, key) : names_find(&g->row_titles, key);

	if (index == NAMES_NONE) {
		g->left_out_ranges = true;
		return NULL;
	}
	if (!g->rows[index].strip)
		g->rows[index].strip = chart_add_strip(&g->chart, title, STRIP_RANGES);
	return &g->rows[index];
}

static void visit_began(void *chart_builder, struct visit *visit)
{
	struct chart_builder *g = chart_builder;
	struct label_row *row = row_of(g, &visit->label);

	if (!row)
		return;
	if (!row->strip)
		row->strip = chart_add_strip(&g->chart, "phase", STRIP_PHASES);
	mark_until(g, row, visit->label.time_ns + g->zero_ns);
	row->name = chart_name(&g->chart, visit->label.name);
	row->depth++;
	visit->data = row;
}

static void visit_ended(void *chart_builder, struct visit *visit, int64_t end_ns, bool is_cut)
{
	struct chart_builder *g = chart_builder;
	struct label_row *row = visit->data;

	(void)is_cut;
	if (!row)
		return;
	mark_until(g, row, end_ns + g->zero_ns);
	row->depth--;
}

/* A live chart shows the phase and the ranges that have not ended yet. */
static void catch_up(struct chart_builder *g, int64_t time_ns)
{
	mark_until(g, &g->phases, time_ns);
	for (size_t i = 0; i < g->row_titles.count; i++)
		mark_until(g, &g->rows[i], time_ns);
	chart_reach(&g->chart, time_ns);
}

static void forget_streams(struct chart_builder *g)
{
	for (size_t i = 0; i < g->streams.count; i++) {
		struct chart_stream *s = g->streams.items[i];

		if (s) {
			curve_free(&s->curve);
			free(s->state_names.items);
		}
		free(s);
	}
	g->streams.count = 0;
}

static void mark_run(struct chart_builder *g, int number, int64_t from_ns, int64_t to_ns)
{
	AUTO_FREE char *name = xasprintf("run %d", number);

	chart_mark(&g->chart, g->run_strip, chart_name(&g->chart, name), from_ns, to_ns);
}

static void end_run(struct chart_builder *g, int64_t duration_ns)
{
	int64_t end_ns = g->zero_ns + duration_ns;

	for (size_t i = 0; i < g->streams.count; i++)
		if (g->streams.items[i])
			curve_end(&g->streams.items[i]->curve, duration_ns);
	forget_streams(g);
	g->run = NULL;
	visits_end_ranges(&g->visits, duration_ns);
	visits_end_phase(&g->visits, duration_ns);
	visits_clear(&g->visits);
	chart_reach(&g->chart, end_ns);
	g->runs++;
	free(g->overlaid_as);
	g->overlaid_as = NULL;
	if (g->overlay)
		return;
	if (g->runs == 2) {
		g->run_strip = chart_add_strip(&g->chart, "run", STRIP_RUNS);
		mark_run(g, 1, 0, g->zero_ns);
	}
	if (g->run_strip)
		mark_run(g, g->runs, g->zero_ns, end_ns);
	g->zero_ns = end_ns;
}

/* After the clock is stepped, the machine sleeps or the runs pause, no one clock fits the axis. */
static void check_clock(struct chart_builder *g)
{
	if (llabs(g->wall.offset_ns - g->zero_ns - g->chart.wall_ns) >
	    max_ns(MAX_CLOCK_STEP_NS, g->zero_ns / CLOCK_DRIFT_DIVISOR))
		g->chart.wall_ns = 0;
}

int chart_builder_event(struct chart_builder *g, const struct log_event *event, struct error *err)
{
	struct chart_stream *s;

	switch (event->type) {
	case LOG_RUN_BEGIN:
		g->run = event->run;
		g->visits = (struct visits){ .began = visit_began,
					     .ended = visit_ended,
					     .context = g,
					     .fold_numbers = g->fold_numbers };
		g->wall = (struct time_axis){ AXIS_WALL, event->run->wall_ns };
		if (!g->runs)
			g->chart.wall_ns = event->run->wall_ns;
		check_clock(g);
		if (g->zero_ns > LOG_MAX_TIME_NS / 2)
			return error_set(err, STATUS_FAILED, "the runs last over 36 years in all");
		break;
	case LOG_STREAM:
		s = new_stream(g, event->stream.id, event->stream.definition);
		*ARRAY_ADD(g->streams) = s;
		break;
	case LOG_READING:
		if ((s = g->streams.items[event->readings.stream]))
			curve_read(&s->curve, &event->readings);
		break;
	case LOG_LABEL:
		visits_take(&g->visits, &event->label, err);
		break;
	case LOG_RUN_END:
		end_run(g, event->time_ns);
		break;
	case LOG_PROGRESS:
		if (g->chart.window_ns)
			catch_up(g, event->time_ns + g->zero_ns);
		break;
	case LOG_CLOCKS:
		time_axis_follow(&g->wall, &event->clocks);
		check_clock(g);
		break;
	case LOG_ATTRIBUTE:
	case LOG_MAPPING:
	case LOG_NOTE:
	case LOG_LAUNCH_DEVICE:
	case LOG_LAUNCH:
	case LOG_SAMPLE:
	case LOG_DAMAGE:
		break;
	}
	return 0;
}

void chart_builder_free(struct chart_builder *g)
{
	forget_streams(g);
	free(g->streams.items);
	free(g->overlaid_as);
	free(g->targets.items);
	names_clear(&g->stream_keys);
	names_clear(&g->row_titles);
	visits_clear(&g->visits);
	chart_free(&g->chart);
}
