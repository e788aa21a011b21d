#include "analyze/figures/scopes.h"

#include <math.h>

#include "common/cli/cli.h"

/* An error that lists the phases has room for no more than this. */
#define MAX_NAMES_OFFERED 1000

void scope_free(struct scope *scope)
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

struct scope_tally *scope_tally(const struct figures *f, struct scope *scope, uint32_t stream)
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

struct scope *scopes_add(struct figures *f, enum scope_kind kind, const char *name)
{
	AUTO_FREE char *key = scope_key(kind, name);
	struct scope *scope = xcalloc(1, sizeof(*scope));

	*scope = (struct scope){ .name = xstrdup(name),
				 .is_range = kind == SCOPE_RANGE,
				 .start_ns = f->taken_ns };
	names_add(&f->scope_keys, key);
	return *ARRAY_ADD(f->scopes) = scope;
}

struct scope *scopes_find(struct figures *f, enum scope_kind kind, const char *name)
{
	AUTO_FREE char *key = scope_key(kind, name);
	size_t index = names_find(&f->scope_keys, key);

	if (index != NAMES_NONE)
		return f->scopes.items[index];
	if ((kind == SCOPE_RANGE && !is_wanted_range(f, name)) ||
	    !has_room_for(f, kind == SCOPE_RANGE, name))
		return NULL;
	return scopes_add(f, kind, name);
}

int scopes_check_late_stream(const struct figures *f, struct error *err)
{
	if (f->scopes.count * f->watched.count <= (size_t)3 * FIGURES_MAX_TALLIES)
		return 0;
	return error_set(
		err, STATUS_FAILED,
		"run %d adds streams past the limit of %d names of phases and ranges times streams; choose streams with -e, or use --fold-numbers",
		f->run->number, FIGURES_MAX_TALLIES);
}

void scope_settle_name(const struct figures *f, struct scope *scope)
{
	AUTO_FREE char *as_phase = scope_key(SCOPE_PHASE, scope->name);
	bool clashes = scope != f->scopes.items[0] &&
		       (!strcmp(scope->name, PHASE_ALL) ||
			(scope->is_range && names_find(&f->scope_keys, as_phase) != NAMES_NONE));

	if (clashes) {
		char *name = xasprintf("%s (%s)", scope->name, scope->is_range ? "range" : "phase");

		free(scope->name);
		scope->name = name;
	}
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
