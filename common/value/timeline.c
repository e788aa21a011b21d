#include "common/value/timeline.h"

#include "common/base/clock.h"
#include "common/value/unit.h"

struct track {
	struct meter meter;
	double rate_scale;
	int64_t taken_ns;
	uint8_t flags_taken;
	double mass_taken;  /* of the first span in the queue */
	struct chain whole; /* the oldest chain as it was before any of it was taken; or empty */
	ARRAY(struct follower *) followers;
};

struct timeline {
	struct meter_rules rules;
	ARRAY(struct track *) by_id; /* NULL where a stream is not watched */
	ARRAY(struct track *) tracks;
	struct error failure;
};

struct timeline *timeline_new(const struct meter_rules *rules)
{
	struct timeline *tl = xcalloc(1, sizeof(*tl));

	tl->rules = *rules;
	return tl;
}

void timeline_free(struct timeline *tl)
{
	if (!tl)
		return;
	for (size_t i = 0; i < tl->tracks.count; i++) {
		span_queue_free(&tl->tracks.items[i]->meter.spans);
		free(tl->tracks.items[i]->followers.items);
		free(tl->tracks.items[i]);
	}
	free(tl->tracks.items);
	free(tl->by_id.items);
	free(tl);
}

void timeline_watch(struct timeline *tl, uint32_t id, const struct stream *stream)
{
	ARRAY_RESERVE(tl->by_id, (size_t)id + 1);
	if (tl->by_id.items[id])
		return;

	struct track *track = xcalloc(1, sizeof(*track));
	meter_init(&track->meter, stream, &tl->rules, &tl->failure);
	track->rate_scale = stream_rate_scale(stream);
	tl->by_id.items[id] = track;
	*ARRAY_ADD(tl->tracks) = track;
}

void timeline_read(struct timeline *tl, const struct readings *b)
{
	if (b->stream < tl->by_id.capacity && tl->by_id.items[b->stream])
		meter_read(&tl->by_id.items[b->stream]->meter, b);
}

int timeline_check(const struct timeline *tl, struct error *err)
{
	if (!tl->failure.status)
		return 0;
	*err = tl->failure;
	return -1;
}

int64_t timeline_settle(struct timeline *tl, int64_t now_ns, struct error *err)
{
	int64_t settled_ns = now_ns;

	for (size_t i = 0; i < tl->tracks.count; i++)
		settled_ns = min_ns(settled_ns, meter_settle(&tl->tracks.items[i]->meter, now_ns));
	return timeline_check(tl, err) < 0 ? -1 : settled_ns;
}

int timeline_end(struct timeline *tl, int64_t end_ns, struct error *err)
{
	for (size_t i = 0; i < tl->tracks.count; i++)
		meter_end(&tl->tracks.items[i]->meter, end_ns);
	return timeline_check(tl, err);
}

/* The part of its span's increase that falls in this piece. The last piece gets the remainder, so
 * rounding loses nothing. */
static double take_mass(const struct track *track, double *mass_taken, const struct piece *p)
{
	const struct span *s = p->span;
	double before = *mass_taken;

	/* A stream of launches may come late, and its earlier time must not be credited here. */
	if (track->meter.stream->is_of_launches && s->from_ns < s->to_ns)
		return s->last *
		       ((double)(p->to_ns - p->from_ns) / (double)(s->to_ns - s->from_ns));
	if (p->to_ns >= s->to_ns)
		return s->last - before;
	*mass_taken = s->last * (double)(p->to_ns - s->from_ns) / (double)(s->to_ns - s->from_ns);
	return *mass_taken - before;
}

/* The start of a chain, as far as it lies inside the stretch and clear of both its ends. */
static struct chain inner_part(struct chain c, int64_t from_ns, int64_t until_ns)
{
	size_t inside = 0;

	if (c.points[0].time_ns <= from_ns || c.points[0].time_ns == c.points[1].time_ns)
		c.count = 0;
	while (inside < c.count) {
		size_t middle = c.count - (c.count - inside) / 2;

		if (c.points[middle].time_ns < until_ns)
			inside = middle;
		else
			c.count = middle - 1;
	}
	return c;
}

static void pass_spans(struct chain *c, size_t count)
{
	c->points += count;
	c->count -= count;
}

/* Adds a stretch of the chain to the tally, if there is one, and passes the spans that are over. */
static void take_from_chain(const struct track *track, struct chain *c, double *mass_taken,
			    int64_t from_ns, int64_t until_ns, struct tally *tally)
{
	struct span s;
	struct piece p = { &s, .rate_scale = track->rate_scale,
			   .shortest_rate_ns = track->meter.shortest_rate_ns };

	while (c->count && c->points[0].time_ns < until_ns) {
		struct chain inner = inner_part(*c, from_ns, until_ns);

		if (inner.count) {
			if (tally)
				tally_add_chain(tally, &inner, &p);
			pass_spans(c, inner.count);
			continue;
		}

		/* A level's reading is at its stamp; the others' belong to the time before it. */
		bool reading_is_at_end = span_has_first(c->shape);

		s = chain_span(c, 0);
		p.from_ns = max_ns(s.from_ns, from_ns);
		p.to_ns = max_ns(min_ns(s.to_ns, until_ns), p.from_ns);
		p.is_first = p.from_ns == from_ns;
		p.has_reading = s.to_ns < until_ns || (s.to_ns == until_ns && !reading_is_at_end);
		p.mass = s.shape == SPAN_MASS ? take_mass(track, mass_taken, &p) : 0;
		if (tally && (s.to_ns >= from_ns || s.shape == SPAN_MASS))
			tally_add(tally, &p);
		if (!p.has_reading)
			break;
		pass_spans(c, 1);
		*mass_taken = 0;
	}
}

/* Gives the follower what has been taken of the current chain. */
static void catch_up(const struct track *track, struct follower *f)
{
	struct chain rest = track->whole;

	if (rest.count && f->from_ns < track->taken_ns) {
		pass_spans(&rest, f->passed);
		take_from_chain(track, &rest, &f->mass_taken, f->from_ns, track->taken_ns,
				f->tally);
	}
	f->passed = 0;
	f->mass_taken = 0;
}

void timeline_take(struct timeline *tl, uint32_t id, int64_t from_ns, int64_t until_ns,
		   struct tally *tally)
{
	struct track *track = tl->by_id.items[id];
	struct chain *c = &track->meter.spans.oldest;

	if (until_ns <= from_ns)
		return;
	track->taken_ns = until_ns;
	while (span_queue_chain(&track->meter.spans) && c->points[0].time_ns < until_ns) {
		track->flags_taken |= c->flags;
		if (!track->whole.count)
			track->whole = *c;
		take_from_chain(track, c, &track->mass_taken, from_ns, until_ns, tally);
		if (c->count)
			break;
		for (size_t i = 0; i < track->followers.count; i++)
			catch_up(track, track->followers.items[i]);
		track->whole.count = 0;
	}
}

void timeline_follow(struct timeline *tl, uint32_t id, struct follower *follower,
		     struct tally *tally, int64_t from_ns)
{
	struct track *track = tl->by_id.items[id];
	size_t passed =
		track->whole.count ? track->whole.count - track->meter.spans.oldest.count : 0;

	*follower = (struct follower){ tally, from_ns, track->followers.count, passed,
				       track->mass_taken };
	*ARRAY_ADD(track->followers) = follower;
}

void timeline_unfollow(struct timeline *tl, uint32_t id, struct follower *follower)
{
	struct track *track = tl->by_id.items[id];
	struct follower *moved = track->followers.items[--track->followers.count];

	catch_up(track, follower);
	track->followers.items[follower->place] = moved;
	moved->place = follower->place;
}

size_t timeline_take_cells(struct timeline *tl, uint32_t id, struct cells cells, enum figure figure,
			   double *figures)
{
	struct track *track = tl->by_id.items[id];
	const struct chain *c = span_queue_chain(&track->meter.spans);
	size_t passed;

	if (!c || c->shape != SPAN_LINE || c->points[0].time_ns > cells.from_ns)
		return 0;

	size_t taken = tally_line_cells(c, cells, figure, figures, &passed);
	if (taken) {
		track->flags_taken |= c->flags;
		track->taken_ns = cells.from_ns + (int64_t)taken * cells.step_ns;
		span_queue_drop(&track->meter.spans, passed);
	}
	return taken;
}

int64_t timeline_next_ns(struct timeline *tl)
{
	int64_t next_ns = TIMELINE_END;

	for (size_t i = 0; i < tl->tracks.count; i++) {
		struct track *track = tl->tracks.items[i];
		const struct span *span = span_queue_first(&track->meter.spans);

		if (span)
			next_ns = min_ns(next_ns, max_ns(span->from_ns, track->taken_ns));
	}
	return next_ns;
}

int64_t timeline_next_edge_ns(struct timeline *tl)
{
	int64_t edge_ns = TIMELINE_END;

	for (size_t i = 0; i < tl->tracks.count; i++) {
		struct track *track = tl->tracks.items[i];
		const struct span *s = span_queue_first(&track->meter.spans);

		if (s)
			edge_ns = min_ns(edge_ns,
					 s->from_ns >= track->taken_ns ? s->from_ns : s->to_ns);
	}
	return edge_ns;
}

int64_t timeline_blur_ns(struct timeline *tl, uint32_t id)
{
	struct track *track = tl->by_id.items[id];
	const struct span *span = span_queue_first(&track->meter.spans);

	if (!span || track->meter.stream->is_of_launches || span->from_ns >= track->taken_ns ||
	    span->to_ns <= track->taken_ns)
		return 0;

	double before_ns = (double)(track->taken_ns - span->from_ns);
	double after_ns = (double)(span->to_ns - track->taken_ns);
	return max_ns((int64_t)(before_ns * after_ns / (before_ns + after_ns)), 1);
}

bool timeline_was_estimated(const struct timeline *tl, uint32_t id)
{
	return tl->by_id.items[id]->flags_taken & SPAN_ESTIMATED;
}

int64_t timeline_gap_ns(const struct timeline *tl, uint32_t id)
{
	return tl->by_id.items[id]->meter.gap_ns;
}
