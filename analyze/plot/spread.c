#include "analyze/plot/spread.h"

#include <math.h>

#include "common/stats/quantile.h"
#include "common/value/unit.h"

struct watched_stream {
	uint32_t id;
	struct tally tally;
};

struct measure {
	const char *name, *alias, *figure, *unit;
	double value;
};

static bool is_primary(const struct log_run *run, const char *name, const char *alias)
{
	const char *list = run_info(run, "primary_metric");
	struct selection primary = { 0 };
	struct error ignored;
	bool is = list && selection_add(&primary, list, &ignored) == 0 &&
		  selection_offer(&primary, name, alias) >= 0;

	selection_free(&primary);
	return is;
}

static bool wants_run(const struct spread *s, const struct log_run *run)
{
	return s->takes_every_run || run_tag(run, "variant");
}

static void watch(struct spread *s, const struct log_event *event)
{
	const struct stream *stream = event->stream.definition;

	if (!wants_run(s, event->run) || stream->kind == KIND_STATE ||
	    (s->selection->patterns.count
		     ? selection_offer(s->selection, stream->name, stream->alias) < 0
		     : !is_primary(event->run, stream->name, stream->alias)))
		return;

	struct watched_stream *w = ARRAY_ADD(s->watched);
	w->id = event->stream.id;
	tally_init(&w->tally, NULL);
	timeline_watch(s->timeline, w->id, stream);
}

static void take_until(struct spread *s, int64_t until_ns)
{
	if (until_ns <= s->taken_ns)
		return;
	for (size_t i = 0; i < s->watched.count; i++) {
		struct tally *tally = &s->watched.items[i].tally;

		timeline_take(s->timeline, s->watched.items[i].id, s->taken_ns, until_ns, &tally,
			      1);
	}
	s->taken_ns = until_ns;
}

/* The order in which it was given to gpubench, or else the order of arrival. */
static int64_t rank_of(const struct log_run *run, const char *key, size_t arrival)
{
	const char *text = run_info(run, key);
	struct number n;
	int64_t rank;

	return text && number_parse(text, &n) && number_in_units(n, 0, &rank) ? rank
									      : (int64_t)arrival;
}

/* NULL past the limit. */
static struct spread_panel *panel_of(struct spread *s, const struct log_run *run,
				     const struct measure *m)
{
	const char *tag = run_tag(run, "workload"), *workload = tag ? tag : "";
	char *key = xasprintf("%s\n%s\n%s", m->name, m->unit, workload);
	size_t index = s->panels.count < SPREAD_MAX_PANELS ? names_add(&s->panel_keys, key)
							   : names_find(&s->panel_keys, key);

	free(key);
	if (index == s->panels.count)
		*ARRAY_ADD(s->panels) = (struct spread_panel){
			.title = xasprintf("%s%s%s%s", m->figure, m->name, *workload ? ", " : "",
					   workload),
			.unit = xstrdup(m->unit),
			.metric = names_add(&s->metrics, m->name),
			.workload_rank =
				rank_of(run, "workload_index", names_add(&s->workloads, workload)),
			.is_primary = is_primary(run, m->name, m->alias),
			.min = INFINITY,
			.max = -INFINITY,
		};
	return index == NAMES_NONE ? NULL : &s->panels.items[index];
}

static void add_value(struct spread *s, const struct log_run *run, size_t variant,
		      const struct measure *m)
{
	if (!(fabs(m->value) < 1e250))
		return;

	struct spread_panel *panel = panel_of(s, run, m);
	s->left_out |= !panel;
	if (!panel)
		return;
	while (panel->rows.count <= variant) {
		size_t next = panel->rows.count;

		*ARRAY_ADD(panel->rows) = (struct spread_row){ .variant = next };
	}
	*ARRAY_ADD(panel->rows.items[variant].values) = m->value;
	panel->min = fmin(panel->min, m->value);
	panel->max = fmax(panel->max, m->value);
}

/* As gpucompare has them: energy and event counts by their total, and the rest by their mean. */
static void add_stream(struct spread *s, const struct log_event *end, size_t variant,
		       const struct watched_stream *w)
{
	const struct stream *stream = end->run->streams.items[w->id];
	bool by_total = stream_costs_its_total(stream);
	char *unit = by_total ? stream_total_unit(stream) : stream_mean_unit(stream);

	add_value(s, end->run, variant,
		  &(struct measure){ stream->name, stream->alias, by_total ? "total " : "mean ",
				     unit,
				     tally_figure(&w->tally, stream,
						  by_total ? FIGURE_TOTAL : FIGURE_MEAN_WITH_GAPS,
						  end->time_ns) });
	free(unit);
}

static void add_run(struct spread *s, const struct log_event *end, const char *file)
{
	const struct log_run *run = end->run;
	const char *tag = run_tag(run, "variant"), *name = tag ? tag : file;
	size_t known = s->variants.count;
	size_t variant = known < SPREAD_MAX_VARIANTS ? names_add(&s->variants, name)
						     : names_find(&s->variants, name);

	s->runs++;
	s->left_out |= variant == NAMES_NONE;
	if (variant == NAMES_NONE)
		return;
	if (variant == known)
		s->variant_ranks[variant] = rank_of(run, "variant_index", variant);
	for (size_t i = 0; i < run->attributes.count; i++) {
		const struct attribute *a = &run->attributes.items[i];

		if (a->kind == ATTRIBUTE_RESULT && selection_offer(s->selection, a->key, NULL) >= 0)
			add_value(s, run, variant,
				  &(struct measure){ a->key, NULL, "", a->text,
						     number_to_double(a->value) });
	}
	for (size_t i = 0; i < s->watched.count; i++)
		add_stream(s, end, variant, &s->watched.items[i]);
}

int spread_event(struct spread *s, const struct log_event *event, const char *file,
		 struct error *err)
{
	int64_t settled_ns;

	switch (event->type) {
	case LOG_RUN_BEGIN:
		timeline_free(s->timeline);
		s->timeline = timeline_new(&(struct meter_rules){ s->max_gap_ns, true });
		s->watched.count = 0;
		s->taken_ns = 0;
		return 0;
	case LOG_STREAM:
		watch(s, event);
		return 0;
	case LOG_READING:
		timeline_read(s->timeline, &event->reading);
		timeline_read_plain(s->timeline, event->reading.stream, &event->following);
		return 0;
	case LOG_PROGRESS:
		if ((settled_ns = timeline_settle(s->timeline, event->time_ns, err)) < 0)
			return -1;
		take_until(s, settled_ns);
		return 0;
	case LOG_RUN_END:
		if (timeline_end(s->timeline, event->time_ns, err) < 0)
			return -1;
		take_until(s, TIMELINE_END);
		if (wants_run(s, event->run))
			add_run(s, event, file);
		return timeline_check(s->timeline, err);
	default:
		return 0;
	}
}

static int compare_ranks(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int compare_panels(const void *left, const void *right)
{
	const struct spread_panel *a = left, *b = right;

	if (a->is_primary != b->is_primary)
		return a->is_primary ? -1 : 1;
	return a->metric != b->metric ? compare_ranks((int64_t)a->metric, (int64_t)b->metric)
				      : compare_ranks(a->workload_rank, b->workload_rank);
}

static int compare_rows(const void *left, const void *right, void *variant_ranks)
{
	const struct spread_row *a = left, *b = right;
	const int64_t *ranks = variant_ranks;
	int order = compare_ranks(ranks[a->variant], ranks[b->variant]);

	return order ? order : compare_ranks((int64_t)a->variant, (int64_t)b->variant);
}

void spread_finish(struct spread *s)
{
	for (size_t i = 0; i < s->panels.count; i++) {
		struct spread_panel *panel = &s->panels.items[i];
		size_t kept = 0;

		for (size_t k = 0; k < panel->rows.count; k++) {
			struct spread_row row = panel->rows.items[k];

			if (!row.values.count)
				continue;
			doubles_sort(row.values.items, row.values.count);
			panel->rows.items[kept++] = row;
		}
		panel->rows.count = kept;
		qsort_r(panel->rows.items, kept, sizeof(*panel->rows.items), compare_rows,
			s->variant_ranks);
	}
	if (s->panels.count)
		qsort(s->panels.items, s->panels.count, sizeof(*s->panels.items), compare_panels);
}

void spread_free(struct spread *s)
{
	for (size_t i = 0; i < s->panels.count; i++) {
		struct spread_panel *panel = &s->panels.items[i];

		for (size_t k = 0; k < panel->rows.count; k++)
			free(panel->rows.items[k].values.items);
		free(panel->rows.items);
		free(panel->title);
		free(panel->unit);
	}
	free(s->panels.items);
	free(s->watched.items);
	names_clear(&s->variants);
	names_clear(&s->metrics);
	names_clear(&s->workloads);
	names_clear(&s->panel_keys);
	timeline_free(s->timeline);
}
