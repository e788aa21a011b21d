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
		b->stream = NULL;
		b->result = NAN;
	} else if (is_result(event) && !strcmp(event->attribute->key, name)) {
		b->result = number_to_double(event->attribute->value);
		b->was_result = true;
	} else if (event->type == LOG_STREAM) {
		const struct stream *s = event->stream.definition;

		/* A stream's own name wins over another's alias. */
		if (b->stream && !strcmp(b->stream->name, name))
			return false;
		if (strcmp(s->name, name) != 0 && (b->stream || strcmp(s->alias, name) != 0))
			return false;
		b->stream = s;
		b->id = event->stream.id;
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

static int check_one(const struct derived *d, struct error *err)
{
	const char *result = NULL, *rate = NULL;

	for (size_t i = 0; i < d->expression.terms.count; i++) {
		const struct term *term = &d->expression.terms.items[i];
		const struct binding *b = &d->bindings[i];

		if (b->stream && b->stream->kind == KIND_STATE)
			return error_set(err, STATUS_FAILED,
					 "--derive %s: %s is a state, not a number",
					 d->expression.name, term->name);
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

	const struct tally *tally = b->id < s->tally_count ? s->tallies[b->id] : NULL;
	enum figure figure = term->figure == FIGURE_MEAN ? s->mean : term->figure;
	return tally ? tally_figure(tally, b->stream, figure, s->duration_ns) : NAN;
}

double derived_value(const struct derived *d, const struct stretch *stretch)
{
	for (size_t i = 0; i < d->expression.terms.count; i++)
		d->values[i] = term_value(&d->expression.terms.items[i], &d->bindings[i], stretch);
	return expression_evaluate(&d->expression, d->values,
				   seconds_from_ns(stretch->duration_ns));
}
