#include "analyze/figures/figures.h"

#include <math.h>

#include "common/base/clock.h"
#include "common/cli/cli.h"

/* An error that lists the phases has room for no more than this. */
#define MAX_NAMES_OFFERED 1000

static void scope_free(struct scope *scope)
{
	for (size_t i = 0; i < scope->tallies.count; i++) {
		struct scope_tally *t = (struct scope_tally *)scope->tallies.items[i];

		if (t)
			tally_detail_free(&t->detail);
		free(t);
	}
	free(scope->tallies.items);
	free(scope->lengths.all.items);
	free(scope->launches.devices.items);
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
	losses_free(&f->losses);
	timeline_free(f->timeline);
	names_clear(&f->scope_keys);
	event_queue_clear(&f->labels);
	visits_clear(&f->visits);
	calls_clear(&f->calls);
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

static bool is_wanted_range(const struct figures *f, const char *name)
{
	struct selection *phases = f->options.phases;
	AUTO_FREE char *long_name = xasprintf("%s (range)", name);

	for (size_t i = 0; phases && i < phases->patterns.count; i++)
		if (pattern_matches(phases->patterns.items[i].text, name) ||
		    pattern_matches(phases->patterns.items[i].text, long_name))
			return true;
	if (!phases || !phases->patterns.count)
		return true;
	if (phases->offered.count < MAX_NAMES_OFFERED)
		names_add(&phases->offered, name);
	return false;
}

static bool has_room_for(struct figures *f, bool is_range, const char *name)
{
	size_t count = f->name_counts[is_range];

	if (count < FIGURES_MAX_SCOPES && (count + 1) * f->watched.count <= FIGURES_MAX_TALLIES) {
		f->name_counts[is_range]++;
		return true;
	}
	if (!f->has_too_many_names)
		cli_warn_partial(
			"run %d is over the limit of %d names of %s, or %d names times streams, so '%.100s' and later names are left out; %s",
			f->run->number, FIGURES_MAX_SCOPES, is_range ? "ranges" : "phases",
			FIGURES_MAX_TALLIES, name,
			f->options.fold_numbers
				? "let steps that repeat share a name"
				: "--fold-numbers makes one of names that differ only in digits");
	f->has_too_many_names = true;
	return false;
}

static struct scope *add_scope(struct figures *f, enum scope_kind kind, const char *name)
{
	AUTO_FREE char *key = scope_key(kind, name);
	struct scope *scope = xcalloc(1, sizeof(*scope));

	*scope = (struct scope){ .name = xstrdup(name),
				 .is_range = kind == SCOPE_RANGE,
				 .start_ns = f->taken_ns };
	names_add(&f->scope_keys, key);
	return *ARRAY_ADD(f->scopes) = scope;
}

/* NULL if the name is left out. */
static struct scope *find_scope(struct figures *f, enum scope_kind kind, const char *name)
{
	AUTO_FREE char *key = scope_key(kind, name);
	size_t index = names_find(&f->scope_keys, key);

	if (index != NAMES_NONE)
		return f->scopes.items[index];
	if ((kind == SCOPE_RANGE && !is_wanted_range(f, name)) ||
	    !has_room_for(f, kind == SCOPE_RANGE, name))
		return NULL;
	return add_scope(f, kind, name);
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
	struct scope_tally *t = tally_in(f, scope, stream);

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
				  &tally_in(f, scope, f->watched.items[i])->follower);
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

	stop_following(f, all);
	start_following(f, all);
	start->visits = 1;
	start->end_ns = start->duration_ns = all->duration_ns;
	add_length(f, start, start->duration_ns);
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
		find_scope(f, SCOPE_RANGE, f->options.fold_numbers ? fold_numbers(name) : name);
	if (!never_begun)
		return;
	mark_edge(f, never_begun);
	never_begun->unbalanced = true;
}

/* Names cannot be left out once they have figures, so streams that come after them are refused. */
static int check_late_stream(const struct figures *f, struct error *err)
{
	if (f->scopes.count * f->watched.count <= (size_t)3 * FIGURES_MAX_TALLIES)
		return 0;
	return error_set(
		err, STATUS_FAILED,
		"run %d adds streams past the limit of %d names of phases and ranges times streams; choose streams with -e, or use --fold-numbers",
		f->run->number, FIGURES_MAX_TALLIES);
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
	enter(f, add_scope(f, SCOPE_RUN, PHASE_ALL));
	add_scope(f, SCOPE_PHASE, PHASE_START);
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
				&tally_in(f, scope, event->stream.id)->tally, launch_stream_of(s),
				scope->duration_ns +
					(scope->depth ? f->taken_ns - scope->since_ns : 0));
	}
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
		const struct stream *s = f->run->streams.items[stream];
		struct tally *t = &tally_in(f, scope, stream)->tally;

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
		return check_late_stream(f, err);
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

bool scope_has_loss(const struct figures *f, const struct scope *scope, uint32_t stream)
{
	const struct stream *s = f->run->streams.items[stream];

	/* A program's counts travel with its labels. */
	if (s->flags & STREAM_INSTANT && !s->is_of_launches && f->losses.of_labels)
		return true;
	/* A counter's next reading makes up for those that were lost. */
	return s->kind != KIND_COUNTER &&
	       losses_touch(&f->losses, stream, scope->start_ns, scope->end_ns);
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
