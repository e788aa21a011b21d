/* What sources call while they record. */
#include "common/value/unit.h"
#include "record/session/state.h"

#define MOST_RUN_WARNINGS 1000

struct feed *feed_new(struct session *s, struct source *src)
{
	struct feed *f = xcalloc(1, sizeof(*f));
	pthread_mutexattr_t recursive;
	pthread_condattr_t monotonic;

	f->session = s;
	f->source = src;
	/* A source's drain runs under the lock, and puts readings. */
	pthread_mutexattr_init(&recursive);
	pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
	pthread_mutex_init(&f->lock, &recursive);
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&f->changed, &monotonic);
	return f;
}

void feed_free(struct feed *f)
{
	for (size_t i = 0; i < f->streams.count; i++) {
		const struct stream *stream = &f->streams.items[i].stream;

		free((char *)stream->alias);
		free((char *)stream->unit);
		free((char *)stream->caveat);
	}
	for (size_t i = 0; i < f->parcels.count; i++)
		free(f->parcels.items[i].text);
	names_clear(&f->stream_names);
	free(f->streams.items);
	free(f->parcels.items);
	free(f);
}

bool feed_is_polled(const struct feed *f)
{
	return f->source->ops->read && f->source->period_ns > 0 && f->streams.count;
}

static void list_stream(struct session *s, const struct stream *stream, enum offer offer)
{
	char *unit = stream->kind == KIND_STATE ? NULL : stream_mean_unit(stream);

	setup_list(&s->setup, stream->name, unit, stream->caveat);
	s->listing.items[s->listing.count - 1].is_default = offer == OFFER_DEFAULT;
	free(unit);
}

static size_t keep_stream(struct feed *f, const struct stream *stream, enum offer offer)
{
	struct feed_stream kept = { .stream = *stream,
				    .in_every_run =
					    !f->session->is_recording && !f->session->run.log,
				    .log_id = NOT_IN_LOG };

	if (!setup_offer(f->session, stream, offer, &kept.rank))
		return NAMES_NONE;

	size_t index = names_add(&f->stream_names, stream->name);
	kept.stream.name = f->stream_names.items[index].text;
	kept.stream.alias = xstrdup(stream->alias);
	kept.stream.unit = xstrdup(stream->unit);
	kept.stream.caveat = xstrdup(stream->caveat);
	if (!stream->period_ns && !(stream->flags & STREAM_INSTANT))
		kept.stream.period_ns = f->source->period_ns;
	*ARRAY_ADD(f->streams) = kept;
	if (f->session->setup.listing)
		list_stream(f->session, &kept.stream, offer);
	return index;
}

int source_add_stream(struct source *src, const struct stream *stream, enum offer offer)
{
	struct feed *f = src->feed;

	pthread_mutex_lock(&f->lock);
	size_t index = names_find(&f->stream_names, stream->name);
	if (index == NAMES_NONE)
		index = keep_stream(f, stream, offer);
	pthread_mutex_unlock(&f->lock);
	return index == NAMES_NONE ? STREAM_UNWANTED : (int)index;
}

bool source_name_is_taken(struct source *src, const char *name)
{
	struct session *s = src->feed->session;

	pthread_mutex_lock(&s->requests_lock);
	bool is_taken = names_find(&s->offered, name) != NAMES_NONE;
	pthread_mutex_unlock(&s->requests_lock);
	return is_taken;
}

static void declare_rank(struct feed *f, size_t rank)
{
	pthread_mutex_lock(&f->lock);
	for (size_t i = 0; i < f->streams.count; i++) {
		struct feed_stream *kept = &f->streams.items[i];

		if (kept->rank == rank)
			kept->log_id = kept->in_every_run
					       ? log_add_stream(f->session->run.log, &kept->stream)
					       : NOT_IN_LOG;
	}
	pthread_mutex_unlock(&f->lock);
}

void feeds_declare_streams(struct session *s)
{
	size_t count = s->setup.requests.count;

	for (size_t rank = 0; rank <= count; rank++)
		for (size_t i = 0; i < s->feeds.count; i++)
			declare_rank(s->feeds.items[i], rank < count ? rank : SIZE_MAX);
}

static void deliver_reading(struct feed *f, struct reading *reading)
{
	struct feed_stream *kept = &f->streams.items[reading->stream];

	if (kept->log_id == NOT_IN_LOG)
		kept->log_id = log_add_stream(f->session->run.log, &kept->stream);
	reading->stream = kept->log_id;
	journal_put_reading(&f->session->journal, reading);
}

static void deliver_warning(struct feed *f, const char *text)
{
	struct session *s = f->session;
	size_t known = s->run_warnings.count;

	session_show_warning(s, text);
	if (!s->run.log || known > MOST_RUN_WARNINGS || names_add(&s->run_warnings, text) < known)
		return;
	log_put_note(s->run.log,
		     &(struct note){ s->is_recording ? source_now_ns(f->source) : s->end_ns,
				     NOTE_WARNING, 0,
				     known < MOST_RUN_WARNINGS ? text
							       : "further warnings are left out" });
}

static bool is_own_thread(const struct feed *f)
{
	return f->has_thread && pthread_equal(pthread_self(), f->thread);
}

static void post(struct feed *f, struct parcel parcel)
{
	pthread_mutex_lock(&f->lock);
	if (f->worker == WORKER_TICKING || f->worker == WORKER_FINISHING)
		*ARRAY_ADD(f->parcels) = parcel;
	else
		free(parcel.text);
	pthread_mutex_unlock(&f->lock);
}

void source_put(struct source *src, int stream, const struct reading *reading)
{
	struct reading own = *reading;

	if (stream == STREAM_UNWANTED || reading->time_ns < 0)
		return;
	own.stream = (uint32_t)stream;
	if (is_own_thread(src->feed))
		post(src->feed, (struct parcel){ .reading = own,
						 .text = own.state ? xstrdup(own.state) : NULL });
	else if (src->run->log)
		deliver_reading(src->feed, &own);
}

void source_warn(struct source *src, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	char *text = xvasprintf(fmt, args);
	va_end(args);
	if (is_own_thread(src->feed)) {
		post(src->feed, (struct parcel){ .text = text, .is_warning = true });
		return;
	}
	deliver_warning(src->feed, text);
	free(text);
}

void source_pids(struct source *src, struct pid_list *list)
{
	tree_pids(src->feed->session->tree, src->setup->interval_ns / 2, list);
}

struct tree_usage source_usage(struct source *src)
{
	return tree_measure(src->feed->session->tree);
}

static bool reads_at_labels(const struct feed *f)
{
	return f->source->ops->read_at_label && feed_is_polled(f);
}

bool setup_reads_at_labels(const struct setup *setup)
{
	const struct session *s = (const struct session *)setup;

	for (size_t i = 0; i < s->feeds.count; i++)
		if (reads_at_labels(s->feeds.items[i]))
			return true;
	return false;
}

void source_read_at_label(struct source *src)
{
	struct session *s = src->feed->session;

	for (size_t i = 0; i < s->feeds.count && !s->run.is_last_read; i++) {
		struct feed *f = s->feeds.items[i];

		if (f->has_begun && reads_at_labels(f))
			f->source->ops->read_at_label(f->source, source_now_ns(src));
	}
}

void source_put_label(struct source *src, const struct label *label)
{
	struct label own = *label;

	own.time_ns = max_ns(own.time_ns, 0);
	journal_put_label(&src->feed->session->journal, &own);
}

void source_put_sample(struct source *src, const struct sample *sample)
{
	if (sample->time_ns >= 0)
		journal_put_sample(&src->feed->session->journal, sample);
}

const char *source_phase_at(const struct source *src, int64_t time_ns)
{
	return journal_phase_at(&src->feed->session->journal, time_ns);
}

void feed_schedule(struct feed *f, int64_t now_ns)
{
	int64_t skipped = (now_ns - f->next_ns) / f->source->period_ns;

	f->missed_ticks += (uint64_t)skipped;
	f->next_ns += (skipped + 1) * f->source->period_ns;
}

static void deliver_parcels(struct feed *f)
{
	for (size_t i = 0; i < f->parcels.count; i++) {
		struct parcel *parcel = &f->parcels.items[i];

		parcel->reading.state = parcel->text;
		if (parcel->is_warning)
			deliver_warning(f, parcel->text);
		else
			deliver_reading(f, &parcel->reading);
		free(parcel->text);
	}
	f->parcels.count = 0;
}

int64_t feed_drain(struct feed *f, int64_t now_ns)
{
	const struct source_ops *ops = f->source->ops;

	if (!f->has_thread)
		return ops->drain ? ops->drain(f->source, now_ns) : now_ns;

	pthread_mutex_lock(&f->lock);
	deliver_parcels(f);
	if (!f->is_reading)
		f->settled_ns = ops->drain ? ops->drain(f->source, now_ns) : now_ns;
	/* A first read that is still to come may be stamped zero. */
	int64_t settled_ns = f->last_read_ns < 0 ? 0 : f->settled_ns;
	pthread_mutex_unlock(&f->lock);
	return settled_ns;
}
