#include "record/source/core/source_thread.h"

#include <errno.h>

#include "record/source/core/thread.h"

/* Called with the lock held, which it lets go of meanwhile. */
static void read_once(struct source_slot *f)
{
	int64_t now_ns = source_now_ns(f->source), delay_ns = 0;
	bool is_last = f->worker == WORKER_FINISHING;

	/* The ticks that a blocked read missed count even if the run ends right after it. */
	if (!is_last || now_ns >= f->next_ns)
		source_slot_schedule(f, now_ns);
	if (!f->source->ops->drain)
		f->settled_ns = now_ns;
	f->is_reading = true;
	f->read_since_ns = now_ns;
	pthread_mutex_unlock(&f->lock);
	if (is_last)
		f->source->ops->read(f->source, now_ns);
	else
		delay_ns = source_slot_read(f, now_ns);
	pthread_mutex_lock(&f->lock);
	f->next_ns += delay_ns;
	f->is_reading = false;
	f->last_read_ns = now_ns;
	if (is_last && f->worker == WORKER_FINISHING)
		f->worker = WORKER_IDLE;
	pthread_cond_broadcast(&f->changed);
}

static bool wait_until(struct source_slot *f, int64_t until_ns)
{
	struct timespec until = timespec_from_ns(until_ns);

	return pthread_cond_timedwait(&f->changed, &f->lock, &until) != ETIMEDOUT;
}

static void *work(void *slot)
{
	struct source_slot *f = slot;

	pthread_mutex_lock(&f->lock);
	while (f->worker != WORKER_QUITTING) {
		if (f->worker == WORKER_IDLE)
			pthread_cond_wait(&f->changed, &f->lock);
		else if (f->worker == WORKER_TICKING && source_now_ns(f->source) < f->next_ns)
			wait_until(f, f->source->run->zero_ns + f->next_ns);
		else
			read_once(f);
	}
	pthread_mutex_unlock(&f->lock);
	return NULL;
}

int worker_start(struct source_slot *f, struct error *err)
{
	pthread_mutex_lock(&f->lock);
	int cause = thread_start(&f->thread, work, f);
	f->has_thread = !cause;
	pthread_mutex_unlock(&f->lock);
	errno = cause;
	return cause ? error_errno(err, "cannot start a thread for %s", f->source->ops->name) : 0;
}

static void set_state(struct source_slot *f, int state)
{
	pthread_mutex_lock(&f->lock);
	f->worker = state;
	pthread_mutex_unlock(&f->lock);
	pthread_cond_broadcast(&f->changed);
}

bool worker_is_stuck(struct source_slot *f)
{
	if (!f->has_thread)
		return false;
	pthread_mutex_lock(&f->lock);
	bool is_stuck = f->is_reading && f->worker == WORKER_IDLE;
	pthread_mutex_unlock(&f->lock);
	return is_stuck;
}

bool worker_quit(struct source_slot *f)
{
	if (worker_is_stuck(f))
		return false;
	if (f->has_thread) {
		set_state(f, WORKER_QUITTING);
		pthread_join(f->thread, NULL);
	}
	return true;
}

void worker_begin_ticks(struct source_slot *f)
{
	pthread_mutex_lock(&f->lock);
	f->next_ns = f->settled_ns = f->overdue_ns = 0;
	f->last_read_ns = -1;
	pthread_mutex_unlock(&f->lock);
	set_state(f, WORKER_TICKING);
}

void worker_ask_last_read(struct source_slot *f)
{
	set_state(f, WORKER_FINISHING);
}

void worker_await_first_read(struct source_slot *f, int64_t until_ns)
{
	pthread_mutex_lock(&f->lock);
	while (f->last_read_ns < 0 && wait_until(f, until_ns))
		continue;
	pthread_mutex_unlock(&f->lock);
}

void worker_await_due_read(struct source_slot *f, int64_t until_ns)
{
	int64_t now_ns = source_now_ns(f->source);

	pthread_mutex_lock(&f->lock);
	while ((f->next_ns <= now_ns || f->is_reading) && wait_until(f, until_ns))
		continue;
	pthread_mutex_unlock(&f->lock);
}

void worker_await_last_read(struct source_slot *f, int64_t until_ns)
{
	pthread_mutex_lock(&f->lock);
	while (f->worker != WORKER_IDLE && wait_until(f, until_ns))
		continue;
	f->worker = WORKER_IDLE;
	pthread_mutex_unlock(&f->lock);
}
