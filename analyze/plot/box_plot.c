#include "analyze/plot/box_plot.h"

#include <math.h>

#include "common/stats/quantile.h"
#include "common/value/unit.h"

struct measure {
	const char *name, *alias, *figure, *unit;
	double value;
};

static bool wants_run(const struct box_plot *s, const struct log_run *run)
{
	return s->takes_every_run || run_tag(run, TAG_VARIANT);
}

static bool wants_stream(const struct figures *f, const struct stream *stream)
{
	const struct box_plot *s = (const struct box_plot *)f;

	if (!wants_run(s, f->run) || stream->kind == KIND_STATE)
		return false;
	return s->selection->patterns.count
		       ? selection_offer(s->selection, stream->name, stream->alias) >= 0
		       : run_has_primary(f->run, stream->name, stream->alias);
}

/* NULL past the limit. */
static struct box_plot_panel *panel_of(struct box_plot *s, const struct log_run *run,
				       const struct measure *m)
{
	size_t latest = s->set.runs.count - 1;
	const struct run_identity *id = &s->set.runs.items[latest];
	const char *workload = id->workload_tag ? id->workload_tag : "";
	/* A run with no variant has a row of its own, so its rank needs no panel of its own. */
	const char *rank = id->variant_tag && id->rank ? id->rank : "";
	AUTO_FREE char *key = xasprintf("%s\n%s\n%s\n%s", m->name, m->unit, workload, rank);
	size_t arrival = names_add(&s->workloads, workload);
	size_t index = s->panels.count < BOX_PLOT_MAX_PANELS ? names_add(&s->panel_keys, key)
							     : names_find(&s->panel_keys, key);

	if (index == s->panels.count)
		*ARRAY_ADD(s->panels) = (struct box_plot_panel){
			.title = xasprintf("%s%s", m->figure, m->name),
			.first_run = latest,
			.unit = xstrdup(m->unit),
			.metric = names_add(&s->metrics, m->name),
			.workload_rank = run_info(run, INFO_WORKLOAD_INDEX)
						 ? id->workload_order.index
						 : (int64_t)arrival,
			.is_primary = run_has_primary(run, m->name, m->alias),
			.min = INFINITY,
			.max = -INFINITY,
		};
	return index == NAMES_NONE ? NULL : &s->panels.items[index];
}

static void add_value(struct box_plot *s, const struct log_run *run, size_t variant,
		      const struct measure *m)
{
	if (!(fabs(m->value) < 1e250))
		return;

	struct box_plot_panel *panel = panel_of(s, run, m);
	s->left_out |= !panel;
	if (!panel)
		return;
	while (panel->rows.count <= variant) {
		size_t next = panel->rows.count;

		*ARRAY_ADD(panel->rows) = (struct box_plot_row){ .variant = next };
	}
	*ARRAY_ADD(panel->rows.items[variant].values) = m->value;
	panel->min = fmin(panel->min, m->value);
	panel->max = fmax(panel->max, m->value);
}

/* As gpucompare has them: energy and event counts by their total, and the rest by their mean. */
static void add_stream(struct box_plot *s, const struct log_run *run, size_t variant, uint32_t id)
{
	const struct stream *stream = run->streams.items[id];
	bool by_total = stream_costs_its_total(stream);
	AUTO_FREE char *unit = by_total ? stream_total_unit(stream) : stream_mean_unit(stream);
	double value = scope_figure(&s->figures, s->figures.scopes.items[0], id,
				    by_total ? FIGURE_TOTAL : FIGURE_MEAN);

	add_value(s, run, variant,
		  &(struct measure){ stream->name, stream->alias, by_total ? "total " : "mean ",
				     unit, value });
}

static void add_run(struct box_plot *s, const struct log_run *run, const char *file)
{
	const struct run_identity *id = run_set_add(&s->set, run, 0);
	const char *name = id->variant_tag ? id->variant_tag : file;
	size_t known = s->variants.count;
	size_t variant = known < BOX_PLOT_MAX_VARIANTS ? names_add(&s->variants, name)
						       : names_find(&s->variants, name);

	s->left_out |= variant == NAMES_NONE;
	if (variant == NAMES_NONE)
		return;
	if (variant == known)
		s->variant_ranks[variant] = run_info(run, INFO_VARIANT_INDEX)
						    ? id->variant_order.index
						    : (int64_t)variant;
	for (size_t i = 0; i < run->attributes.count; i++) {
		const struct attribute *a = &run->attributes.items[i];

		if (a->kind == ATTRIBUTE_RESULT && selection_offer(s->selection, a->key, NULL) >= 0)
			add_value(s, run, variant,
				  &(struct measure){ a->key, NULL, "", a->text,
						     number_to_double(a->value) });
	}
	for (size_t i = 0; i < s->figures.watched.count; i++)
		add_stream(s, run, variant, s->figures.watched.items[i]);
}

int box_plot_event(struct box_plot *s, const struct log_event *event, const char *file,
		   struct error *err)
{
	if (event->type == LOG_RUN_BEGIN)
		s->figures.options = (struct figures_options){ .max_gap_ns = s->max_gap_ns,
							       .whole_run_only = true,
							       .wants_stream = wants_stream };
	if (figures_take(&s->figures, event, err) < 0)
		return -1;
	if (event->type == LOG_RUN_END && wants_run(s, event->run))
		add_run(s, event->run, file);
	return 0;
}

static void add_workload_to_title(struct box_plot *s, struct box_plot_panel *panel)
{
	struct run_identity first = s->set.runs.items[panel->first_run];

	if (!first.variant_tag)
		first.rank = NULL;

	const char *workload = run_set_workload_name(&s->set, &first);
	xappendf(&panel->title, "%s%s", *workload ? ", " : "", workload);
}

static int compare_panels(const void *left, const void *right)
{
	const struct box_plot_panel *a = left, *b = right;

	if (a->is_primary != b->is_primary)
		return a->is_primary ? -1 : 1;
	return a->metric != b->metric ? COMPARE(a->metric, b->metric)
				      : COMPARE(a->workload_rank, b->workload_rank);
}

static int compare_rows(const void *left, const void *right, void *variant_ranks)
{
	const struct box_plot_row *a = left, *b = right;
	const int64_t *ranks = variant_ranks;
	int order = COMPARE(ranks[a->variant], ranks[b->variant]);

	return order ? order : COMPARE(a->variant, b->variant);
}

void box_plot_finish(struct box_plot *s)
{
	for (size_t i = 0; i < s->panels.count; i++) {
		struct box_plot_panel *panel = &s->panels.items[i];
		size_t kept = 0;

		add_workload_to_title(s, panel);

		for (size_t k = 0; k < panel->rows.count; k++) {
			struct box_plot_row row = panel->rows.items[k];

			if (!row.values.count)
				continue;
			doubles_sort(row.values.items, row.values.count);
			panel->rows.items[kept++] = row;
		}
		panel->rows.count = kept;
		qsort_r(panel->rows.items, kept, sizeof(*panel->rows.items), compare_rows,
			s->variant_ranks);
	}
	ARRAY_SORT(s->panels, compare_panels);
}

void box_plot_free(struct box_plot *s)
{
	for (size_t i = 0; i < s->panels.count; i++) {
		struct box_plot_panel *panel = &s->panels.items[i];

		for (size_t k = 0; k < panel->rows.count; k++)
			free(panel->rows.items[k].values.items);
		free(panel->rows.items);
		free(panel->title);
		free(panel->unit);
	}
	free(s->panels.items);
	run_set_free(&s->set);
	names_clear(&s->variants);
	names_clear(&s->metrics);
	names_clear(&s->workloads);
	names_clear(&s->panel_keys);
	figures_free(&s->figures);
}
