#include "analyze/figures/figures.h"

#include "analyze/figures/scopes.h"
#include "common/base/clock.h"

void figures_free(struct figures *f)
{
	for (size_t i = 0; i < f->scopes.count; i++)
		scope_free(f->scopes.items[i]);
	free(f->scopes.items);
	free(f->selected.items);
	free(f->watched.items);
	losses_free(&f->losses);
	timeline_free(f->timeline);
	names_clear(&f->scope_keys);
	event_queue_clear(&f->labels);
	visits_clear(&f->visits);
	calls_clear(&f->calls);
	*f = (struct figures){ .options = f->options };
}

static void add_length(const struct figures *f, struct scope *scope, int64_t length_ns)
{
	struct visit_lengths *l = &scope->lengths;

	l->count++;
	l->sum_ns += (double)length_ns;
	l->max_ns = max_ns(l->max_ns, length_ns);
	if (f->options.wants_detail)
		distribution_add(&l->all, (double)length_ns, 1);
}

static void follow_stream(struct figures *f, struct scope *scope, uint32_t stream)
{
	struct scope_tally *t = scope_tally(f, scope, stream);

	timeline_follow(f->timeline, stream, &t->follower, &t->tally, f->taken_ns);
}

static void start_following(struct figures *f, struct scope *scope)
{
	scope->since_ns = f->taken_ns;
	for (size_t i = 0; i < f->watched.count; i++)
		follow_stream(f, scope, f->watched.items[i]);
}

/* After this, the scope's tallies and duration are up to date. */
static void stop_following(struct figures *f, struct scope *scope)
{
	scope->duration_ns += f->taken_ns - scope->since_ns;
	for (size_t i = 0; i < f->watched.count; i++)
		timeline_unfollow(f->timeline, f->watched.items[i],
				  &scope_tally(f, scope, f->watched.items[i])->follower);
}

static void enter(struct figures *f, struct scope *scope)
{
	scope->visits++;
	if (!scope->depth++)
		start_following(f, scope);
}

static void leave(struct figures *f, struct scope *scope)
{
	if (!--scope->depth)
		stop_following(f, scope);
}

/* Gives the time until until_ns to the scopes that are under way. */
static void advance(struct figures *f, int64_t until_ns, int64_t end_ns)
{
	if (until_ns <= f->taken_ns)
		return;
	for (size_t i = 0; i < f->watched.count; i++)
		timeline_take(f->timeline, f->watched.items[i], f->taken_ns, until_ns, NULL);
	f->taken_ns = end_ns;
}

static void mark_edge(struct figures *f, struct scope *scope)
{
	for (size_t i = 0; i < f->watched.count; i++) {
		int64_t blur_ns = timeline_blur_ns(f->timeline, f->watched.items[i]);

		if (blur_ns) {
			struct scope_tally *t = scope_tally(f, scope, f->watched.items[i]);

			t->blur_ns = min_ns(t->blur_ns + blur_ns, LOG_MAX_TIME_NS);
		}
	}
}

/* The time before the first phase label is copied from (all), so a run with no phases pays nothing
 * for (start). */
static void split_off_start(struct figures *f)
{
	struct scope *all = f->scopes.items[0], *start = f->scopes.items[1];

	stop_following(f, all);
	start_following(f, all);
	start->visits = 1;
	start->end_ns = start->duration_ns = all->duration_ns;
	add_length(f, start, start->duration_ns);
	for (uint32_t i = 0; i < all->tallies.count; i++)
		if (all->tallies.items[i])
			tally_copy(&scope_tally(f, start, i)->tally, all->tallies.items[i]);
	mark_edge(f, start);
}

static void visit_began(void *figures, struct visit *visit)
{
	struct figures *f = figures;

	visit->data = scopes_find(f, label_starts_phase(&visit->label) ? SCOPE_PHASE : SCOPE_RANGE,
				  visit->label.name);
	f->has_phases |= label_starts_phase(&visit->label);
	if (!visit->data)
		return;
	enter(f, visit->data);
	mark_edge(f, visit->data);
}

static void visit_ended(void *figures, struct visit *visit, int64_t end_ns, bool is_cut)
{
	struct figures *f = figures;
	struct scope *scope = visit->data;

	if (!scope) {
		/* The first phase to end, if none has begun, is (start). */
		if (visit == f->visits.phase && !f->has_phases)
			split_off_start(f);
		return;
	}
	scope->end_ns = end_ns;
	scope->unbalanced |= is_cut;
	if (!is_cut) {
		add_length(f, scope, end_ns - visit->label.time_ns);
		mark_edge(f, scope);
	}
	leave(f, scope);
}

static void apply_label(struct figures *f, const struct label *label, struct error *err)
{
	f->losses.of_labels |= label->kind == LABEL_LOST;
	if (visits_take(&f->visits, label, err))
		return;

	AUTO_FREE char *name = xstrdup(label->name);
	struct scope *never_begun =
		scopes_find(f, SCOPE_RANGE, f->options.fold_numbers ? fold_numbers(name) : name);
	if (!never_begun)
		return;
	mark_edge(f, never_begun);
	never_begun->unbalanced = true;
}

static void queue_launch(void *figures, const struct launch *launch)
{
	struct figures *f = figures;
	struct log_event event = { LOG_LAUNCH, .time_ns = launch_credit_ns(launch),
				   .launch = *launch };

	if (!launch->is_total && !f->queue_failure.status)
		event_queue_add(&f->labels, &event, &f->queue_failure);
}

static void apply_launch(struct figures *f, const struct launch *launch)
{
	f->launches++;
	for (struct visit *range = NULL; (range = launch_range(&f->visits, launch, range));)
		if (range->data)
			scope_launches_add(&((struct scope *)range->data)->launches, launch,
					   f->launches);
}

static int apply_labels(struct figures *f, int64_t until_ns, struct error *err)
{
	struct log_event event;
	int got;

	if (f->queue_failure.status) {
		*err = f->queue_failure;
		return -1;
	}
	while ((got = event_queue_next(&f->labels, until_ns, &event, err)) > 0) {
		if (event.type == LOG_LAUNCH) {
			apply_launch(f, &event.launch);
			continue;
		}
		advance(f, event.time_ns, event.time_ns);
		apply_label(f, &event.label, err);
	}
	return got;
}

static void begin_run(struct figures *f, const struct log_run *run)
{
	figures_free(f);
	f->run = run;
	f->visits = (struct visits){ .began = visit_began,
				     .ended = visit_ended,
				     .context = f,
				     .fold_numbers = f->options.fold_numbers };
	f->calls = (struct calls){ .called = queue_launch, .context = f };
	f->timeline =
		timeline_new(&(struct meter_rules){ f->options.max_gap_ns, .count_gaps = true });
	enter(f, scopes_add(f, SCOPE_RUN, PHASE_ALL));
	scopes_add(f, SCOPE_PHASE, PHASE_START);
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
	f->counts_launches |=
		s->is_of_launches && s->flags & STREAM_INSTANT && !f->options.whole_run_only;
	for (size_t i = 0; i < f->scopes.count; i++) {
		struct scope *scope = f->scopes.items[i];

		if (scope->depth)
			follow_stream(f, scope, event->stream.id);
		if (s->is_of_launches)
			tally_add_idle_time(
				&scope_tally(f, scope, event->stream.id)->tally,
				launch_stream_of(s),
				scope->duration_ns +
					(scope->depth ? f->taken_ns - scope->since_ns : 0));
	}
}

static void finish_scope(struct figures *f, struct scope *scope)
{
	scope_settle_name(f, scope);
	for (size_t i = 0; i < f->watched.count; i++) {
		uint32_t stream = f->watched.items[i];
		const struct stream *s = f->run->streams.items[stream];
		struct tally *t = &scope_tally(f, scope, stream)->tally;

		if (scope->is_range && s->is_of_launches)
			scope_launches_set_tally(&scope->launches, launch_stream_of(s), t);
		tally_finish(t, s);
	}
}

static int end_run(struct figures *f, int64_t end_ns, struct error *err)
{
	size_t kept = 0;

	if (timeline_end(f->timeline, end_ns, err) < 0 || apply_labels(f, end_ns, err) < 0)
		return -1;
	advance(f, TIMELINE_END, end_ns);
	visits_end_ranges(&f->visits, end_ns);
	visits_end_phase(&f->visits, end_ns);
	leave(f, f->scopes.items[0]);
	f->scopes.items[0]->end_ns = end_ns;
	add_length(f, f->scopes.items[0], end_ns);
	for (size_t i = 0; i < f->scopes.count; i++) {
		struct scope *scope = f->scopes.items[i];

		if (!scope->visits && !scope->unbalanced) {
			scope_free(scope);
			continue;
		}
		finish_scope(f, scope);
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

	if (f->counts_launches)
		calls_take(&f->calls, event);
	switch (event->type) {
	case LOG_READING:
		timeline_read(f->timeline, &event->readings);
		losses_read(&f->losses, &event->readings);
		return 0;
	case LOG_RUN_BEGIN:
		begin_run(f, event->run);
		return 0;
	case LOG_STREAM:
		add_stream(f, event, is_needed);
		return scopes_check_late_stream(f, err);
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
