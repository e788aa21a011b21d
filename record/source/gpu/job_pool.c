#include "record/source/gpu/job_pool.h"

#include <pthread.h>
#include <signal.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"

#define STUCK_NS NS_PER_S

struct job_queue {
	struct job *first, *last;
};

struct job_pool {
	struct job_queue added; /* the loop's own; the rest is under the lock */
	pthread_mutex_t lock;
	pthread_cond_t has_work, has_finished;
	ARRAY(pthread_t) threads;
	size_t idle_threads, unfinished, awaited;
	/* Jobs that were slow last time wait until the others are under way. */
	struct job_queue quick, slow, done;
	int timer_fd;
	int64_t stall_ns, help_at_ns, wake_at_ns;
	bool wakes, stopping;
};

static void push(struct job_queue *queue, struct job *job)
{
	job->next = NULL;
	*(queue->first ? &queue->last->next : &queue->first) = job;
	queue->last = job;
}

static struct job *pop(struct job_queue *queue)
{
	struct job *job = queue->first;

	if (job)
		queue->first = job->next;
	return job;
}

static bool has_queued(const struct job_pool *job_pool)
{
	return job_pool->quick.first || job_pool->slow.first;
}

/* The timer stays readable until its time is changed. A time of 0 turns it off. */
static void wake_loop_at(struct job_pool *job_pool, int64_t time_ns)
{
	struct itimerspec when = { .it_value = timespec_from_ns(time_ns) };

	if (time_ns != job_pool->wake_at_ns)
		timerfd_settime(job_pool->timer_fd, TFD_TIMER_ABSTIME, &when, NULL);
	job_pool->wake_at_ns = time_ns;
}

/* Called, and returns, with the lock held. */
static void run_job(struct job_pool *job_pool, struct job *job)
{
	job->started_ns = clock_ns(CLOCK_MONOTONIC);
	pthread_mutex_unlock(&job_pool->lock);
	job->run(job);
	pthread_mutex_lock(&job_pool->lock);
	job->ended_ns = clock_ns(CLOCK_MONOTONIC);
	push(&job_pool->done, job);
	job_pool->unfinished--;
	job_pool->awaited -= job->is_awaited;
	if (!job_pool->awaited)
		pthread_cond_signal(&job_pool->has_finished);
	if (!has_queued(job_pool))
		wake_loop_at(job_pool, job_pool->wakes ? 1 : 0);
}

static void *work(void *context)
{
	struct job_pool *job_pool = context;

	pthread_mutex_lock(&job_pool->lock);
	while (!job_pool->stopping) {
		struct job *job = pop(job_pool->quick.first ? &job_pool->quick : &job_pool->slow);

		if (job) {
			run_job(job_pool, job);
			continue;
		}
		job_pool->idle_threads++;
		pthread_cond_wait(&job_pool->has_work, &job_pool->lock);
		job_pool->idle_threads--;
	}
	pthread_mutex_unlock(&job_pool->lock);
	return NULL;
}

/* If no thread can be made now, the next stall tries again. */
static void add_thread(struct job_pool *job_pool)
{
	sigset_t all, before;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (!pthread_create(&thread, NULL, work, job_pool))
		*ARRAY_ADD(job_pool->threads) = thread;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* With the lock held. Returns whether a waiting thread is to be signalled. */
static bool call_for_help(struct job_pool *job_pool, int64_t now_ns)
{
	job_pool->help_at_ns = now_ns + job_pool->stall_ns;
	if (!job_pool->idle_threads && job_pool->threads.count < job_pool->unfinished)
		add_thread(job_pool);
	return job_pool->idle_threads;
}

/* With the lock held. */
static void relieve_stall(struct job_pool *job_pool, int64_t now_ns)
{
	if (has_queued(job_pool) && now_ns >= job_pool->help_at_ns &&
	    call_for_help(job_pool, now_ns))
		pthread_cond_signal(&job_pool->has_work);
}

/* Returns whether the count, which is one of the job pool's, reached 0 in time. */
static bool wait_for_none(struct job_pool *job_pool, const size_t *count, int64_t most_ns)
{
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC), end_ns = now_ns + most_ns;

	pthread_mutex_lock(&job_pool->lock);
	for (; *count && now_ns < end_ns; now_ns = clock_ns(CLOCK_MONOTONIC)) {
		relieve_stall(job_pool, now_ns);

		struct timespec until = timespec_from_ns(
			has_queued(job_pool) ? min_ns(job_pool->help_at_ns, end_ns) : end_ns);
		pthread_cond_timedwait(&job_pool->has_finished, &job_pool->lock, &until);
	}

	bool finished = !*count;
	pthread_mutex_unlock(&job_pool->lock);
	return finished;
}

struct job_pool *job_pool_new(int64_t stall_ns, struct error *err)
{
	int timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	pthread_condattr_t monotonic;

	if (timer_fd < 0) {
		error_errno(err, "cannot make a timer");
		return NULL;
	}

	struct job_pool *job_pool = xcalloc(1, sizeof(*job_pool));
	job_pool->timer_fd = timer_fd;
	job_pool->stall_ns = stall_ns;
	pthread_mutex_init(&job_pool->lock, NULL);
	pthread_cond_init(&job_pool->has_work, NULL);
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&job_pool->has_finished, &monotonic);
	pthread_condattr_destroy(&monotonic);
	return job_pool;
}

bool job_pool_free(struct job_pool *job_pool)
{
	if (!wait_for_none(job_pool, &job_pool->unfinished, STUCK_NS))
		return false;
	pthread_mutex_lock(&job_pool->lock);
	job_pool->stopping = true;
	pthread_cond_broadcast(&job_pool->has_work);
	pthread_mutex_unlock(&job_pool->lock);
	for (size_t i = 0; i < job_pool->threads.count; i++)
		pthread_join(job_pool->threads.items[i], NULL);
	pthread_cond_destroy(&job_pool->has_work);
	pthread_cond_destroy(&job_pool->has_finished);
	pthread_mutex_destroy(&job_pool->lock);
	close(job_pool->timer_fd);
	free(job_pool->threads.items);
	free(job_pool);
	return true;
}

int job_pool_wake_fd(const struct job_pool *job_pool)
{
	return job_pool->timer_fd;
}

void job_pool_add(struct job_pool *job_pool, struct job *job)
{
	job->is_out = true;
	push(&job_pool->added, job);
}

void job_pool_start(struct job_pool *job_pool, bool wakes)
{
	bool signals = false;

	pthread_mutex_lock(&job_pool->lock);
	job_pool->wakes = wakes;
	for (struct job *job; (job = pop(&job_pool->added));) {
		push(job->ended_ns - job->started_ns > job_pool->stall_ns ? &job_pool->slow
									  : &job_pool->quick,
		     job);
		job_pool->unfinished++;
		job_pool->awaited += job->is_awaited;
	}
	if (has_queued(job_pool)) {
		signals = call_for_help(job_pool, clock_ns(CLOCK_MONOTONIC));
		if (wakes)
			wake_loop_at(job_pool, job_pool->help_at_ns);
	}
	pthread_mutex_unlock(&job_pool->lock);
	if (signals)
		pthread_cond_signal(&job_pool->has_work);
}

struct job *job_pool_collect(struct job_pool *job_pool)
{
	pthread_mutex_lock(&job_pool->lock);
	relieve_stall(job_pool, clock_ns(CLOCK_MONOTONIC));
	wake_loop_at(job_pool, has_queued(job_pool) ? job_pool->help_at_ns : 0);

	struct job *done = job_pool->done.first;
	job_pool->done.first = NULL;
	for (struct job *job = done; job; job = job->next)
		job->is_out = false;
	pthread_mutex_unlock(&job_pool->lock);
	return done;
}

void job_pool_wait(struct job_pool *job_pool, int64_t most_ns)
{
	wait_for_none(job_pool, &job_pool->awaited, most_ns);
}
