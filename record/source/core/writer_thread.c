#include "record/source/core/writer_thread.h"

#include <errno.h>
#include <pthread.h>

#include "common/base/alloc.h"
#include "common/base/bytes.h"
#include "common/base/clock.h"

/* Written in pieces, so that what a slow reader has taken stops counting as waiting. */
#define PIECE_BYTES 65536
#define NO_CUT SIZE_MAX

struct writer_thread {
	struct out *out;
	next_file_fn *next_file;
	void *context;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct bytes queued;
	_Atomic size_t cut_at; /* where the next file starts in `queued` */
	bool closing;
	_Atomic size_t waiting_bytes;
	_Atomic bool has_failed;
	struct error cause; /* fixed once it has */
};

static void write_part(struct writer_thread *s, const struct bytes *batch, size_t at, size_t end)
{
	for (size_t size; at < end; at += size) {
		size = end - at < PIECE_BYTES ? end - at : PIECE_BYTES;
		if (!s->has_failed)
			s->has_failed =
				out_write_frame(s->out, batch->data + at, size, &s->cause) < 0;
		s->waiting_bytes -= size;
	}
}

static void write_batch(struct writer_thread *s, const struct bytes *batch, size_t cut_at)
{
	if (cut_at == NO_CUT) {
		write_part(s, batch, 0, batch->size);
		return;
	}
	write_part(s, batch, 0, cut_at);
	if (!s->has_failed) {
		s->out = s->next_file(s->context, &s->cause);
		s->has_failed = !s->out;
	}
	write_part(s, batch, cut_at, batch->size);
}

static void *write_queued(void *writer_thread)
{
	struct writer_thread *s = writer_thread;
	struct bytes batch = { 0 };

	pthread_mutex_lock(&s->lock);
	while (s->queued.size || !s->closing) {
		if (!s->queued.size) {
			pthread_cond_wait(&s->changed, &s->lock);
			continue;
		}

		struct bytes spare = { .data = batch.data, .capacity = batch.capacity };
		size_t cut_at = s->cut_at;

		s->cut_at = NO_CUT;
		batch = s->queued;
		s->queued = spare;
		pthread_mutex_unlock(&s->lock);
		write_batch(s, &batch, cut_at);
		pthread_mutex_lock(&s->lock);
		pthread_cond_broadcast(&s->changed);
	}
	pthread_mutex_unlock(&s->lock);
	free(batch.data);
	return NULL;
}

struct writer_thread *writer_thread_open(struct out *out, next_file_fn *next_file, void *context,
					 struct error *err)
{
	struct writer_thread *s = xcalloc(1, sizeof(*s));
	pthread_condattr_t monotonic;

	s->out = out;
	s->next_file = next_file;
	s->context = context;
	s->cut_at = NO_CUT;
	pthread_mutex_init(&s->lock, NULL);
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&s->changed, &monotonic);
	pthread_condattr_destroy(&monotonic);
	errno = pthread_create(&s->thread, NULL, write_queued, s);
	if (!errno)
		return s;
	error_errno(err, "cannot start a thread to write the log");
	free(s);
	return NULL;
}

int writer_thread_write(void *writer_thread, const void *data, size_t size, struct error *err)
{
	struct writer_thread *s = writer_thread;

	if (writer_thread_check(s, err) < 0)
		return -1;
	pthread_mutex_lock(&s->lock);
	bytes_add(&s->queued, data, size);
	s->waiting_bytes += size;
	pthread_mutex_unlock(&s->lock);
	pthread_cond_broadcast(&s->changed);
	return 0;
}

size_t writer_thread_waiting_bytes(const struct writer_thread *s)
{
	return s->waiting_bytes;
}

int writer_thread_check(const struct writer_thread *s, struct error *err)
{
	if (!s->has_failed)
		return 0;
	*err = s->cause;
	return -1;
}

bool writer_thread_can_cut(const struct writer_thread *s)
{
	return s->cut_at == NO_CUT;
}

void writer_thread_cut(struct writer_thread *s)
{
	pthread_mutex_lock(&s->lock);
	s->cut_at = s->queued.size;
	pthread_mutex_unlock(&s->lock);
}

bool writer_thread_wait(struct writer_thread *s, int64_t most_ns)
{
	struct timespec until = timespec_from_ns(clock_ns(CLOCK_MONOTONIC) + most_ns);

	pthread_mutex_lock(&s->lock);
	while (s->waiting_bytes && pthread_cond_timedwait(&s->changed, &s->lock, &until) == 0)
		continue;
	pthread_mutex_unlock(&s->lock);
	return !s->waiting_bytes;
}

void writer_thread_close(struct writer_thread *s)
{
	if (!s)
		return;
	pthread_mutex_lock(&s->lock);
	s->closing = true;
	pthread_cond_broadcast(&s->changed);
	pthread_mutex_unlock(&s->lock);
	pthread_join(s->thread, NULL);
	free(s->queued.data);
	free(s);
}
