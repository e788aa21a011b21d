#include "analyze/plot/chart.h"

#include <math.h>

#include "common/base/clock.h"

#define MAX_NAMES 100000
#define LONE_WEIGHT 0x1p-20 /* of a reading that covers no time */

struct line *chart_add_line(struct chart *c, const struct stream *stream, const char *run)
{
	struct line *line = xcalloc(1, sizeof(*line));
	AUTO_FREE char *unit = curve_unit(stream);

	*line = (struct line){ xstrdup(stream->name),
			       run ? xstrdup(run) : NULL,
			       names_add(&c->units, unit),
			       curve_is_running_total(stream),
			       stream->is_of_launches && stream->kind == KIND_COUNTER,
			       xcalloc(CHART_CELLS, sizeof(*line->cells)) };
	*ARRAY_ADD(c->lines) = line;
	return line;
}

struct strip *chart_add_strip(struct chart *c, const char *title, enum strip_kind kind)
{
	struct strip *strip = xcalloc(1, sizeof(*strip));

	*strip =
		(struct strip){ xstrdup(title), kind, xcalloc(CHART_CELLS, sizeof(*strip->cells)) };
	*ARRAY_ADD(c->strips) = strip;
	return strip;
}

uint32_t chart_name(struct chart *c, const char *name)
{
	bool fits = c->names.count < MAX_NAMES || names_find(&c->names, name) != NAMES_NONE;

	return (uint32_t)names_add(&c->names, fits ? name : "(others)");
}

void chart_free(struct chart *c)
{
	for (size_t i = 0; i < c->lines.count; i++) {
		free(c->lines.items[i]->name);
		free(c->lines.items[i]->run);
		free(c->lines.items[i]->cells);
		free(c->lines.items[i]);
	}
	for (size_t i = 0; i < c->strips.count; i++) {
		free(c->strips.items[i]->title);
		free(c->strips.items[i]->cells);
		free(c->strips.items[i]);
	}
	free(c->lines.items);
	free(c->strips.items);
	names_clear(&c->units);
	names_clear(&c->names);
}

struct extent extents_joined(struct extent a, struct extent b)
{
	if (a.weight == 0 || b.weight == 0)
		return a.weight == 0 ? b : a;
	return (struct extent){ a.min < b.min ? a.min : b.min, a.max > b.max ? a.max : b.max,
				a.sum + b.sum, a.weight + b.weight };
}

/* Boyer-Moore majority vote: weight for another name is subtracted from the leader's. */
static struct vote counted(struct vote a, struct vote b)
{
	struct vote winner = a.lead_ns > b.lead_ns ? a : b;

	winner.lead_ns = a.name == b.name ? a.lead_ns + b.lead_ns : fabsf(a.lead_ns - b.lead_ns);
	if (winner.lead_ns == 0 && a.lead_ns > 0)
		winner.lead_ns = 1;
	return winner;
}

static void double_cells(struct chart *c)
{
	for (size_t i = 0; i < c->lines.count; i++) {
		struct extent *cells = c->lines.items[i]->cells;

		for (size_t k = 0; k < CHART_CELLS / 2; k++)
			cells[k] = extents_joined(cells[2 * k], cells[2 * k + 1]);
		memset(cells + CHART_CELLS / 2, 0, CHART_CELLS / 2 * sizeof(*cells));
	}
	for (size_t i = 0; i < c->strips.count; i++) {
		struct vote *cells = c->strips.items[i]->cells;

		for (size_t k = 0; k < CHART_CELLS / 2; k++)
			cells[k] = counted(cells[2 * k], cells[2 * k + 1]);
		memset(cells + CHART_CELLS / 2, 0, CHART_CELLS / 2 * sizeof(*cells));
	}
	c->shift++;
}

static void drop_first(void *cells, size_t cell_size, int64_t count)
{
	size_t size = CHART_CELLS * cell_size;
	size_t dropped = (size_t)min_ns(count, CHART_CELLS) * cell_size;

	memmove(cells, (char *)cells + dropped, size - dropped);
	memset((char *)cells + size - dropped, 0, dropped);
}

static void drop_cells(struct chart *c, int64_t count)
{
	for (size_t i = 0; i < c->lines.count; i++)
		drop_first(c->lines.items[i]->cells, sizeof(struct extent), count);
	for (size_t i = 0; i < c->strips.count; i++)
		drop_first(c->strips.items[i]->cells, sizeof(struct vote), count);
	c->dropped_cells += count;
}

static int64_t cell_at(const struct chart *c, int64_t time_ns)
{
	return (time_ns >> c->shift) - c->dropped_cells;
}

void chart_reach(struct chart *c, int64_t time_ns)
{
	while (cell_at(c, time_ns) >= CHART_CELLS) {
		/* Half of the cells are kept, once that many hold the window. */
		if (c->window_ns && c->window_ns >> c->shift < CHART_CELLS / 2)
			drop_cells(c, cell_at(c, time_ns) - CHART_CELLS / 2);
		else
			double_cells(c);
	}
	c->end_ns = max_ns(c->end_ns, time_ns);
}

static int64_t first_kept_ns(const struct chart *c)
{
	return c->dropped_cells << c->shift;
}

static double value_at(const struct segment *s, int64_t time_ns)
{
	if (time_ns == s->to_ns)
		return s->last;
	return s->first + (s->last - s->first) * (double)(time_ns - s->from_ns) /
				  (double)(s->to_ns - s->from_ns);
}

static int64_t cell_end_ns(const struct chart *c, int64_t time_ns)
{
	return ((time_ns >> c->shift) + 1) << c->shift;
}

void chart_draw(struct chart *c, struct line *line, struct segment s)
{
	/* Past this, sums and differences would overflow. */
	if (!(fabs(s.first) < 1e250 && fabs(s.last) < 1e250))
		return;
	chart_reach(c, s.to_ns);

	int64_t from_ns = max_ns(s.from_ns, first_kept_ns(c));
	if (from_ns > s.to_ns)
		return;

	double first = from_ns == s.from_ns ? s.first : value_at(&s, from_ns);
	do {
		struct extent *cell = &line->cells[cell_at(c, from_ns)];
		int64_t to_ns = min_ns(cell_end_ns(c, from_ns), s.to_ns);
		double weight = to_ns > from_ns ? (double)(to_ns - from_ns) : LONE_WEIGHT;
		double last = value_at(&s, to_ns);

		*cell = extents_joined(*cell,
				       (struct extent){ first < last ? first : last,
							first > last ? first : last,
							(first + last) / 2 * weight, weight });
		first = last;
		from_ns = to_ns;
	} while (from_ns < s.to_ns);
}

void chart_mark(struct chart *c, struct strip *strip, uint32_t name, int64_t from_ns, int64_t to_ns)
{
	chart_reach(c, to_ns);
	from_ns = max_ns(from_ns, first_kept_ns(c));
	while (from_ns < to_ns) {
		struct vote *cell = &strip->cells[cell_at(c, from_ns)];
		int64_t end_ns = min_ns(cell_end_ns(c, from_ns), to_ns);

		*cell = counted(*cell, (struct vote){ name, (float)(end_ns - from_ns) });
		from_ns = end_ns;
	}
}

struct cell_range {
	size_t first, end;
};

/* Every cell is in some column, and every column has a cell. */
static struct cell_range cells_of(const struct chart *c, int column, int columns)
{
	int64_t start_ns = chart_start_ns(c);
	double cells_a_column = ldexp((double)(c->end_ns - start_ns), -c->shift) / columns;
	double start = (double)cell_at(c, start_ns);
	size_t last = (size_t)cell_at(c, c->end_ns);
	size_t first = (size_t)fmin(round(start + column * cells_a_column), (double)last);
	size_t end = column + 1 == columns
			     ? last + 1
			     : (size_t)fmin(round(start + (column + 1) * cells_a_column),
					    (double)last + 1);

	return (struct cell_range){ first, end > first ? end : first + 1 };
}

struct extent chart_column(const struct chart *c, const struct line *line, int column, int columns)
{
	struct extent all = { 0 };

	for (struct cell_range r = cells_of(c, column, columns); r.first < r.end; r.first++)
		all = extents_joined(all, line->cells[r.first]);
	if (line->is_on_or_off && columns > 1 && all.weight > 0)
		all.min = all.max = all.sum / all.weight;
	return all;
}

uint32_t chart_name_in(const struct chart *c, const struct strip *strip, int column, int columns)
{
	struct vote all = { 0 };

	for (struct cell_range r = cells_of(c, column, columns); r.first < r.end; r.first++)
		all = counted(all, strip->cells[r.first]);
	return all.lead_ns > 0 ? all.name : CHART_NOTHING;
}

bool chart_next_stripe(const struct chart *c, const struct strip *strip, int columns,
		       struct stripe *stripe)
{
	if (stripe->to == columns)
		return false;
	stripe->from = stripe->to++;
	stripe->name = chart_name_in(c, strip, stripe->from, columns);
	while (stripe->to < columns && chart_name_in(c, strip, stripe->to, columns) == stripe->name)
		stripe->to++;
	return true;
}
