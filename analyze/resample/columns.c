#include "analyze/resample/columns.h"

#include <limits.h>

#include "common/value/unit.h"

static struct grid_column *add_column(struct grid_columns *c, const char *name, const char *unit,
				      int rank)
{
	struct grid_column *column = xcalloc(1, sizeof(*column));

	*column = (struct grid_column){
		.name = xstrdup(name), .unit = xstrdup(unit), .rank = rank, .digits = DIGITS_DERIVED
	};
	*ARRAY_ADD(*c) = column;
	return column;
}

static struct grid_column *claim_reserved(struct grid_columns *c, const struct stream *s,
					  const char *unit)
{
	for (size_t i = 0; c->fixed && i < c->count; i++) {
		struct grid_column *column = c->items[i];

		if (!column->is_reserved ||
		    (strcmp(column->name, s->name) != 0 && strcmp(column->name, s->alias) != 0))
			continue;
		column->is_reserved = false;
		free(column->unit);
		column->unit = xstrdup(unit);
		return column;
	}
	return NULL;
}

/* Runs share a column where name and unit agree. Two such streams in one run get a column each. */
static struct grid_column *column_for(struct grid_columns *c, const struct stream *s,
				      const char *unit, int rank)
{
	for (int twin = 0;; twin++) {
		AUTO_FREE char *key = xasprintf("%d %zu %s%s", twin, strlen(unit), unit, s->name);
		size_t index = names_find(&c->keys, key);
		struct grid_column *column = index == NAMES_NONE ? NULL : c->by_key.items[index];

		if (!column) {
			column = c->fixed ? claim_reserved(c, s, unit)
					  : add_column(c, s->name, unit, rank);
			if (column) {
				names_add(&c->keys, key);
				*ARRAY_ADD(c->by_key) = column;
			}
		}
		if (!column || !column->stream)
			return column;
	}
}

bool columns_attach(struct grid_columns *c, const struct stream *s, uint32_t id, enum figure figure,
		    int rank)
{
	bool is_total = figure == FIGURE_TOTAL && s->kind != KIND_STATE;
	AUTO_FREE char *unit = is_total ? stream_total_unit(s) : stream_mean_unit(s);
	struct grid_column *column = column_for(c, s, unit, rank);

	if (!column)
		return false;
	column->stream = s;
	column->id = id;
	column->had_value = false;
	if (figure == FIGURE_HOLD && !stream_is_cumulative(s))
		column->digits = DIGITS_RAW;
	return true;
}

void columns_detach_all(struct grid_columns *c)
{
	for (size_t i = 0; i < c->count; i++)
		c->items[i]->stream = NULL;
}

void columns_reserve(struct grid_columns *c, const char *name, int rank)
{
	for (size_t i = 0; i < c->count; i++)
		if (!strcmp(c->items[i]->name, name))
			return;
	add_column(c, name, "", rank)->is_reserved = true;
}

void columns_add_derived(struct grid_columns *c, const struct derived *derived)
{
	add_column(c, derived->expression.name, derived->expression.unit, INT_MAX)->derived =
		derived;
}

void columns_sort(struct grid_columns *c)
{
	for (size_t i = 1; i < c->count; i++) {
		struct grid_column *column = c->items[i];
		size_t at = i;

		for (; at && c->items[at - 1]->rank > column->rank; at--)
			c->items[at] = c->items[at - 1];
		c->items[at] = column;
	}
}

void columns_free(struct grid_columns *c)
{
	for (size_t i = 0; i < c->count; i++) {
		free(c->items[i]->name);
		free(c->items[i]->unit);
		free(c->items[i]);
	}
	free(c->items);
	free(c->by_key.items);
	names_clear(&c->keys);
}
