#include "analyze/figures/derive.h"

#include <math.h>

#include "common/base/clock.h"
#include "common/cli/selection.h"
#include "common/value/unit.h"

int derive_add(struct derivations *d, const char *text, struct error *err)
{
	struct derived *added = ARRAY_ADD(*d);

	if (expression_parse(&added->expression, text, err) < 0)
		return -1;
	added->bindings = xcalloc(added->expression.terms.count, sizeof(*added->bindings));
	added->values = xcalloc(added->expression.terms.count, sizeof(*added->values));
	for (const struct derived *other = d->items; other < added; other++)
		if (!strcmp(other->expression.name, added->expression.name))
			return error_set(err, STATUS_USAGE, "--derive: %s is defined twice",
					 other->expression.name);
	return 0;
}

void derive_free(struct derivations *d)
{
	for (size_t i = 0; i < d->count; i++) {
		for (size_t k = 0; d->items[i].bindings && k < d->items[i].expression.terms.count;
		     k++)
			free(d->items[i].bindings[k].streams.items);
		expression_free(&d->items[i].expression);
		free(d->items[i].bindings);
		free(d->items[i].values);
	}
	free(d->items);
	names_clear(&d->offered);
}

static bool is_result(const struct log_event *event)
{
	return event->type == LOG_ATTRIBUTE && event->attribute->kind == ATTRIBUTE_RESULT;
}

static bool bind(struct binding *b, const char *name, const struct log_event *event)
{
	if (event->type == LOG_RUN_BEGIN) {
		b->streams.count = 0;
		b->stream = NULL;
		b->result = NAN;
	} else if (is_result(event) && !strcmp(event->attribute->key, name)) {
		b->result = number_to_double(event->attribute->value);
		b->was_result = true;
	} else if (event->type == LOG_STREAM) {
		const struct stream *s = event->stream.definition;
		bool is_own_name = !strcmp(s->name, name);

		if (b->stream && !strcmp(b->stream->name, name))
			return false;
		if (!pattern_matches(name, s->name) && !pattern_matches(name, s->alias))
			return false;
		/* A stream's own name wins over another's alias, and over a glob. */
		if (is_own_name)
			b->streams.count = 0;
		else if (b->stream && !pattern_is_glob(name))
			return false;
		*ARRAY_ADD(b->streams) = (struct bound_stream){ s, event->stream.id };
		b->stream = b->streams.items->stream;
		b->was_stream = true;
		return true;
	}
	return false;
}

bool derive_follow(struct derivations *d, const struct log_event *event)
{
	bool needed = false;

	if (!d->count || event->type > LOG_STREAM)
		return false;
	if (event->type == LOG_STREAM)
		names_add(&d->offered, event->stream.definition->name);
	else if (is_result(event))
		names_add(&d->offered, event->attribute->key);
	for (struct derived *e = d->items; e < d->items + d->count; e++)
		for (size_t i = 0; i < e->expression.terms.count; i++)
			needed |= bind(&e->bindings[i], e->expression.terms.items[i].name, event);
	return needed;
}

/* A glob's streams are added up or compared, so they must be of one unit. */
static int check_streams(const struct derived *d, const struct binding *b, struct error *err)
{
	for (size_t i = 0; i < b->streams.count; i++) {
		const struct stream *first = b->stream, *s = b->streams.items[i].stream;
		AUTO_FREE char *first_unit = stream_mean_unit(first);
		AUTO_FREE char *unit = stream_mean_unit(s);

		if (s->kind == KIND_STATE)
			return error_set(err, STATUS_FAILED,
					 "--derive %s: %s is a state, not a number",
					 d->expression.name, s->name);
		if (strcmp(unit, first_unit) != 0 ||
		    stream_is_cumulative(s) != stream_is_cumulative(first))
			return error_set(
				err, STATUS_FAILED,
				"--derive %s: a glob matches both %s and %s, which are not of one kind and unit; narrow it",
				d->expression.name, first->name, s->name);
	}
	return 0;
}

static int check_one(const struct derived *d, struct error *err)
{
	const char *result = NULL, *rate = NULL;

	for (size_t i = 0; i < d->expression.terms.count; i++) {
		const struct term *term = &d->expression.terms.items[i];
		const struct binding *b = &d->bindings[i];

		if (check_streams(d, b, err) < 0)
			return -1;
		if (b->stream && term->is_bare && stream_is_cumulative(b->stream))
			rate = term->name;
		if (!b->stream && !isnan(b->result))
			result = term->name;
	}
	if (!result || !rate)
		return 0;

	bool quotes = expression_needs_braces(rate);
	const char *open = quotes ? "({" : "(", *close = quotes ? "})" : ")";
	return error_set(
		err, STATUS_FAILED,
		"--derive %s: %s is a result for the whole run, but %s alone means its rate; "
		"write total%s%s%s, or mean%s%s%s if the rate is meant",
		d->expression.name, result, rate, open, rate, close, open, rate, close);
}

int derive_check_run(const struct derivations *d, struct error *err)
{
	for (size_t i = 0; i < d->count; i++)
		if (check_one(&d->items[i], err) < 0)
			return -1;
	return 0;
}

static int unknown_name(const struct derivations *d, const char *name, struct error *err)
{
	size_t size = strlen(name);

	for (size_t i = 0; i < d->offered.count; i++) {
		const char *known = d->offered.items[i].text;

		if (!strncmp(known, name, size) && known[size] && strchr("-+*/ ", known[size]))
			return error_set(
				err, STATUS_FAILED,
				"--derive: nothing is named '%s'; write {%s} for a name that holds an operator",
				name, known);
	}
	error_no_match(err, "stream or result", name, &d->offered);
	return error_set(err, STATUS_FAILED, "--derive: %s", err->text);
}

int derive_check_names(const struct derivations *d, struct error *err)
{
	for (const struct derived *e = d->items; e && e < d->items + d->count; e++)
		for (size_t i = 0; i < e->expression.terms.count; i++)
			if (!e->bindings[i].was_stream && !e->bindings[i].was_result)
				return unknown_name(d, e->expression.terms.items[i].name, err);
	return 0;
}

bool derived_is_of_results(const struct derived *d)
{
	for (size_t i = 0; i < d->expression.terms.count; i++)
		if (d->bindings[i].stream)
			return false;
	return d->expression.terms.count;
}

static double term_value(const struct term *term, const struct binding *b, const struct stretch *s)
{
	if (!b->stream)
		return s->is_part && !strcmp(term->name, RESULT_WALL)
			       ? seconds_from_ns(s->duration_ns)
			       : b->result;

	enum figure figure = term->figure == FIGURE_MEAN ? s->mean : term->figure;
	double all = 0;

	for (size_t i = 0; i < b->streams.count; i++) {
		const struct bound_stream *bound = &b->streams.items[i];
		const struct tally *tally =
			bound->id < s->tally_count ? s->tallies[bound->id] : NULL;
		double value =
			tally ? tally_figure(tally, bound->stream, figure, s->duration_ns) : NAN;

		/* Seven GPUs' energy must not pass for that of eight. */
		if (isnan(value))
			return NAN;
		all = !i		     ? value
		      : figure == FIGURE_MIN ? fmin(all, value)
		      : figure == FIGURE_MAX ? fmax(all, value)
					     : all + value;
	}
	return term->figure == FIGURE_MEAN ? all / (double)b->streams.count : all;
}

double derived_value(const struct derived *d, const struct stretch *stretch)
{
	for (size_t i = 0; i < d->expression.terms.count; i++)
		d->values[i] = term_value(&d->expression.terms.items[i], &d->bindings[i], stretch);
	return expression_evaluate(&d->expression, d->values,
				   seconds_from_ns(stretch->duration_ns));
}
