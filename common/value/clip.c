#include "common/value/clip.h"

#include <math.h>

#include "common/base/clock.h"

#define RISE_STEPS 1e12 /* how finely a counter's rise is divided, where its digits allow */

void cutter_init(struct cutter *c, const struct cut_plan *plan, const struct stream *stream,
		 int64_t max_gap_ns)
{
	struct meter_rules rules = { .max_gap_ns = max_gap_ns, .count_gaps = true };

	/* Spans are taken as they are made, so their queue never spills and cannot fail. */
	*c = (struct cutter){ .plan = plan };
	meter_init(&c->meter, stream, &rules, NULL);
	c->echo = c->meter;
}

void cutter_free(struct cutter *c)
{
	span_queue_free(&c->meter.spans);
	span_queue_free(&c->echo.spans);
}

/* Empties the meter's queue, and gives the last span in it. */
static bool take_span(struct meter *m, struct span *span)
{
	bool any = false;

	for (const struct chain *c; (c = span_queue_chain(&m->spans)); any = true) {
		*span = chain_span(c, c->count - 1);
		span_queue_drop(&m->spans, c->count);
	}
	return any;
}

/* The windows that a span shares time with, or that hold it if it has no length. */
struct overlap {
	const struct cut_window *window, *end;
};

static struct overlap overlap_of(const struct cutter *c, int64_t from_ns, int64_t to_ns)
{
	const struct cut_window *all = c->plan->windows.items;
	size_t count = c->plan->windows.count, first = 0, end;

	if (!count)
		return (struct overlap){ 0 };
	for (end = count; first < end;) {
		size_t middle = first + (end - first) / 2;

		if (all[middle].until_ns <= from_ns)
			first = middle + 1;
		else
			end = middle;
	}
	while (end < count && all[end].from_ns < max_ns(to_ns, from_ns + 1))
		end++;
	return (struct overlap){ all + first, all + end };
}

static const struct cut_window *window_at(const struct cutter *c, int64_t time_ns)
{
	struct overlap o = overlap_of(c, time_ns, time_ns);

	return o.window == o.end ? NULL : o.window;
}

static size_t number_of(const struct cutter *c, const struct cut_window *w)
{
	return 1 + c->plan->retired + (size_t)(w - c->plan->windows.items);
}

/* Makes w the current window. False if it was already. */
static bool enter(struct cutter *c, const struct cut_window *w)
{
	size_t before = c->window;

	c->window = number_of(c, w);
	return c->window != before;
}

static void put(const struct cutter *c, const struct cut_window *w, struct reading r)
{
	r.time_ns += w->shift_ns;
	c->plan->put(c->plan->context, &r);
}

static struct reading missing_at(const struct reading *r, int64_t time_ns, enum missing reason)
{
	return (struct reading){ .time_ns = time_ns, .stream = r->stream, .missing = reason };
}

static double share_at(const struct span *s, int64_t time_ns)
{
	return time_ns == s->from_ns
		       ? 0
		       : (double)(time_ns - s->from_ns) / (double)(s->to_ns - s->from_ns);
}

/* Rounds off a double's last digits, which would turn 3 into 2.9999999999999996. */
static struct number tidy_number(double value, struct number fallback)
{
	char text[NUMBER_TEXT_SIZE];

	double_format(text, value, DIGITS_RAW);
	number_parse(text, &fallback);
	return fallback;
}

static struct reading gauge_at(const struct cutter *c, const struct span *s, struct number next,
			       int64_t time_ns)
{
	struct reading r = c->last;
	double share = share_at(s, time_ns);

	r.time_ns = time_ns;
	r.after_loss = false;
	if (s->shape == SPAN_LINE && time_ns == s->to_ns)
		r.value = next;
	else if (s->shape == SPAN_LINE && share > 0)
		r.value = tidy_number(number_to_double(r.value) +
					      number_difference(next, r.value) * share,
				      r.value);
	return r;
}

/* Adds interpolated readings where the span crosses a window's edge. */
static void cut_gauge_span(struct cutter *c, const struct span *s, struct number next)
{
	for (struct overlap o = overlap_of(c, s->from_ns, s->to_ns); o.window != o.end;
	     o.window++) {
		const struct cut_window *w = o.window;

		if (enter(c, w))
			put(c, w, gauge_at(c, s, next, max_ns(s->from_ns, w->from_ns)));
		if (w->until_ns <= s->to_ns)
			put(c, w, gauge_at(c, s, next, w->until_ns));
	}
}

static void put_break(const struct cutter *c, const struct cut_window *w, int64_t time_ns)
{
	struct reading r = missing_at(&c->last, time_ns, MISSING_UNKNOWN);

	r.after_loss = true;
	put(c, w, r);
}

/* A gap follows the last reading, so its state must not be held to the end of its window. */
static void release_state(struct cutter *c)
{
	const struct cut_window *w = c->holds_state ? window_at(c, c->last.time_ns) : NULL;

	if (w && w->until_ns != CUT_OPEN)
		put_break(c, w, w->until_ns);
	c->holds_state = false;
}

static void read_gauge(struct cutter *c, const struct reading *r)
{
	const struct cut_window *w = window_at(c, r->time_ns);
	struct span span;

	meter_read_one(&c->meter, r);
	if (take_span(&c->meter, &span)) {
		if (span.from_ns < span.to_ns)
			cut_gauge_span(c, &span, r->value);
		else if (c->last.time_ns < r->time_ns)
			release_state(c);
		c->last = *r;
		c->holds_state = span.shape == SPAN_HELD;
		if (w)
			enter(c, w);
	}
	if (w)
		put(c, w, *r);
}

/* base + part, where part is at most rise, keeping every digit of a large base. */
static struct number advanced(struct number base, double part, double rise)
{
	double step = pow(10, base.exp), top = (number_to_double(base) + rise) / step;
	struct number n = base;

	if (part <= 0)
		return base;
	if (base.negative || !(top <= 0x1p64))
		return tidy_number(number_to_double(base) + part, base);
	for (; top < 1e17 && rise / step < RISE_STEPS && n.exp > -NUMBER_MAX_EXP; n.exp--) {
		n.digits *= 10;
		top *= 10;
		step /= 10;
	}

	double steps = fmin(round(part / step), floor(rise / step));
	if (!(steps < 0x1p64) || __builtin_add_overflow(n.digits, (uint64_t)steps, &n.digits))
		return base;
	for (; n.exp < base.exp && n.digits % 10 == 0; n.exp++)
		n.digits /= 10;
	return n;
}

static struct number count_between(struct number base, struct number next, struct number wrap,
				   double share)
{
	double rise = number_difference(next, base);

	if (rise >= 0)
		return advanced(base, rise * share, rise);

	double to_wrap = number_difference(wrap, base), after = number_to_double(next);
	rise = to_wrap + after;
	return rise * share < to_wrap
		       ? advanced(base, rise * share, rise)
		       : advanced((struct number){ 0 }, rise * share - to_wrap, after);
}

/* `base` is where the span started from. The meter's own is where it ended, with any dip undone. */
static struct reading counter_at(const struct cutter *c, const struct span *s,
				 const struct number base[3], int64_t time_ns)
{
	const struct meter *m = &c->meter;
	struct reading r = { .time_ns = time_ns, .stream = c->last.stream };
	double share = share_at(s, time_ns);

	r.estimated = c->last.estimated;
	r.value = count_between(base[0], m->base[0], m->stream->wrap, share);
	for (unsigned i = 0; i < m->stream->form; i++)
		r.extra[i] = count_between(base[i + 1], m->base[i + 1], m->stream->wrap, share);
	return r;
}

static void cut_counter_span(struct cutter *c, const struct span *s, const struct number base[3])
{
	for (struct overlap o = overlap_of(c, s->from_ns, s->to_ns); o.window != o.end;
	     o.window++) {
		const struct cut_window *w = o.window;
		int64_t from_ns = max_ns(s->from_ns, w->from_ns);
		struct reading end =
			w->until_ns < s->to_ns ? counter_at(c, s, base, w->until_ns) : c->last;

		if (enter(c, w))
			put(c, w, counter_at(c, s, base, from_ns));
		/* A part of a gap is a gap too, however short. */
		if (from_ns > s->from_ns || end.time_ns < s->to_ns)
			end.after_loss = s->flags & SPAN_OVER_GAP;
		put(c, w, end);
	}
}

static void read_counter(struct cutter *c, const struct reading *r)
{
	const struct cut_window *w = window_at(c, r->time_ns);
	struct number base[3] = { c->meter.base[0], c->meter.base[1], c->meter.base[2] };
	struct span span;

	meter_read_one(&c->meter, r);
	bool has_span = take_span(&c->meter, &span);
	if (has_span && span.shape == SPAN_MASS) {
		c->last = *r;
		cut_counter_span(c, &span, base);
	} else if (w && (has_span || r->missing || c->window == number_of(c, w))) {
		/* A reader of the cut lacks the history that showed this step to be false. */
		if (has_span && !enter(c, w) && !r->missing)
			put(c, w, missing_at(r, r->time_ns, MISSING_LOST));
		put(c, w, *r);
	} else if (w && c->meter.stream->form == FORM_MULTIPLEXED) {
		/* This reading has no span yet, and would look like a reset after the window's
		 * first reading. */
		put(c, w, missing_at(r, r->time_ns, MISSING_NOT_COUNTED));
	}
}

static void put_with_echo(struct cutter *c, const struct cut_window *w, struct reading r)
{
	struct span span;

	put(c, w, r);
	r.time_ns -= w->from_ns;
	meter_read_one(&c->echo, &r);
	take_span(&c->echo, &span);
}

/* Puts a mean or an amount so that it stands for the time from from_ns to its stamp. */
static void put_stretch(struct cutter *c, const struct cut_window *w, int64_t from_ns,
			struct reading r)
{
	bool is_first = enter(c, w);

	if (is_first) {
		c->echo.has_last = c->echo.broken = false;
		c->echo.pending.readings = 0;
	}
	c->echo.broken |= r.after_loss;
	if (!r.missing && ((is_first && c->plan->shares_run) ||
			   meter_reach(&c->echo, r.time_ns - w->from_ns) != from_ns - w->from_ns)) {
		put_with_echo(c, w, missing_at(&r, from_ns, MISSING_UNKNOWN));
		r.after_loss = false;
	}
	put_with_echo(c, w, r);
}

/* Window means and amounts. */
static void read_stretch(struct cutter *c, const struct reading *r)
{
	struct span span;

	c->meter.broken |= r->after_loss;
	int64_t reach_ns = r->missing ? r->time_ns : meter_reach(&c->meter, r->time_ns);
	meter_read_one(&c->meter, r);
	take_span(&c->meter, &span);
	span = (struct span){ min_ns(max_ns(reach_ns, c->plan->floor_ns), r->time_ns), r->time_ns,
			      .last = number_to_double(r->value) };

	for (struct overlap o = overlap_of(c, span.from_ns, span.to_ns); o.window != o.end;
	     o.window++) {
		int64_t from_ns = max_ns(span.from_ns, o.window->from_ns);
		struct reading piece = *r;

		piece.time_ns = min_ns(span.to_ns, o.window->until_ns);
		bool is_whole = from_ns == span.from_ns && piece.time_ns == span.to_ns;
		if (!is_whole && c->meter.stream->kind == KIND_AMOUNT)
			piece.value = tidy_number(span.last * share_at(&span, piece.time_ns) -
							  span.last * share_at(&span, from_ns),
						  piece.value);
		if (is_whole || from_ns < piece.time_ns)
			put_stretch(c, o.window, from_ns, piece);
	}
}

static void read_one(struct cutter *c, const struct readings *b, size_t i)
{
	const struct stream *s = c->meter.stream;
	const struct reading one = readings_at(b, i), *r = &one;

	if (s->kind == KIND_LEVEL || s->kind == KIND_STATE) {
		read_gauge(c, r);
	} else if (s->kind == KIND_COUNTER) {
		read_counter(c, r);
	} else if (s->kind == KIND_AMOUNT && s->flags & STREAM_INSTANT) {
		const struct cut_window *w = window_at(c, r->time_ns);

		if (w)
			put(c, w, *r);
	} else {
		read_stretch(c, r);
	}
}

/* Once a window has its start, a level's or a state's readings in it need no cutting. */
static void pass_gauges(struct cutter *c, const struct cut_window *w, struct readings b)
{
	int64_t times_ns[READINGS_MAX_COUNT];
	struct span span;

	meter_read(&c->meter, &b);
	if (take_span(&c->meter, &span)) {
		c->last = readings_at(&b, b.count - 1);
		c->holds_state = span.shape == SPAN_HELD;
	}
	for (size_t i = 0; i < b.count; i++)
		times_ns[i] = b.times_ns[i] + w->shift_ns;
	b.times_ns = times_ns;
	c->plan->put_block(c->plan->context, &b);
}

/* Could a reading from now until then put anything into a window? */
static bool may_reach_window(const struct cutter *c, int64_t now_ns, int64_t then_ns)
{
	const struct meter *m = &c->meter;
	int64_t from_ns = m->has_last ? meter_reach(m, m->last_ns) : now_ns;
	struct overlap o = overlap_of(c, min_ns(from_ns, now_ns), then_ns + 1);

	return o.window != o.end;
}

void cutter_read(struct cutter *c, const struct readings *b)
{
	const struct cut_window *w = window_at(c, b->times_ns[0]);
	enum stream_kind kind = c->meter.stream->kind;
	size_t done = 0;

	if (b->count > 1 && w && c->window == number_of(c, w) &&
	    (kind == KIND_LEVEL || kind == KIND_STATE)) {
		pass_gauges(c, w, *b);
		return;
	}
	read_one(c, b, done++);
	if (b->count > 2 && !may_reach_window(c, b->times_ns[0], readings_last_ns(b))) {
		struct readings middle = readings_part(*b, 1, b->count - 2);
		struct span span;

		meter_read(&c->meter, &middle);
		take_span(&c->meter, &span);
		done += middle.count;
	}
	while (done < b->count)
		read_one(c, b, done++);
}

bool cutter_is_past(const struct cutter *c, int64_t time_ns)
{
	return c->meter.has_last && meter_reach(&c->meter, c->meter.last_ns) > time_ns;
}

int64_t cutter_settle(struct cutter *c, int64_t now_ns)
{
	int64_t settled_ns = meter_settle(&c->meter, now_ns);

	if (settled_ns > c->last.time_ns)
		release_state(c);
	return settled_ns;
}

void cutter_end(struct cutter *c, int64_t end_ns)
{
	const struct cut_window *w = window_at(c, end_ns);
	struct span tail;

	if (!c->holds_state)
		return;
	meter_end(&c->meter, end_ns);
	if (take_span(&c->meter, &tail)) {
		cut_gauge_span(c, &tail, c->last.value);
		if (w && c->plan->shares_run)
			put(c, w, gauge_at(c, &tail, c->last.value, end_ns));
	} else if (end_ns > c->last.time_ns) {
		release_state(c);
	}
	if (w && c->plan->shares_run)
		put_break(c, w, end_ns);
}
