#include "record/source/core/source_api.h"

#include "common/value/unit.h"

/* Returns the number of its line. */
static size_t list_stream(struct source_set *s, const struct stream *stream, enum offer offer)
{
	AUTO_FREE char *unit = stream->kind == KIND_STATE ? NULL : stream_mean_unit(stream);

	setup_list(&s->setup, stream->name, unit, stream->caveat);

	size_t line = s->listing.count - 1;
	s->listing.items[line].is_default = offer == OFFER_DEFAULT;
	s->listing.items[line].period_ns = stream->period_ns;
	return line;
}

static size_t keep_stream(struct source_slot *f, const struct stream *stream, enum offer offer)
{
	struct source_slot_stream kept = { .stream = *stream,
					   .in_every_run =
						   !f->set->is_recording && !f->set->run.log,
					   .log_id = NOT_IN_LOG };

	if (!setup_offer(f->set, stream, offer, &kept))
		return NAMES_NONE;

	size_t index = names_add(&f->stream_names, stream->name);
	kept.stream.name = f->stream_names.items[index].text;
	kept.stream.alias = xstrdup(stream->alias);
	kept.stream.unit = xstrdup(stream->unit);
	kept.stream.caveat = xstrdup(stream->caveat);
	if (!stream->period_ns && !(stream->flags & STREAM_INSTANT))
		kept.stream.period_ns = f->source->period_ns;
	if (f->set->setup.listing)
		kept.listed = list_stream(f->set, &kept.stream, offer);
	*ARRAY_ADD(f->streams) = kept;
	return index;
}

int source_add_stream(struct source *src, const struct stream *stream, enum offer offer)
{
	struct source_slot *f = src->slot;

	pthread_mutex_lock(&f->lock);
	size_t index = names_find(&f->stream_names, stream->name);
	if (index == NAMES_NONE)
		index = keep_stream(f, stream, offer);
	pthread_mutex_unlock(&f->lock);
	return index == NAMES_NONE ? STREAM_UNWANTED : (int)index;
}

bool source_name_is_taken(struct source *src, const char *name)
{
	struct source_set *s = src->slot->set;

	pthread_mutex_lock(&s->requests_lock);
	bool is_taken = names_find(&s->offered, name) != NAMES_NONE;
	pthread_mutex_unlock(&s->requests_lock);
	return is_taken;
}

static bool is_own_thread(const struct source_slot *f)
{
	return f->has_thread && pthread_equal(pthread_self(), f->thread);
}

static void post(struct source_slot *f, struct thread_message thread_message)
{
	pthread_mutex_lock(&f->lock);
	if (f->worker == WORKER_TICKING || f->worker == WORKER_FINISHING)
		*ARRAY_ADD(f->thread_messages) = thread_message;
	else
		free(thread_message.text);
	pthread_mutex_unlock(&f->lock);
}

void source_put(struct source *src, int stream, const struct reading *reading)
{
	struct reading own = *reading;

	if (stream == STREAM_UNWANTED || reading->time_ns < 0)
		return;
	own.stream = (uint32_t)stream;
	if (is_own_thread(src->slot))
		post(src->slot,
		     (struct thread_message){ .reading = own,
					      .text = own.state ? xstrdup(own.state) : NULL });
	else if (src->run->log)
		source_slot_deliver_reading(src->slot, &own);
}

void source_warn(struct source *src, const char *fmt, ...)
{
	char *text = FORMAT_ARGUMENTS(fmt);
	if (is_own_thread(src->slot)) {
		post(src->slot, (struct thread_message){ .text = text, .kind = MESSAGE_WARNING });
		return;
	}
	source_slot_deliver_warning(src->slot, text);
	free(text);
}

void source_note(struct source *src, int stream, const char *fmt, ...)
{
	if (stream == STREAM_UNWANTED)
		return;

	char *text = FORMAT_ARGUMENTS(fmt);
	if (is_own_thread(src->slot)) {
		post(src->slot, (struct thread_message){ .reading.stream = (uint32_t)stream,
							 .text = text,
							 .kind = MESSAGE_NOTE });
		return;
	}
	source_slot_deliver_note(src->slot, (size_t)stream, text);
	free(text);
}

void source_pids(struct source *src, struct pid_list *list)
{
	tree_pids(src->slot->set->tree, src->setup->interval_ns / 2, list);
}

struct tree_usage source_usage(struct source *src)
{
	return tree_measure(src->slot->set->tree);
}

void source_read_at_label(struct source *src)
{
	struct source_set *s = src->slot->set;

	for (size_t i = 0; i < s->slots.count && !s->run.is_last_read; i++) {
		struct source_slot *f = s->slots.items[i];

		if (f->has_begun && source_slot_reads_at_labels(f))
			f->source->ops->read_at_label(f->source, source_now_ns(src));
	}
}

void source_put_label(struct source *src, const struct label *label)
{
	struct label own = *label;

	own.time_ns = max_ns(own.time_ns, 0);
	backpressure_put_label(&src->slot->set->backpressure, &own);
}

void source_put_sample(struct source *src, const struct sample *sample)
{
	if (sample->time_ns >= 0)
		backpressure_put_sample(&src->slot->set->backpressure, sample);
}

const char *source_phase_at(const struct source *src, int64_t time_ns)
{
	return phase_history_at(&src->slot->set->backpressure.phases, time_ns);
}
