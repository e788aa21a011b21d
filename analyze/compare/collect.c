#include "analyze/compare/collect.h"

#include <math.h>

#include "analyze/figures/figures.h"
#include "common/base/clock.h"
#include "common/cli/cli.h"
#include "common/value/unit.h"

#define NOT_WANTED UINT32_MAX
#define MIN_COVERAGE 0.9

struct collector {
	struct wanted *wanted;
	struct dataset *d;
	struct remarks *notes;
	struct figures figures;
	uint32_t phase_limit; /* those numbered from here on are left out */

	/* Of the run that has just ended. */
	const struct log_run *run;
	struct selection primary; /* as its log names them */
	bool is_about_load;	  /* those are streams */
	bool has_lost_launches;
	ARRAY(uint32_t) phases; /* by scope */
};

/* A metric's number in the dataset, and its role in the current run. */
struct metric_slot {
	uint32_t metric; /* or NOT_WANTED */
	enum role role;
};

static struct metric stream_metric(const struct stream *s, enum statistic stat)
{
	return (struct metric){ .name = s->name,
				.alias = s->alias,
				.stat = stat,
				.is_usual_stat = stat == stat_usual_for(s),
				.source = SOURCE_STREAM };
}

static struct metric value_metric(const char *name, const char *unit, enum metric_source source)
{
	return (struct metric){
		.name = name, .unit = unit, .is_usual_stat = true, .source = source
	};
}

/* The mean and peak of every engine and of the primary streams, and the mean use of the CPU. */
static bool is_load(struct collector *c, const struct metric *m)
{
	if (!c->is_about_load || (m->stat != STAT_MEAN && m->stat != STAT_MAX))
		return false;

	struct metric mean = *m;

	mean.stat = STAT_MEAN;
	mean.is_usual_stat = true;
	return !strcmp(m->unit, "%") &&
	       (pattern_matches("gpu[0-9]*.*", m->name) || metric_offer(&c->primary, &mean) >= 0 ||
		(m->stat == STAT_MEAN && !strcmp(m->name, "proc.cpu")));
}

static struct metric_slot slot_for(struct collector *c, struct metric m)
{
	struct selection *requests = &c->wanted->metrics;
	int request = metric_offer(requests, &m);
	struct metric by_name = m;
	struct metric_slot slot = { NOT_WANTED, ROLE_OTHER };
	bool is_wanted;

	by_name.is_usual_stat = true;
	m.higher_is_better = metric_offer(&c->wanted->higher_is_better, &by_name) >= 0;
	m.request = request < 0 ? requests->patterns.count : (size_t)request;
	if (requests->patterns.count) {
		slot.role = request == 0 ? ROLE_PRIMARY : ROLE_OTHER;
		is_wanted = request >= 0 || m.source == SOURCE_DERIVED;
	} else {
		slot.role = metric_offer(&c->primary, &m) >= 0 ? ROLE_PRIMARY
			    : is_load(c, &m)		       ? ROLE_LOAD
							       : ROLE_OTHER;
		is_wanted = m.is_usual_stat || slot.role != ROLE_OTHER;
	}
	if (is_wanted)
		slot.metric = dataset_metric(c->d, &m);
	return slot;
}

static unsigned stream_losses(const struct collector *c, size_t scope, uint32_t id)
{
	const struct stream *s = c->run->streams.items[id];

	if (s->is_of_launches && c->has_lost_launches)
		return LOSS_OF_LAUNCHES;
	if (!scope_has_loss(&c->figures, c->figures.scopes.items[scope], id))
		return 0;
	return s->flags & STREAM_INSTANT ? LOSS_OF_COUNTS : LOSS_OF_READINGS;
}

/* The recorder notes nothing else on a result. */
static unsigned result_losses(const struct collector *c, const char *name)
{
	return run_caveat(c->run, name) ? LOSS_OF_RESULTS : 0;
}

static unsigned derived_losses(const struct collector *c, size_t scope, const struct derived *d)
{
	unsigned losses = 0;

	for (size_t i = 0; i < d->expression.terms.count; i++) {
		if (!d->bindings[i].stream)
			losses |= result_losses(c, d->expression.terms.items[i].name);
		for (size_t k = 0; k < d->bindings[i].streams.count; k++)
			losses |= stream_losses(c, scope, d->bindings[i].streams.items[k].id);
	}
	return losses;
}

static void add_value(struct collector *c, struct metric_slot slot, size_t scope, double value,
		      unsigned losses)
{
	if (slot.metric == NOT_WANTED || !isfinite(value) ||
	    c->phases.items[scope] >= c->phase_limit)
		return;
	if (scope && c->figures.losses.of_labels)
		losses |= LOSS_OF_LABELS;
	*ARRAY_ADD(c->d->values) = (struct value){ .run = (uint32_t)c->d->set.runs.count - 1,
						   .phase = c->phases.items[scope],
						   .metric = slot.metric,
						   .role = slot.role,
						   .losses = losses,
						   .value = value };
}

static void add_results(struct collector *c)
{
	for (size_t i = 0; i < c->run->attributes.count; i++) {
		const struct attribute *a = &c->run->attributes.items[i];
		enum metric_source source = !strcmp(a->key, RESULT_WALL)  ? SOURCE_WALL
					    : !strcmp(a->key, RESULT_CPU) ? SOURCE_CPU
									  : SOURCE_RESULT;

		if (a->kind != ATTRIBUTE_RESULT)
			continue;

		struct metric_slot slot = slot_for(c, value_metric(a->key, a->text, source));

		if (selection_offer(&c->wanted->streams, a->key, NULL) >= 0 ||
		    slot.role == ROLE_PRIMARY)
			add_value(c, slot, 0, number_to_double(a->value), result_losses(c, a->key));
	}
}

static void add_durations(struct collector *c)
{
	struct scope *const *scopes = c->figures.scopes.items;
	size_t first =
		run_attribute(c->run, ATTRIBUTE_RESULT, RESULT_WALL) || !scopes[0]->duration_ns;

	if (first == c->figures.scopes.count)
		return;

	struct metric_slot slot = slot_for(c, value_metric(RESULT_WALL, "s", SOURCE_WALL));

	if (selection_offer(&c->wanted->streams, RESULT_WALL, NULL) < 0 &&
	    slot.role != ROLE_PRIMARY)
		return;
	for (size_t i = first; i < c->figures.scopes.count; i++)
		add_value(c, slot, i, seconds_from_ns(scopes[i]->duration_ns), 0);
}

static int add_derived(struct collector *c, const struct derived *derived, struct error *err)
{
	const struct expression *e = &derived->expression;
	struct metric_slot slot = slot_for(c, value_metric(e->name, e->unit, SOURCE_DERIVED));
	size_t scopes = c->figures.scopes.count;

	if (run_attribute(c->run, ATTRIBUTE_RESULT, e->name) || !strcmp(e->name, RESULT_WALL))
		return error_set(err, STATUS_USAGE, "--derive: %s is the name of a result already",
				 e->name);
	/*
	 * Results hold for the whole run, so an expression that uses one has no value in a phase.
	 */
	for (size_t i = 0; i < e->terms.count; i++)
		if (!derived->bindings[i].stream &&
		    strcmp(e->terms.items[i].name, RESULT_WALL) != 0)
			scopes = 1;
	for (size_t i = 0; i < scopes; i++)
		add_value(c, slot, i, scope_derived(c->figures.scopes.items[i], derived),
			  derived_losses(c, i, derived));
	return 0;
}

static void note_doubts(struct collector *c, uint32_t id, enum statistic stat)
{
	const struct stream *s = c->run->streams.items[id];
	const struct scope *all = c->figures.scopes.items[0];
	const struct tally *t = all->tallies.items[id];
	int64_t known_ns = t->covered_ns + t->gap_ns;

	if (s->is_of_launches && *s->caveat)
		remarks_add(c->notes, s->name, "%s", s->caveat);
	if (t->estimated)
		remarks_add(c->notes, s->name, "scaled up from partial counts");
	if (stat == STAT_TOTAL && known_ns && !(s->flags & STREAM_INSTANT) &&
	    (double)known_ns < MIN_COVERAGE * (double)all->duration_ns)
		remarks_add(c->notes, s->name, "these totals miss over a tenth of some run");
}

static void add_stream(struct collector *c, uint32_t id)
{
	static const enum figure figures[] = { [STAT_MEAN] = FIGURE_MEAN,
					       [STAT_TOTAL] = FIGURE_TOTAL,
					       [STAT_MIN] = FIGURE_MIN,
					       [STAT_MAX] = FIGURE_MAX };
	const struct stream *s = c->run->streams.items[id];

	for (enum statistic stat = STAT_MEAN; stat < STAT_COUNT; stat++) {
		AUTO_FREE char *unit =
			stat == STAT_TOTAL ? stream_total_unit(s) : stream_mean_unit(s);
		struct metric m = stream_metric(s, stat);

		m.unit = unit;

		struct metric_slot slot = slot_for(c, m);

		if (slot.metric == NOT_WANTED)
			continue;
		note_doubts(c, id, stat);
		for (size_t i = 0; i < c->figures.scopes.count; i++)
			add_value(c, slot, i,
				  scope_figure(&c->figures, c->figures.scopes.items[i], id,
					       figures[stat]),
				  stream_losses(c, i, id));
	}
}

static void find_primary(struct collector *c)
{
	const char *list = run_info(c->run, INFO_PRIMARY_METRIC);

	selection_free(&c->primary);
	c->primary = (struct selection){ 0 };
	/* An empty name ends the list. */
	selection_add(&c->primary, list && *list ? list : RESULT_WALL, &(struct error){ 0 });
	c->is_about_load = run_measures_load(c->run);
}

static void number_phases(struct collector *c)
{
	c->phases.count = 0;
	for (size_t i = 0; i < c->figures.scopes.count; i++) {
		const struct scope *scope = c->figures.scopes.items[i];

		*ARRAY_ADD(c->phases) = (uint32_t)names_add(&c->d->phases, scope->name);
		if (scope->unbalanced)
			remarks_add(c->notes, scope->name,
				    "these ranges lack a beginning or an end");
		if (!strcmp(scope->name, PHASE_UNKNOWN))
			remarks_add(c->notes, NULL,
				    "labels were lost, so phases lack the time in " PHASE_UNKNOWN);
	}
}

/* Leaves out the later half of the phases and ranges, in every run alike, until the rest fit. */
static int make_room(struct collector *c, struct error *err)
{
	struct dataset *d = c->d;

	if (d->values.count > DATASET_MAX_VALUES && c->phase_limit == UINT32_MAX) {
		c->phase_limit = (uint32_t)d->phases.count;
		if (c->phase_limit > 1)
			cli_warn_partial(
				"over the limit of %d figures (runs x phases x metrics), so later "
				"phases and ranges are left out; choose fewer with --metric%s",
				DATASET_MAX_VALUES,
				c->wanted->fold_numbers ? "" : ", or try --fold-numbers");
	}
	while (d->values.count > DATASET_MAX_VALUES && c->phase_limit > 1) {
		size_t kept = 0;

		c->phase_limit /= 2;
		for (size_t i = 0; i < d->values.count; i++)
			if (d->values.items[i].phase < c->phase_limit)
				d->values.items[kept++] = d->values.items[i];
		d->values.count = kept;
	}
	if (d->values.count <= DATASET_MAX_VALUES)
		return 0;
	return error_set(
		err, STATUS_FAILED,
		"over the limit of %d figures (runs x metrics); choose fewer with --metric",
		DATASET_MAX_VALUES);
}

static int take_run(struct collector *c, size_t operand, struct error *err)
{
	const struct derivations *derivations = &c->wanted->derivations;

	if (c->run->damaged || c->run->is_unfinished) {
		AUTO_FREE char *number = xasprintf("%d", c->run->number);

		remarks_add(c->notes, number, "these runs are %s, and left out",
			    c->run->damaged ? "damaged or cut short" : "still being recorded");
		return 0;
	}
	if (run_info(c->run, INFO_IMPORT_SUMMARY)) {
		remarks_add(c->notes, NULL, "%s", run_info(c->run, INFO_IMPORT_SUMMARY));
		c->d->has_summaries = true;
	}
	find_primary(c);
	run_set_add(&c->d->set, c->run, operand);
	number_phases(c);
	add_results(c);
	add_durations(c);
	for (size_t i = 0; i < derivations->count; i++)
		if (add_derived(c, &derivations->items[i], err) < 0)
			return -1;
	for (uint32_t id = 0; id < c->figures.selected.count; id++)
		if (c->figures.selected.items[id] && c->run->streams.items[id]->kind != KIND_STATE)
			add_stream(c, id);
	return make_room(c, err);
}

static int take_events(struct collector *c, struct input *in, struct error *err)
{
	struct log_event event;
	int got;

	input_add_launch_streams(in, false);
	while ((got = input_next(in, &event, err)) > 0) {
		c->run = event.run;
		if (event.type == LOG_RUN_BEGIN)
			c->has_lost_launches = false;
		else if (event.type == LOG_NOTE && event.note.kind == NOTE_LOST_LAUNCHES)
			c->has_lost_launches = true;
		if (figures_take(&c->figures, &event, err) < 0 ||
		    (event.type == LOG_RUN_END && take_run(c, input_index(in), err) < 0))
			return -1;
	}
	if (got < 0)
		return -1;
	if (!c->d->set.runs.count)
		return error_set(err, STATUS_FAILED, "the input holds no complete run");
	if (figures_check_names(&c->figures, err) < 0 ||
	    metric_check_patterns(&c->wanted->metrics, "--metric", err) < 0)
		return -1;
	return metric_check_patterns(&c->wanted->higher_is_better, "--higher-is-better", err);
}

int collect_runs(struct input *in, struct wanted *wanted, struct dataset *d, struct remarks *notes,
		 struct error *err)
{
	struct collector c = { .wanted = wanted,
			       .d = d,
			       .notes = notes,
			       .phase_limit = UINT32_MAX,
			       .figures.options = { .max_gap_ns = wanted->max_gap_ns,
						    .fold_numbers = wanted->fold_numbers,
						    .streams = &wanted->streams,
						    .derivations = &wanted->derivations } };
	int rc = take_events(&c, in, err);

	figures_free(&c.figures);
	selection_free(&c.primary);
	free(c.phases.items);
	return rc;
}
