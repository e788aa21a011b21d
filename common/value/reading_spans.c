#include "common/value/reading_spans.h"

#include <math.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/value/unit.h"

#define GAP_PERIODS 10
#define MIN_GAP_NS (100 * NS_PER_MS)
#define MAX_CHIP_WATTS 10000 /* about what a whole board of eight GPUs may draw */
#define MAX_WRAP_SPEEDUP 4   /* over the counter's fastest rate so far */

static bool is_energy_of_a_chip(const struct stream *s)
{
	return s->kind == KIND_COUNTER && !strcmp(s->unit, "J") &&
	       (s->wrap.digits || !strncmp(s->name, "gpu", 3) || !strncmp(s->name, "rapl.", 5));
}

void meter_init(struct meter *m, const struct stream *stream, const struct meter_rules *rules,
		struct error *failure)
{
	int64_t period_ns = min_ns(stream->period_ns, LOG_MAX_TIME_NS / GAP_PERIODS);

	*m = (struct meter){
		.stream = stream,
		.scale = stream->kind == KIND_STATE ? 1 : number_to_double(stream->scale),
		.max_gap_ns = rules->max_gap_ns ? rules->max_gap_ns
						: max_ns(GAP_PERIODS * period_ns, MIN_GAP_NS),
		/* Over less than one sensor update, a rate would be 0 or far too high. */
		.shortest_rate_ns = max_ns((period_ns + 1) / 2, stream->update_ns),
		.count_gaps = rules->count_gaps,
		.max_rate = is_energy_of_a_chip(stream) ? MAX_CHIP_WATTS : INFINITY,
		.spans.failure = failure,
	};
	if (((stream->flags & STREAM_UNBROKEN) && !rules->max_gap_ns) || stream->is_of_launches)
		m->max_gap_ns = LOG_MAX_TIME_NS;
}

static bool is_gap(const struct meter *m, int64_t time_ns)
{
	return m->broken || time_ns - m->last_ns > m->max_gap_ns;
}

static void start_from(struct meter *m, int64_t time_ns)
{
	m->has_last = true;
	m->broken = false;
	m->last_ns = time_ns;
}

static struct span lone_span(int64_t time_ns, bool estimated, enum span_shape shape, double value)
{
	return (struct span){ .from_ns = time_ns,
			      .to_ns = time_ns,
			      .first = value,
			      .last = value,
			      .readings = 1,
			      .shape = (uint8_t)shape,
			      .flags = estimated ? SPAN_ESTIMATED : 0 };
}

/* The readings' values in the stream's unit. */
static void scale_values(const struct meter *m, const struct readings *b, double *values)
{
	const struct numbers *n = &b->numbers[0];
	struct number scale = m->stream->kind == KIND_STATE ? number_from_int(1) : m->stream->scale;
	/* Multiplying by 0.001 rounds twice, and then 0.009 W is not 9 mW. */
	bool is_power = scale.digits == 1 && !scale.negative;
	int exp = scale.digits == 1 ? scale.exp : 0;

	if (n->digits)
		numbers_to_doubles(n->digits, b->count, n->exp + exp, values);
	for (size_t i = 0; !n->digits && i < b->count; i++) {
		struct number value = numbers_at(n, i);

		value.exp = (int16_t)(value.exp + exp);
		values[i] = number_to_double(value);
	}
	for (size_t i = 0; !is_power && i < b->count; i++)
		values[i] *= scale.digits == 1 ? -1 : m->scale;
}

/*
 * Queues the span of reading i. The readings after it each continue that span, up to a gap or a
 * repeated stamp, so theirs are queued with it. Returns the number of the next reading.
 */
static size_t add_chain(struct meter *m, const struct span *span, const struct readings *b,
			const double *values, size_t i)
{
	const int64_t *times_ns = b->times_ns;
	size_t first = ++i;

	if (span->from_ns < span->to_ns && b->longest_step_ns &&
	    b->longest_step_ns <= m->max_gap_ns)
		i = b->count;
	while (span->from_ns < span->to_ns && i < b->count &&
	       (uint64_t)(times_ns[i] - times_ns[i - 1] - 1) < (uint64_t)m->max_gap_ns)
		i++;

	struct point *ends = span_queue_add_chain(&m->spans, span, i - first);
#pragma GCC unroll 4
	for (size_t k = first; k < i; k++)
		*ends++ = (struct point){ times_ns[k], values[k] };
	start_from(m, times_ns[i - 1]);
	m->last = values[i - 1];
	return i;
}

static bool is_absence(enum missing reason)
{
	return reason == MISSING_ASLEEP || reason == MISSING_LOST;
}

/* Levels and states. */
static void read_gauges(struct meter *m, const struct readings *b, const double *values)
{
	enum span_shape shape = m->stream->kind == KIND_LEVEL ? SPAN_LINE : SPAN_HELD;

	m->broken |= is_absence(b->missing);
	for (size_t i = 0; i < b->count && !b->missing;) {
		struct span span = lone_span(b->times_ns[i], b->estimated, shape, values[i]);

		if (m->has_last && is_gap(m, span.to_ns)) {
			m->gap_ns += span.to_ns - m->last_ns;
		} else if (m->has_last) {
			span.from_ns = m->last_ns;
			span.first = m->last;
		}
		i = add_chain(m, &span, b, values, i);
	}
}

/* How far back a reading can reach when no stamp before it is known. */
static int64_t longest_reach_ns(const struct meter *m)
{
	if ((m->stream->flags & STREAM_UNBROKEN) && !m->has_last && !m->broken)
		return LOG_MAX_TIME_NS;
	return m->stream->period_ns + m->stream->period_ns / 2;
}

/* Where the time covered by such a reading starts: at the run's start, if that is about one period
 * ago. */
static int64_t reach_back(const struct meter *m, int64_t time_ns)
{
	if (!m->has_last && time_ns <= longest_reach_ns(m))
		return 0;
	return max_ns(time_ns - m->stream->period_ns, m->has_last ? m->last_ns : 0);
}

int64_t meter_reach(const struct meter *m, int64_t time_ns)
{
	bool is_amount = m->stream->kind == KIND_AMOUNT;

	if (is_amount && m->pending.readings && time_ns == m->pending.to_ns)
		return m->pending.from_ns;
	if (!m->has_last || (is_amount ? m->broken : is_gap(m, time_ns)))
		return reach_back(m, time_ns);
	return m->last_ns;
}

int64_t meter_memory_ns(const struct meter *m)
{
	const struct stream *s = m->stream;

	if (s->kind == KIND_AMOUNT && (s->flags & STREAM_INSTANT))
		return 0;
	if (stream_is_cumulative(s) || (s->flags & STREAM_UNBROKEN))
		return -1;
	return max_ns(m->max_gap_ns, 2 * min_ns(s->period_ns, LOG_MAX_TIME_NS));
}

static void read_window_means(struct meter *m, const struct readings *b, const double *values)
{
	for (size_t i = 0; i < b->count;) {
		struct span span = lone_span(b->times_ns[i], b->estimated, SPAN_STEP, values[i]);

		span.from_ns = meter_reach(m, span.to_ns);
		if (m->has_last)
			m->gap_ns += (b->missing ? span.to_ns : span.from_ns) - m->last_ns;
		if (b->missing)
			start_from(m, b->times_ns[i++]);
		else
			i = add_chain(m, &span, b, values, i);
	}
}

static void add_mass(struct meter *m, struct span span)
{
	int64_t length_ns = span.to_ns - span.from_ns;

	if (length_ns < m->shortest_rate_ns)
		span.flags |= SPAN_SHORT;
	if (span.flags & SPAN_OVER_GAP) {
		m->gap_ns += length_ns;
		if (!m->count_gaps) {
			span.from_ns = span.to_ns;
			span.shape = SPAN_NOTHING;
		}
	}
	span_queue_add(&m->spans, span);
}

static void flush_amount(struct meter *m)
{
	if (m->pending.readings)
		add_mass(m, m->pending);
	m->pending.readings = 0;
}

/* Amounts with one stamp add up, and share the time since the stamp before. */
static void read_amount(struct meter *m, struct span span, bool is_missing)
{
	int64_t time_ns = span.to_ns;

	if (m->pending.readings && time_ns == m->pending.to_ns) {
		m->pending.last += span.last;
		m->pending.readings += !is_missing;
		m->pending.flags |= span.flags;
		return;
	}
	flush_amount(m);
	if (m->stream->flags & STREAM_INSTANT) {
		/* This amount belongs to its stamp alone. */
	} else if (!m->has_last || m->broken) {
		span.from_ns = meter_reach(m, time_ns);
		m->gap_ns += m->has_last ? span.from_ns - m->last_ns : 0;
	} else {
		span.from_ns = m->last_ns;
		span.flags |= is_gap(m, time_ns) ? SPAN_OVER_GAP : 0;
	}
	if (!is_missing)
		m->pending = span;
	else if (m->has_last)
		m->gap_ns += span.to_ns - span.from_ns;
	start_from(m, time_ns);
}

/* The time over which to judge a counter's rate. A sensor's steps make shorter ones look fast. */
static double rate_seconds(const struct meter *m, int64_t time_ns)
{
	return seconds_from_ns(
		max_ns(time_ns - m->last_ns, max_ns(m->stream->period_ns, m->stream->update_ns)) +
		1);
}

/*
 * A false wrap adds up to the counter's whole range, and a missed one loses one interval. So a fall
 * is a wrap only if the rise that this implies is tiny, or is like those that came before it.
 */
static bool is_wrap(const struct meter *m, double rise, int64_t time_ns)
{
	double range = number_to_double(m->stream->wrap);

	if (rise <= range / 1000)
		return true;
	if (!m->fastest)
		return rise <= range / 4;
	return rise < range / 2 && rise <= MAX_WRAP_SPEEDUP * m->fastest * rate_seconds(m, time_ns);
}

/* Has the counter jumped back to about where it fell from? Then it was the fall that was false. */
static bool is_rebound(const struct meter *m, struct number value)
{
	if (!m->has_fallen)
		return false;

	double beyond = number_difference(value, m->fell_from);
	return beyond >= 0 && beyond < number_difference(m->fell_from, m->base[0]);
}

/* The counter's rise since its base, unscaled: negative if it was reset or cannot be true. */
static double counter_rise(struct meter *m, struct reading *r)
{
	double rise = number_difference(r->value, m->base[0]);

	if (rise < 0 && (m->stream->flags & STREAM_MAY_DIP)) {
		r->value = m->base[0];
		return 0;
	}
	if (rise < 0) {
		double wrapped =
			number_difference(m->stream->wrap, m->base[0]) + number_to_double(r->value);

		if (m->stream->wrap.digits && wrapped >= 0 && is_wrap(m, wrapped, r->time_ns))
			rise = wrapped;
		if (!m->has_fallen)
			m->fell_from = m->base[0];
		m->has_fallen = true;
	} else if (rise > 0) {
		rise = is_rebound(m, r->value) ? -1 : rise;
		m->has_fallen = false;
	}
	/* The added second allows for a sensor that updates less often than it is read. */
	if (rise * m->scale > m->max_rate * (seconds_from_ns(r->time_ns - m->last_ns) + 1))
		return -1;
	if (m->stream->wrap.digits && r->time_ns - m->last_ns >= m->shortest_rate_ns)
		m->fastest = fmax(m->fastest, rise / rate_seconds(m, r->time_ns));
	return rise;
}

enum step_outcome { INCREASED, WAS_RESET, NOT_YET };

static enum step_outcome counter_increase(struct meter *m, struct reading *r, struct span *span)
{
	double rise = counter_rise(m, r);

	if (m->stream->form == FORM_PLAIN) {
		span->last = rise * m->scale;
		return rise < 0 ? WAS_RESET : INCREASED;
	}

	double clock = number_difference(r->extra[0], m->base[1]);
	if (rise < 0 || clock < 0)
		return WAS_RESET;
	if (m->stream->form == FORM_CLOCKED) {
		if (clock == 0)
			return NOT_YET;
		span->last = fmin(rise / clock, 1) * seconds_from_ns(r->time_ns - m->last_ns);
		return INCREASED;
	}

	double running = number_difference(r->extra[1], m->base[2]);
	if (running < 0)
		return WAS_RESET;
	if (running < clock) {
		span->flags |= SPAN_ESTIMATED;
		if (running == 0)
			return NOT_YET;
		rise *= clock / running;
	}
	span->last = rise * m->scale;
	return INCREASED;
}

static void flush_uncounted(struct meter *m)
{
	m->pending.from_ns = m->pending.to_ns;
	m->pending.shape = SPAN_NOTHING;
	if (m->pending.readings)
		span_queue_add(&m->spans, m->pending);
	m->pending = (struct span){ 0 };
}

static void read_counter(struct meter *m, struct reading r)
{
	if (r.missing) {
		m->broken |= r.missing == MISSING_ASLEEP;
		m->has_last &= r.missing != MISSING_LOST;
		m->has_fallen &= m->has_last;
		/* Time will be settled past them from now on. */
		if (!m->has_last)
			flush_uncounted(m);
		return;
	}

	struct span span = lone_span(r.time_ns, r.estimated, SPAN_MASS, 0);
	enum step_outcome outcome = m->has_last ? counter_increase(m, &r, &span) : WAS_RESET;
	span.readings += m->pending.readings;
	span.flags |= m->pending.flags;
	m->pending = span;
	if (outcome == NOT_YET)
		return;
	if (outcome == WAS_RESET) {
		m->gap_ns += m->has_last ? r.time_ns - m->last_ns : 0;
		flush_uncounted(m);
	} else {
		span.from_ns = m->last_ns;
		span.flags |= is_gap(m, r.time_ns) ? SPAN_OVER_GAP : 0;
		span.flags |= r.time_ns == m->last_ns ? SPAN_REPEAT : 0;
		add_mass(m, span);
		m->pending = (struct span){ 0 };
	}
	start_from(m, r.time_ns);
	m->base[0] = r.value;
	m->base[1] = r.extra[0];
	m->base[2] = r.extra[1];
}

void meter_read(struct meter *m, const struct readings *b)
{
	double values[READINGS_MAX_COUNT];

	m->broken |= b->after_loss;
	if (m->stream->kind != KIND_COUNTER)
		scale_values(m, b, values);
	switch (m->stream->kind) {
	case KIND_LEVEL:
	case KIND_STATE:
		read_gauges(m, b, values);
		break;
	case KIND_WINDOW_MEAN:
		read_window_means(m, b, values);
		break;
	case KIND_COUNTER:
		for (size_t i = 0; i < b->count; i++)
			read_counter(m, readings_at(b, i));
		break;
	case KIND_AMOUNT:
		for (size_t i = 0; i < b->count; i++)
			read_amount(m,
				    lone_span(b->times_ns[i], b->estimated, SPAN_MASS, values[i]),
				    b->missing);
		break;
	}
}

int64_t meter_settle(struct meter *m, int64_t now_ns)
{
	bool continues = m->has_last && !is_gap(m, now_ns);

	switch (m->stream->kind) {
	case KIND_AMOUNT:
		if (m->pending.readings && m->pending.to_ns >= now_ns)
			return m->pending.from_ns;
		flush_amount(m);
		if (m->stream->flags & STREAM_INSTANT)
			return now_ns;
		continues |= m->has_last && m->count_gaps;
		break;
	case KIND_COUNTER:
		return continues || (m->has_last && m->count_gaps) ? m->last_ns : now_ns;
	case KIND_WINDOW_MEAN:
		break;
	default:
		return continues ? m->last_ns : now_ns;
	}
	return continues ? m->last_ns : max_ns(now_ns - longest_reach_ns(m), m->last_ns);
}

void meter_end(struct meter *m, int64_t end_ns)
{
	enum stream_kind kind = m->stream->kind;

	if (kind == KIND_AMOUNT)
		flush_amount(m);
	else if (kind == KIND_COUNTER)
		flush_uncounted(m);
	else if (kind != KIND_WINDOW_MEAN && m->has_last && !is_gap(m, end_ns) &&
		 end_ns > m->last_ns)
		span_queue_add(&m->spans,
			       (struct span){ m->last_ns, end_ns, m->last, m->last, 0,
					      kind == KIND_STATE ? SPAN_HELD : SPAN_TAIL, 0 });
}
