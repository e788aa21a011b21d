#include "common/value/curve.h"

#include "common/base/clock.h"
#include "common/value/unit.h"

char *curve_unit(const struct stream *s)
{
	if (curve_is_running_total(s))
		return xasprintf("%s%stotal", s->unit, *s->unit ? " " : "");
	return stream_mean_unit(s);
}

void curve_init(struct curve *c, const struct stream *stream, int64_t max_gap_ns,
		void (*draw)(void *context, const struct segment *segment), void *context)
{
	/* Spans are taken as they are made, so their queue never spills and cannot fail. */
	*c = (struct curve){ .draw = draw, .context = context };
	meter_init(&c->meter, stream, &(struct meter_rules){ .max_gap_ns = max_gap_ns }, NULL);
}

void curve_free(struct curve *c)
{
	span_queue_free(&c->meter.spans);
}

static void draw_flat(struct curve *c, int64_t from_ns, int64_t to_ns, double value)
{
	c->draw(c->context, &(struct segment){ from_ns, to_ns, value, value });
}

static void draw_rise(struct curve *c)
{
	const struct segment *s = &c->rise;

	if (s->to_ns > s->from_ns)
		draw_flat(c, s->from_ns, s->to_ns,
			  s->last / seconds_from_ns(s->to_ns - s->from_ns) *
				  stream_rate_scale(c->meter.stream));
}

/* An increase that is too short to have a rate is added to the one before it, if there is one. */
static void finish_rises(struct curve *c)
{
	if (c->rise.to_ns > c->rise.from_ns) {
		c->rise.to_ns = c->short_rise.to_ns;
		c->rise.last += c->short_rise.last;
		draw_rise(c);
	}
	c->rise = c->short_rise = (struct segment){ 0 };
}

static void add_rise(struct curve *c, const struct span *s)
{
	struct segment *gathered = &c->short_rise;

	if (s->from_ns != gathered->to_ns) {
		finish_rises(c);
		gathered->from_ns = s->from_ns;
	}
	gathered->to_ns = s->to_ns;
	gathered->last += s->last;
	if (gathered->to_ns - gathered->from_ns < max_ns(c->meter.shortest_rate_ns, 1))
		return;
	draw_rise(c);
	c->rise = *gathered;
	*gathered = (struct segment){ .from_ns = s->to_ns, .to_ns = s->to_ns };
}

static void add_to_running_total(struct curve *c, int64_t time_ns, double amount)
{
	draw_flat(c, c->rise.to_ns, time_ns, c->running_total);
	c->rise.from_ns = c->rise.to_ns = time_ns;
	c->running_total += amount;
}

static void draw_spans(struct curve *c)
{
	for (const struct span *s; (s = span_queue_first(&c->meter.spans));
	     span_queue_drop(&c->meter.spans, 1)) {
		if (s->shape == SPAN_LINE)
			c->draw(c->context,
				&(struct segment){ s->from_ns, s->to_ns, s->first, s->last });
		else if (s->shape == SPAN_STEP || s->shape == SPAN_HELD)
			draw_flat(c, s->from_ns, s->to_ns, s->first);
		else if (s->shape == SPAN_MASS && curve_is_running_total(c->meter.stream))
			add_to_running_total(c, s->to_ns, s->last);
		else if (s->shape == SPAN_MASS)
			add_rise(c, s);
	}
}

void curve_read(struct curve *c, const struct readings *b)
{
	meter_read(&c->meter, b);
	draw_spans(c);
}

void curve_end(struct curve *c, int64_t end_ns)
{
	meter_end(&c->meter, end_ns);
	draw_spans(c);
	if (curve_is_running_total(c->meter.stream))
		add_to_running_total(c, end_ns, 0);
	else
		finish_rises(c);
}
