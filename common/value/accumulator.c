#include "common/value/accumulator.h"

#include <math.h>

#include "common/base/clock.h"
#include "common/value/unit.h"

/* Inlines all that a function calls, so that a loop keeps only the work whose result it uses. */
#define FLATTEN __attribute__((flatten))

void tally_init(struct tally *t, struct tally_detail *detail)
{
	*t = (struct tally){ detail, .min = INFINITY, .max = -INFINITY, .linear = NAN,
			     .hold = NAN };
}

void tally_detail_free(struct tally_detail *detail)
{
	free(detail->distribution.items);
	free(detail->state_ns.items);
}

void tally_copy(struct tally *to, const struct tally *from)
{
	struct tally_detail *detail = to->detail;

	*to = *from;
	to->detail = detail;
	if (!detail)
		return;
	*detail = *from->detail;
	detail->distribution.items =
		xmemdup(detail->distribution.items,
			detail->distribution.capacity * sizeof(struct weighted));
	detail->state_ns.items =
		xmemdup(detail->state_ns.items, detail->state_ns.capacity * sizeof(int64_t));
}

/* Compensated summation, so that a count split over many spans adds up to a whole number. */
static void add_to_total(struct tally *t, double amount)
{
	double sum = t->total + amount, taken = sum - t->total;

	t->total_error += (t->total - (sum - taken)) + (amount - taken);
	t->total = sum;
	t->has_total = true;
}

static void widen(struct tally *t, double value)
{
	t->min = value < t->min ? value : t->min;
	t->max = value > t->max ? value : t->max;
}

static void weigh(struct tally *t, double value, int64_t length_ns)
{
	if (t->detail && length_ns > 0)
		distribution_add(&t->detail->distribution, value, (double)length_ns);
}

static void add_lone(struct tally *t, const struct piece *p)
{
	double value = p->span->last;

	/* If the readings cover no time, percentiles weigh each reading equally. */
	if (t->detail && !t->covered_ns)
		distribution_add(&t->detail->distribution, value, 0x1p-60);
	t->lone_sum += value;
	t->lone_count++;
	widen(t, value);
	if (p->is_first && p->from_ns == p->to_ns)
		t->linear = t->hold = value;
}

static void add_line(struct tally *t, const struct piece *p)
{
	const struct span *s = p->span;
	int64_t length_ns = p->to_ns - p->from_ns;

	if (length_ns) {
		double first = span_line_at(s, p->from_ns), last = span_line_at(s, p->to_ns);
		int64_t middle_ns = s->from_ns + (s->to_ns - s->from_ns) / 2;

		add_to_total(t, (first + last) / 2 * (double)length_ns);
		t->covered_ns += length_ns;
		widen(t, first);
		widen(t, last);
		/* For percentiles, a reading stands for the time that is nearest to it. */
		weigh(t, s->first, min_ns(p->to_ns, middle_ns) - p->from_ns);
		weigh(t, s->last, p->to_ns - max_ns(p->from_ns, middle_ns));
		if (p->is_first) {
			t->linear = first;
			t->hold = s->first;
		}
	}
	if (p->has_reading)
		add_lone(t, p);
}

static int64_t middle_of(const struct point *line)
{
	return line[0].time_ns + ((line[1].time_ns - line[0].time_ns) >> 1);
}

/* A reading that two lines share is weighed once, for both. */
static void weigh_lines(struct tally *t, const struct point *points, size_t count)
{
	const struct point *end = points + count;
	int64_t from_ns = middle_of(points);

	weigh(t, points->value, from_ns - points->time_ns);
	for (const struct point *p = points + 1; p < end;) {
		struct weighted items[DISTRIBUTION_AT_ONCE];
		size_t taken = (size_t)min_ns(end - p, DISTRIBUTION_AT_ONCE);

		for (size_t i = 0; i < taken; i++, p++) {
			int64_t to_ns = middle_of(p);

			items[i] = (struct weighted){ p->value, (double)(to_ns - from_ns) };
			from_ns = to_ns;
		}
		distribution_add_many(&t->detail->distribution, items, taken);
	}
	weigh(t, end->value, end->time_ns - from_ns);
}

/* add_line() for whole spans, with the sums in registers. */
static void add_lines(struct tally *t, const struct point *points, size_t count)
{
	double area = 0, min = points->value, max = points->value;

	for (const struct point *p = points; p < points + count; p++) {
		area += (p[0].value + p[1].value) * (double)(p[1].time_ns - p[0].time_ns);
		min = p[1].value < min ? p[1].value : min;
		max = p[1].value > max ? p[1].value : max;
	}
	add_to_total(t, area / 2);
	t->covered_ns += points[count].time_ns - points[0].time_ns;
	widen(t, min);
	widen(t, max);
	if (t->detail)
		weigh_lines(t, points, count);
}

static void add_step(struct tally *t, const struct piece *p)
{
	int64_t length_ns = p->to_ns - p->from_ns;
	double value = p->span->last;

	if (!length_ns) {
		add_lone(t, p);
		return;
	}
	add_to_total(t, value * (double)length_ns);
	t->covered_ns += length_ns;
	widen(t, value);
	weigh(t, value, length_ns);
	if (p->is_first)
		t->linear = t->hold = value;
}

static void add_held(struct tally *t, const struct piece *p)
{
	int64_t length_ns = p->to_ns - p->from_ns;
	double state = length_ns ? p->span->first : p->span->last;

	if (p->is_first || isnan(t->hold))
		t->hold = state;
	t->covered_ns += length_ns;
	if (!t->detail)
		return;

	size_t number = (size_t)state;
	ARRAY_RESERVE(t->detail->state_ns, number + 1);
	if (number >= t->detail->state_ns.count)
		t->detail->state_ns.count = number + 1;
	t->detail->state_ns.items[number] += length_ns;
}

static double rate_of(double mass, int64_t length_ns, double rate_scale)
{
	return mass * rate_scale * (double)NS_PER_S / (double)length_ns;
}

static void observe_group(struct tally *t, const struct rate_group *group, double rate_scale)
{
	if (!group->length_ns)
		return;

	double rate = rate_of(group->mass, group->length_ns, rate_scale);
	widen(t, rate);
	weigh(t, rate, group->length_ns);
}

/* The last full group is held back, so that a short remainder at the end can be added to it. */
static void add_rate(struct tally *t, const struct piece *p)
{
	/* Where a span was cut in two, as by a watermark, must make no difference. */
	bool is_rest_of_last = !t->group.length_ns && t->last_group.length_ns &&
			       p->from_ns == t->rated_ns && p->from_ns > p->span->from_ns;
	struct rate_group *group = is_rest_of_last ? &t->last_group : &t->group;

	t->rated_ns = p->to_ns;
	group->mass += p->mass;
	group->length_ns += p->to_ns - p->from_ns;
	if (is_rest_of_last)
		return;
	group->has_short |= p->span->flags & SPAN_SHORT;
	if (!group->length_ns || (group->has_short && group->length_ns < p->shortest_rate_ns))
		return;
	observe_group(t, &t->last_group, p->rate_scale);
	t->last_group = *group;
	*group = (struct rate_group){ 0 };
}

static void add_mass(struct tally *t, const struct piece *p)
{
	const struct span *s = p->span;
	int64_t length_ns = p->to_ns - p->from_ns;

	add_to_total(t, p->mass);
	if (s->flags & SPAN_OVER_GAP) {
		t->gap_total += p->mass;
		t->gap_ns += length_ns;
		return;
	}
	t->covered_ns += length_ns;
	if (s->flags & SPAN_REPEAT) {
		/* Several readings share one stamp, so their increase is added to the rate that
		 * follows. */
		t->group.mass += p->mass;
		t->hold = p->is_first && p->mass != 0 ? INFINITY : t->hold;
	}
	if (s->to_ns == s->from_ns)
		return;
	add_rate(t, p);
	if (p->is_first && length_ns && !isinf(t->hold))
		t->hold = s->flags & SPAN_SHORT
				  ? INFINITY
				  : rate_of(s->last, s->to_ns - s->from_ns, p->rate_scale);
}

void tally_add(struct tally *t, const struct piece *p)
{
	t->readings += p->has_reading ? p->span->readings : 0;
	t->estimated |= p->span->flags & SPAN_ESTIMATED;
	switch ((enum span_shape)p->span->shape) {
	case SPAN_LINE:
		add_line(t, p);
		break;
	case SPAN_HELD:
		add_held(t, p);
		break;
	case SPAN_STEP:
		add_step(t, p);
		break;
	case SPAN_MASS:
		add_mass(t, p);
		break;
	case SPAN_TAIL:
		if (p->is_first)
			t->hold = p->span->last;
		break;
	case SPAN_NOTHING:
		break;
	}
}

FLATTEN void tally_add_chain(struct tally *t, const struct chain *c, const struct piece *like)
{
	if (c->shape == SPAN_LINE) {
		t->readings += c->count * c->readings;
		t->estimated |= c->flags & SPAN_ESTIMATED;
		add_lines(t, c->points, c->count);
		return;
	}
	for (size_t i = 0; i < c->count; i++) {
		struct span s = chain_span(c, i);

		tally_add(t, &(struct piece){ &s, s.from_ns, s.to_ns, s.last, .has_reading = true,
					      .rate_scale = like->rate_scale,
					      .shortest_rate_ns = like->shortest_rate_ns });
	}
}

void tally_finish(struct tally *t, const struct stream *s)
{
	if (!t->last_group.length_ns)
		return;
	t->last_group.mass += t->group.mass;
	t->last_group.length_ns += t->group.length_ns;
	observe_group(t, &t->last_group, stream_rate_scale(s));
	t->group = t->last_group = (struct rate_group){ 0 };
}

static double mass_figure(const struct tally *t, const struct stream *s, enum figure figure,
			  int64_t duration_ns)
{
	double total = t->total + t->total_error;
	int64_t length_ns = t->covered_ns;

	if (s->flags & STREAM_INSTANT)
		length_ns = duration_ns;
	else if (!t->has_total)
		return NAN;
	else if (figure == FIGURE_MEAN_WITH_GAPS)
		length_ns += t->gap_ns;
	else if (figure != FIGURE_TOTAL)
		total -= t->gap_total;
	if (figure == FIGURE_TOTAL)
		return total;
	/* An infinite `hold` marks a span too short for a rate, so the mean is used. */
	if ((figure == FIGURE_LINEAR || figure == FIGURE_HOLD) && !isinf(t->hold) &&
	    !(s->flags & STREAM_INSTANT))
		return t->hold;
	return length_ns ? rate_of(total, length_ns, stream_rate_scale(s)) : NAN;
}

double tally_figure(const struct tally *t, const struct stream *s, enum figure figure,
		    int64_t duration_ns)
{
	if (s->kind == KIND_STATE)
		return figure == FIGURE_TOTAL ? NAN : t->hold;
	if (figure == FIGURE_MIN || figure == FIGURE_MAX)
		return t->min > t->max ? NAN : figure == FIGURE_MIN ? t->min : t->max;
	if (stream_is_cumulative(s))
		return mass_figure(t, s, figure, duration_ns);
	if (figure == FIGURE_LINEAR || figure == FIGURE_HOLD)
		return figure == FIGURE_LINEAR ? t->linear : t->hold;

	double integral = t->total + t->total_error;
	if (figure == FIGURE_TOTAL)
		return t->covered_ns ? integral / (double)NS_PER_S : NAN;
	if (t->covered_ns)
		return integral / (double)t->covered_ns;
	return t->lone_count ? t->lone_sum / (double)t->lone_count : NAN;
}

static void add_part_of_line(struct tally *t, const struct point *p, int64_t from_ns,
			     int64_t until_ns)
{
	struct span s = { p[0].time_ns, p[1].time_ns, p[0].value, p[1].value, 1, SPAN_LINE, 0 };

	add_line(t, &(struct piece){ &s, max_ns(s.from_ns, from_ns), min_ns(s.to_ns, until_ns),
				     .is_first = s.from_ns <= from_ns });
}

static size_t line_cells(const struct chain *lines, struct cells cells, enum figure figure,
			 double *figures, size_t *passed)
{
	static const struct stream level = { .kind = KIND_LEVEL };
	const struct point *p = lines->points, *end = p + lines->count;
	int64_t from_ns = cells.from_ns;
	ptrdiff_t lines_before = 0; /* in the last cell: a good guess at where the next one ends */
	size_t done = 0;

	for (; done < cells.count && end->time_ns - from_ns >= cells.step_ns; done++) {
		int64_t until_ns = from_ns + cells.step_ns;
		struct tally t;

		while (p[1].time_ns <= from_ns)
			p++;

		const struct point *first = p;
		if (lines_before > 1 && lines_before <= end - p &&
		    p[lines_before - 1].time_ns < until_ns)
			p += lines_before - 1;
		while (p[1].time_ns < until_ns)
			p++;
		lines_before = p - first;
		tally_init(&t, NULL);
		add_part_of_line(&t, first, from_ns, until_ns);
		if (figure != FIGURE_LINEAR && figure != FIGURE_HOLD && p > first) {
			if (p > first + 1)
				add_lines(&t, first + 1, (size_t)(p - first - 1));
			add_part_of_line(&t, p, from_ns, until_ns);
		}
		figures[done] = tally_figure(&t, &level, figure, cells.step_ns);
		from_ns = until_ns;
	}
	*passed = (size_t)(p - lines->points);
	return done;
}

/* The two usual figures each get a loop of their own from the compiler. */
FLATTEN size_t tally_line_cells(const struct chain *lines, struct cells cells, enum figure figure,
				double *figures, size_t *passed)
{
	if (figure == FIGURE_LINEAR)
		return line_cells(lines, cells, FIGURE_LINEAR, figures, passed);
	if (figure == FIGURE_MEAN)
		return line_cells(lines, cells, FIGURE_MEAN, figures, passed);
	return line_cells(lines, cells, figure, figures, passed);
}

double tally_percentile(const struct tally *t, double percent)
{
	double value = distribution_quantile(&t->detail->distribution, percent / 100);

	return value < t->min ? t->min : value > t->max ? t->max : value;
}
