#include "analyze/figures/figures.h"

#include <math.h>

#include "common/base/clock.h"

static void scope_free(struct scope *scope)
{
	for (size_t i = 0; i < scope->tallies.count; i++) {
		struct scope_tally *t = (struct scope_tally *)scope->tallies.items[i];

		if (t)
			tally_detail_free(&t->detail);
		free(t);
	}
	free(scope->tallies.items);
	free(scope->name);
	free(scope);
}

void figures_free(struct figures *f)
{
	for (size_t i = 0; i < f->scopes.count; i++)
		scope_free(f->scopes.items[i]);
	free(f->scopes.items);
	free(f->selected.items);
	free(f->watched.items);
	free(f->active.items);
	free(f->targets.items);
	timeline_free(f->timeline);
	names_clear(&f->scope_keys);
	event_queue_clear(&f->labels);
	visits_clear(&f->visits);
	*f = (struct figures){ .options = f->options };
}

static struct scope_tally *tally_in(const struct figures *f, struct scope *scope, uint32_t stream)
{
	if (stream >= scope->tallies.count) {
		ARRAY_RESERVE(scope->tallies, (size_t)stream + 1);
		scope->tallies.count = stream + 1;
	}
	if (!scope->tallies.items[stream]) {
		struct scope_tally *t = xcalloc(1, sizeof(*t));

		tally_init(&t->tally, f->options.wants_detail ? &t->detail : NULL);
		scope->tallies.items[stream] = &t->tally;
	}
	return (struct scope_tally *)scope->tallies.items[stream];
}

enum scope_kind { SCOPE_RUN = 'a', SCOPE_PHASE = 'p', SCOPE_RANGE = 'r' };

/* A key starts with its kind, so that a phase and a range of one name do not collide. */
static char *scope_key(enum scope_kind kind, const char *name)
{
	return xasprintf("%c%s", kind, name);
}

static struct scope *find_scope(struct figures *f, enum scope_kind kind, const char *name)
{
	AUTO_FREE char *key = scope_key(kind, name);
	size_t index = names_add(&f->scope_keys, key);

	if (index == f->scopes.count) {
		struct scope *scope = xcalloc(1, sizeof(*scope));

		*scope = (struct scope){ .name = xstrdup(name),
					 .is_range = kind == SCOPE_RANGE,
					 .start_ns = f->taken_ns };
		*ARRAY_ADD(f->scopes) = scope;
	}
	return f->scopes.items[index];
}

static void enter(struct figures *f, struct scope *scope)
{
	scope->visits++;
	if (scope->depth++)
		return;
	scope->active_index = f->active.count;
	*ARRAY_ADD(f->active) = scope;
}

static void leave(struct figures *f, struct scope *scope)
{
	if (--scope->depth)
		return;

	struct scope *moved = f->active.items[--f->active.count];
	f->active.items[scope->active_index] = moved;
	moved->active_index = scope->active_index;
}

/* Adds the time until until_ns to the scopes that are under way. */
static void advance(struct figures *f, int64_t until_ns, int64_t end_ns)
{
	if (until_ns <= f->taken_ns)
		return;
	ARRAY_RESERVE(f->targets, f->active.count);
	for (size_t i = 0; i < f->watched.count; i++) {
		uint32_t stream = f->watched.items[i];

		for (size_t k = 0; k < f->active.count; k++)
			f->targets.items[k] = &tally_in(f, f->active.items[k], stream)->tally;
		timeline_take(f->timeline, stream, f->taken_ns, until_ns, f->targets.items,
			      f->active.count);
	}
	for (size_t k = 0; k < f->active.count; k++)
		f->active.items[k]->duration_ns += end_ns - f->taken_ns;
	f->taken_ns = end_ns;
}

static void mark_edge(struct figures *f, struct scope *scope)
{
	for (size_t i = 0; i < f->watched.count; i++) {
		int64_t blur_ns = timeline_blur_ns(f->timeline, f->watched.items[i]);

		if (blur_ns) {
			struct scope_tally *t = tally_in(f, scope, f->watched.items[i]);

			t->blur_ns = min_ns(t->blur_ns + blur_ns, LOG_MAX_TIME_NS);
		}
	}
}

/* The time before the first phase label is copied from (all), so a run with no phases pays nothing
 * for (start). */
static void split_off_start(struct figures *f)
{
	struct scope *all = f->scopes.items[0], *start = f->scopes.items[1];

	start->visits = 1;
	start->duration_ns = all->duration_ns;
	for (uint32_t i = 0; i < all->tallies.count; i++)
		if (all->tallies.items[i])
			tally_copy(&tally_in(f, start, i)->tally, all->tallies.items[i]);
	mark_edge(f, start);
}

static void visit_began(void *figures, struct visit *visit)
{
	struct figures *f = figures;

	visit->data = find_scope(f, label_starts_phase(&visit->label) ? SCOPE_PHASE : SCOPE_RANGE,
				 visit->label.name);
	enter(f, visit->data);
	mark_edge(f, visit->data);
}

static void visit_ended(void *figures, struct visit *visit, int64_t end_ns, bool is_cut)
{
	struct scope *scope = visit->data;

	(void)end_ns;
	if (!scope) {
		split_off_start(figures);
		return;
	}
	scope->unbalanced |= is_cut;
	if (!is_cut)
		mark_edge(figures, scope);
	leave(figures, scope);
}

static void apply_label(struct figures *f, const struct label *label, struct error *err)
{
	if (visits_take(&f->visits, label, err))
		return;

	struct scope *never_begun = find_scope(f, SCOPE_RANGE, label->name);
	mark_edge(f, never_begun);
	never_begun->unbalanced = true;
}

static int check_limits(const struct figures *f, struct error *err)
{
	size_t names = f->scopes.count - 2; /* less (all) and (start) */

	if (names <= FIGURES_MAX_SCOPES && names * f->selected.count <= FIGURES_MAX_TALLIES)
		return 0;
	return error_set(err, STATUS_FAILED,
			 "run %d is over the limit of %d names of phases and ranges, or %d "
			 "of those times streams; let steps that repeat share a name",
			 f->run->number, FIGURES_MAX_SCOPES, FIGURES_MAX_TALLIES);
}

static int apply_labels(struct figures *f, int64_t until_ns, struct error *err)
{
	struct log_event event;
	int got;

	while ((got = event_queue_next(&f->labels, until_ns, &event, err)) > 0) {
		advance(f, event.time_ns, event.time_ns);
		apply_label(f, &event.label, err);
		if (check_limits(f, err) < 0)
			return -1;
	}
	return got;
}

static void begin_run(struct figures *f, const struct log_run *run)
{
	figures_free(f);
	f->run = run;
	f->visits = (struct visits){ .began = visit_began, .ended = visit_ended, .context = f };
	f->timeline =
		timeline_new(&(struct meter_rules){ f->options.max_gap_ns, .count_gaps = true });
	enter(f, find_scope(f, SCOPE_RUN, PHASE_ALL));
	find_scope(f, SCOPE_PHASE, PHASE_START);
}

static void add_stream(struct figures *f, const struct log_event *event, bool is_needed)
{
	const struct stream *s = event->stream.definition;
	bool selected = f->options.wants_stream
				? f->options.wants_stream(f, s)
				: !f->options.streams || selection_offer(f->options.streams,
									 s->name, s->alias) >= 0;

	*ARRAY_ADD(f->selected) = selected;
	if (!selected && !is_needed)
		return;
	timeline_watch(f->timeline, event->stream.id, s);
	*ARRAY_ADD(f->watched) = event->stream.id;
}

static void finish_scope(struct figures *f, struct scope *scope, bool is_all)
{
	AUTO_FREE char *as_phase = scope_key(SCOPE_PHASE, scope->name);
	bool clashes = !is_all &&
		       (!strcmp(scope->name, PHASE_ALL) ||
			(scope->is_range && names_find(&f->scope_keys, as_phase) != NAMES_NONE));

	if (clashes) {
		char *name = xasprintf("%s (%s)", scope->name, scope->is_range ? "range" : "phase");

		free(scope->name);
		scope->name = name;
	}
	for (size_t i = 0; i < f->watched.count; i++) {
		uint32_t stream = f->watched.items[i];

		tally_finish(&tally_in(f, scope, stream)->tally, f->run->streams.items[stream]);
	}
}

static int end_run(struct figures *f, int64_t end_ns, struct error *err)
{
	size_t kept = 0;

	if (timeline_end(f->timeline, end_ns, err) < 0 || apply_labels(f, end_ns, err) < 0)
		return -1;
	advance(f, TIMELINE_END, end_ns);
	visits_end_ranges(&f->visits, end_ns);
	for (size_t i = 0; i < f->scopes.count; i++) {
		struct scope *scope = f->scopes.items[i];

		if (!scope->visits && !scope->unbalanced) {
			scope_free(scope);
			continue;
		}
		finish_scope(f, scope, i == 0);
		f->scopes.items[kept++] = scope;
	}
	f->scopes.count = kept;
	if (f->options.derivations && derive_check_run(f->options.derivations, err) < 0)
		return -1;
	return timeline_check(f->timeline, err);
}

static int catch_up(struct figures *f, int64_t now_ns, struct error *err)
{
	int64_t settled_ns = timeline_settle(f->timeline, now_ns, err);

	if (settled_ns < 0 || apply_labels(f, settled_ns, err) < 0)
		return -1;
	advance(f, settled_ns, settled_ns);
	return 0;
}

int figures_take(struct figures *f, const struct log_event *event, struct error *err)
{
	struct derivations *derivations = f->options.derivations;
	bool is_needed =
		event->type != LOG_READING && derivations && derive_follow(derivations, event);

	switch (event->type) {
	case LOG_READING:
		timeline_read(f->timeline, &event->readings);
		return 0;
	case LOG_RUN_BEGIN:
		begin_run(f, event->run);
		return 0;
	case LOG_STREAM:
		add_stream(f, event, is_needed);
		return check_limits(f, err);
	case LOG_LABEL:
		return f->options.whole_run_only ? 0 : event_queue_add(&f->labels, event, err);
	case LOG_PROGRESS:
		return catch_up(f, event->time_ns, err);
	case LOG_RUN_END:
		return end_run(f, event->time_ns, err);
	case LOG_ATTRIBUTE:
	case LOG_MAPPING:
	case LOG_NOTE:
	case LOG_LAUNCH_DEVICE:
	case LOG_LAUNCH:
	case LOG_CLOCKS:
	case LOG_SAMPLE:
	case LOG_DAMAGE:
		break;
	}
	return 0;
}

int figures_check_names(const struct figures *f, struct error *err)
{
	if (f->options.streams && selection_check(f->options.streams, err) < 0)
		return -1;
	return f->options.derivations ? derive_check_names(f->options.derivations, err) : 0;
}

double scope_figure(const struct figures *f, const struct scope *scope, uint32_t stream,
		    enum figure figure)
{
	if (stream >= scope->tallies.count || !scope->tallies.items[stream])
		return NAN;
	return tally_figure(scope->tallies.items[stream], f->run->streams.items[stream],
			    figure == FIGURE_MEAN ? FIGURE_MEAN_WITH_GAPS : figure,
			    scope->duration_ns);
}

double scope_derived(const struct scope *scope, const struct derived *derived)
{
	return derived_value(
		derived,
		&(struct stretch){ .tallies = (const struct tally *const *)scope->tallies.items,
				   .tally_count = scope->tallies.count,
				   .duration_ns = scope->duration_ns,
				   .mean = FIGURE_MEAN_WITH_GAPS,
				   .is_part = strcmp(scope->name, PHASE_ALL) != 0 });
}
