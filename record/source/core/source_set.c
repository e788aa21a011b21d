#include "record/source/core/source_set.h"

#include <stdlib.h>

#define MAX_RUN_WARNINGS 1000
#define MAX_SHOWN_WARNINGS 50
/* Readings that are ten periods apart would have a gap between them. */
#define MOST_PERIODS_PER_READ 8
#define TRIAL_READS 3
/* A read that blocks holds the other sources' readings back for no longer than this. */
#define READ_PATIENCE_NS (2 * NS_PER_S)

void source_set_show_warning(struct source_set *s, const char *text)
{
	size_t known = s->shown_warnings.count;

	if (known > MAX_SHOWN_WARNINGS || names_add(&s->shown_warnings, text) < known)
		return;
	s->warn(known < MAX_SHOWN_WARNINGS ? text : "further warnings are only in the log");
}

struct source_slot *source_slot_new(struct source_set *s, struct source *src)
{
	struct source_slot *f = xcalloc(1, sizeof(*f));
	pthread_mutexattr_t recursive;
	pthread_condattr_t monotonic;

	f->set = s;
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

void source_slot_free(struct source_slot *f)
{
	for (size_t i = 0; i < f->streams.count; i++) {
		const struct stream *stream = &f->streams.items[i].stream;

		free((char *)stream->alias);
		free((char *)stream->unit);
		free((char *)stream->caveat);
	}
	for (size_t i = 0; i < f->thread_messages.count; i++)
		free(f->thread_messages.items[i].text);
	names_clear(&f->stream_names);
	free(f->streams.items);
	free(f->thread_messages.items);
	free(f);
}

bool source_slot_is_polled(const struct source_slot *f)
{
	return f->source->ops->read && f->source->period_ns > 0 && f->streams.count;
}

struct stream_place {
	size_t rank, slot, index;
};

static int compare_places(const void *left, const void *right)
{
	const struct stream_place *a = left, *b = right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (a->slot != b->slot)
		return a->slot < b->slot ? -1 : 1;
	return (a->index > b->index) - (a->index < b->index);
}

void source_set_declare_streams(struct source_set *s)
{
	ARRAY(struct stream_place) places = { 0 };

	for (size_t i = 0; i < s->slots.count; i++) {
		struct source_slot *f = s->slots.items[i];

		pthread_mutex_lock(&f->lock);
		for (size_t k = 0; k < f->streams.count; k++)
			*ARRAY_ADD(places) =
				(struct stream_place){ f->streams.items[k].rank, i, k };
		pthread_mutex_unlock(&f->lock);
	}
	ARRAY_SORT(places, compare_places);
	for (size_t i = 0; i < places.count; i++) {
		struct source_slot *f = s->slots.items[places.items[i].slot];

		pthread_mutex_lock(&f->lock);
		struct source_slot_stream *kept = &f->streams.items[places.items[i].index];
		kept->log_id =
			kept->in_every_run ? log_add_stream(s->run.log, &kept->stream) : NOT_IN_LOG;
		pthread_mutex_unlock(&f->lock);
	}
	free(places.items);
}

void source_slot_deliver_reading(struct source_slot *f, struct reading *reading)
{
	struct source_slot_stream *kept = &f->streams.items[reading->stream];

	if (kept->log_id == NOT_IN_LOG)
		kept->log_id = log_add_stream(f->set->run.log, &kept->stream);
	reading->stream = kept->log_id;
	backpressure_put_reading(&f->set->backpressure, &kept->stream, reading);
}

void source_slot_deliver_warning(struct source_slot *f, const char *text)
{
	struct source_set *s = f->set;
	size_t known = s->run_warnings.count;

	source_set_show_warning(s, text);
	if (!s->run.log || known > MAX_RUN_WARNINGS || names_add(&s->run_warnings, text) < known)
		return;
	log_put_note(s->run.log,
		     &(struct note){ s->is_recording ? source_now_ns(f->source) : s->end_ns,
				     NOTE_WARNING, 0,
				     known < MAX_RUN_WARNINGS ? text
							      : "further warnings are left out" });
}

void source_slot_deliver_note(struct source_slot *f, size_t stream, const char *text)
{
	AUTO_FREE char *key =
		xasprintf("%s" INFO_NOTE_SUFFIX, f->streams.items[stream].stream.name);

	if (f->set->run.log)
		log_set_info(f->set->run.log, key, "%s", text);
}

/* Returns the CPU time that it took. */
static int64_t timed_read(struct source *src, int64_t now_ns)
{
	int64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	src->ops->read(src, now_ns);
	return clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
}

/* Outside a run, the readings go nowhere. */
static int64_t trial_cost_ns(struct source *src)
{
	int64_t cost_ns = INT64_MAX;

	if (src->ops->begin)
		src->ops->begin(src);
	for (int i = 0; i < TRIAL_READS; i++)
		cost_ns = min_ns(cost_ns, timed_read(src, source_now_ns(src)));
	return cost_ns;
}

void source_slot_open_budget(struct source_slot *f)
{
	struct source *src = f->source;

	if (!src->has_budget || !source_slot_is_polled(f))
		return;
	f->budget = (struct budget){ .interval_ns = src->period_ns,
				     .longest_ns = MOST_PERIODS_PER_READ * src->period_ns };
	budget_open(&f->budget, src, 0, src->setup->listing ? trial_cost_ns(src) : 0);
}

int64_t source_slot_read(struct source_slot *f, int64_t now_ns)
{
	if (!f->budget.src) {
		f->source->ops->read(f->source, source_slot_stamp_ns(f, now_ns));
		return 0;
	}

	int64_t cost_ns = timed_read(f->source, source_slot_stamp_ns(f, now_ns));
	/* These reads hold no lock that the program needs, so a cheap one follows any -I. */
	budget_charge(&f->budget, cost_ns > BUDGET_COSTLY_NS ? cost_ns : 0);
	return f->budget.period_ns - f->source->period_ns;
}

void source_slot_schedule(struct source_slot *f, int64_t now_ns)
{
	int64_t skipped = (now_ns - f->next_ns) / f->source->period_ns;

	f->missed_ticks += (uint64_t)skipped;
	f->next_ns += (skipped + 1) * f->source->period_ns;
}

static void deliver_messages(struct source_slot *f)
{
	for (size_t i = 0; i < f->thread_messages.count; i++) {
		struct thread_message *thread_message = &f->thread_messages.items[i];

		thread_message->reading.state = thread_message->text;
		thread_message->reading.time_ns =
			max_ns(thread_message->reading.time_ns, f->overdue_ns);
		if (thread_message->kind == MESSAGE_WARNING)
			source_slot_deliver_warning(f, thread_message->text);
		else if (thread_message->kind == MESSAGE_NOTE)
			source_slot_deliver_note(f, thread_message->reading.stream,
						 thread_message->text);
		else
			source_slot_deliver_reading(f, &thread_message->reading);
		free(thread_message->text);
	}
	f->thread_messages.count = 0;
}

/* What the read gives, if it ever returns, is stamped no earlier than overdue_ns. */
static void stop_waiting_for_read(struct source_slot *f, int64_t now_ns)
{
	AUTO_FREE char *text = xasprintf("%s does not answer, and is left out until it does",
					 f->source->ops->name);

	source_slot_deliver_warning(f, text);
	f->overdue_ns = now_ns;
}

int64_t source_slot_drain(struct source_slot *f, int64_t now_ns)
{
	const struct source_ops *ops = f->source->ops;

	if (!f->has_thread)
		return ops->drain ? ops->drain(f->source, now_ns) : now_ns;

	pthread_mutex_lock(&f->lock);
	deliver_messages(f);
	if (!f->is_reading)
		f->settled_ns = ops->drain ? ops->drain(f->source, now_ns) : now_ns;
	else if (now_ns - f->read_since_ns > READ_PATIENCE_NS)
		stop_waiting_for_read(f, now_ns);
	/* A first read that is still to come may be stamped zero. */
	int64_t settled_ns = max_ns(f->last_read_ns < 0 ? 0 : f->settled_ns, f->overdue_ns);
	pthread_mutex_unlock(&f->lock);
	return settled_ns;
}
