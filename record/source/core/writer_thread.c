#include "record/source/core/writer_thread.h"

#include <errno.h>
#include <pthread.h>

#include "common/base/alloc.h"
#include "common/base/bytes.h"
#include "common/base/clock.h"

/* Written in pieces, so that what a slow reader has taken stops counting as waiting. */
#define PIECE_BYTES 65536

struct writer_thread {
	struct out *out;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct bytes queued;
	bool closing;
	_Atomic size_t waiting_bytes;
	_Atomic int failure;
};

static void write_batch(struct writer_thread *s, const struct bytes *batch)
{
	struct error ignored;

	for (size_t at = 0, size; at < batch->size; at += size) {
		size = batch->size - at < PIECE_BYTES ? batch->size - at : PIECE_BYTES;
		if (out_write_frame(s->out, batch->data + at, size, &ignored) < 0)
			s->failure = s->out->failure;
		s->waiting_bytes -= size;
	}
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
		batch = s->queued;
		s->queued = spare;
		pthread_mutex_unlock(&s->lock);
		write_batch(s, &batch);
		pthread_mutex_lock(&s->lock);
		pthread_cond_broadcast(&s->changed);
	}
	pthread_mutex_unlock(&s->lock);
	free(batch.data);
	return NULL;
}

struct writer_thread *writer_thread_open(struct out *out, struct error *err)
{
	struct writer_thread *s = xcalloc(1, sizeof(*s));
	pthread_condattr_t monotonic;

	s->out = out;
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

	errno = s->failure;
	if (errno)
		return error_errno(err, "cannot write %s", s->out->name);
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

int writer_thread_failure(const struct writer_thread *s)
{
	return s->failure;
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
