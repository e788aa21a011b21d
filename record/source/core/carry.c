#include "record/source/core/carry.h"

#include "common/base/clock.h"

/* Readers bridge no more than this, so an older reading is not worth an earlier start. */
#define MOST_PERIODS_BACK 10

struct carried_stream {
	bool has_reading;
	enum stream_kind kind;
	int64_t period_ns;
	struct reading last; /* owns its state's name */
};

void carry_take_reading(struct carry *c, const struct stream *stream, const struct reading *reading)
{
	while (c->streams.count <= reading->stream)
		*ARRAY_ADD(c->streams) = (struct carried_stream){ 0 };

	struct carried_stream *s = &c->streams.items[reading->stream];
	/* A counter's increase still counts across a failed read. */
	bool keeps_base = stream->kind == KIND_COUNTER && reading->missing &&
			  reading->missing != MISSING_LOST;

	if (!stream->period_ns || keeps_base || reading->time_ns < s->last.time_ns)
		return;
	free((char *)s->last.state);
	*s = (struct carried_stream){ !reading->missing, stream->kind, stream->period_ns,
				      *reading };
	s->last.state = reading->state ? xstrdup(reading->state) : NULL;
	s->last.after_loss = false;
}

void carry_take_label(struct carry *c, const struct label *label)
{
	/* Ranges past the limit are not carried. */
	c->visits.max_open = VISITS_MAX_OPEN;
	visits_take(&c->visits, label, NULL);
}

int64_t carry_start_ns(const struct carry *c, int64_t settled_ns)
{
	int64_t start_ns = settled_ns;

	for (size_t i = 0; i < c->streams.count; i++) {
		const struct carried_stream *s = &c->streams.items[i];

		if (s->has_reading &&
		    (settled_ns - s->last.time_ns) / MOST_PERIODS_BACK <= s->period_ns)
			start_ns = min_ns(start_ns, s->last.time_ns);
	}
	return start_ns;
}

static void put_stream(const struct carried_stream *s, struct log_writer *log, int64_t start_ns)
{
	struct reading r = s->last;

	if (r.time_ns >= start_ns && (s->kind == KIND_WINDOW_MEAN || s->kind == KIND_AMOUNT)) {
		/* Its value is the last log's. This says where the next one's time starts. */
		log_put_missing(log, r.stream, r.time_ns, MISSING_UNKNOWN);
	} else if (r.time_ns >= start_ns) {
		log_put_reading(log, &r);
	} else if (s->kind == KIND_COUNTER) {
		/* The increase since then is known, but not its pace, as over any gap. */
		r.time_ns = start_ns;
		log_put_reading(log, &r);
		log_put_reading(log, &(struct reading){ .time_ns = start_ns,
							.stream = r.stream,
							.missing = MISSING_UNKNOWN,
							.after_loss = true });
	}
}

void carry_put(const struct carry *c, struct log_writer *log, int64_t start_ns)
{
	for (const struct visit *range = c->visits.oldest; range;
	     range = range->in[VISITS_ALL].newer) {
		struct label label = range->label;

		label.time_ns = max_ns(label.time_ns, start_ns);
		log_put_label(log, &label);
	}
	for (size_t i = 0; i < c->streams.count; i++)
		if (c->streams.items[i].has_reading)
			put_stream(&c->streams.items[i], log, start_ns);
}

void carry_clear(struct carry *c)
{
	for (size_t i = 0; i < c->streams.count; i++)
		free((char *)c->streams.items[i].last.state);
	free(c->streams.items);
	visits_clear(&c->visits);
	*c = (struct carry){ 0 };
}
