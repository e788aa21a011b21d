#include "record/source/gpu/crew.h"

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

struct crew {
	struct job_queue added; /* the loop's own; the rest is under the lock */
	pthread_mutex_t lock;
	pthread_cond_t has_work, has_finished;
	ARRAY(pthread_t) threads;
	size_t idle_threads, unfinished, awaited;
	/* Jobs that were slow last time wait until the others are under way. */
	struct job_queue quick, slow, done;
	int timer_fd;
	int64_t stall_ns, help_at_ns, wake_at_ns;
	bool stopping;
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

static bool has_queued(const struct crew *crew)
{
	return crew->quick.first || crew->slow.first;
}

/* The timer stays readable until its time is changed. A time of 0 turns it off. */
static void wake_loop_at(struct crew *crew, int64_t time_ns)
{
	struct itimerspec when = { .it_value = timespec_from_ns(time_ns) };

	if (time_ns != crew->wake_at_ns)
		timerfd_settime(crew->timer_fd, TFD_TIMER_ABSTIME, &when, NULL);
	crew->wake_at_ns = time_ns;
}

/* Called, and returns, with the lock held. */
static void run_job(struct crew *crew, struct job *job)
{
	job->started_ns = clock_ns(CLOCK_MONOTONIC);
	pthread_mutex_unlock(&crew->lock);
	job->run(job);
	pthread_mutex_lock(&crew->lock);
	job->ended_ns = clock_ns(CLOCK_MONOTONIC);
	push(&crew->done, job);
	crew->unfinished--;
	crew->awaited -= job->is_awaited;
	if (!crew->awaited)
		pthread_cond_signal(&crew->has_finished);
	if (!has_queued(crew))
		wake_loop_at(crew, 1);
}

static void *work(void *context)
{
	struct crew *crew = context;

	pthread_mutex_lock(&crew->lock);
	while (!crew->stopping) {
		struct job *job = pop(crew->quick.first ? &crew->quick : &crew->slow);

		if (job) {
			run_job(crew, job);
			continue;
		}
		crew->idle_threads++;
		pthread_cond_wait(&crew->has_work, &crew->lock);
		crew->idle_threads--;
	}
	pthread_mutex_unlock(&crew->lock);
	return NULL;
}

/* If no thread can be made now, the next stall tries again. */
static void add_thread(struct crew *crew)
{
	sigset_t all, before;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (!pthread_create(&thread, NULL, work, crew))
		*ARRAY_ADD(crew->threads) = thread;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* With the lock held. Returns whether a waiting thread is to be signalled. */
static bool call_for_help(struct crew *crew, int64_t now_ns)
{
	crew->help_at_ns = now_ns + crew->stall_ns;
	if (!crew->idle_threads && crew->threads.count < crew->unfinished)
		add_thread(crew);
	return crew->idle_threads;
}

/* With the lock held. */
static void relieve_stall(struct crew *crew, int64_t now_ns)
{
	if (has_queued(crew) && now_ns >= crew->help_at_ns && call_for_help(crew, now_ns))
		pthread_cond_signal(&crew->has_work);
}

/* Returns whether the count, which is one of the crew's, reached 0 in time. */
static bool wait_for_none(struct crew *crew, const size_t *count, int64_t most_ns)
{
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC), end_ns = now_ns + most_ns;

	pthread_mutex_lock(&crew->lock);
	for (; *count && now_ns < end_ns; now_ns = clock_ns(CLOCK_MONOTONIC)) {
		relieve_stall(crew, now_ns);

		struct timespec until = timespec_from_ns(
			has_queued(crew) ? min_ns(crew->help_at_ns, end_ns) : end_ns);
		pthread_cond_timedwait(&crew->has_finished, &crew->lock, &until);
	}

	bool finished = !*count;
	pthread_mutex_unlock(&crew->lock);
	return finished;
}

struct crew *crew_new(int64_t stall_ns, struct error *err)
{
	int timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	pthread_condattr_t monotonic;

	if (timer_fd < 0) {
		error_errno(err, "cannot make a timer");
		return NULL;
	}

	struct crew *crew = xcalloc(1, sizeof(*crew));
	crew->timer_fd = timer_fd;
	crew->stall_ns = stall_ns;
	pthread_mutex_init(&crew->lock, NULL);
	pthread_cond_init(&crew->has_work, NULL);
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&crew->has_finished, &monotonic);
	pthread_condattr_destroy(&monotonic);
	return crew;
}

bool crew_free(struct crew *crew)
{
	if (!wait_for_none(crew, &crew->unfinished, STUCK_NS))
		return false;
	pthread_mutex_lock(&crew->lock);
	crew->stopping = true;
	pthread_cond_broadcast(&crew->has_work);
	pthread_mutex_unlock(&crew->lock);
	for (size_t i = 0; i < crew->threads.count; i++)
		pthread_join(crew->threads.items[i], NULL);
	pthread_cond_destroy(&crew->has_work);
	pthread_cond_destroy(&crew->has_finished);
	pthread_mutex_destroy(&crew->lock);
	close(crew->timer_fd);
	free(crew->threads.items);
	free(crew);
	return true;
}

int crew_wake_fd(const struct crew *crew)
{
	return crew->timer_fd;
}

void crew_add(struct crew *crew, struct job *job)
{
	job->is_out = true;
	push(&crew->added, job);
}

void crew_start(struct crew *crew)
{
	bool signals = false;

	pthread_mutex_lock(&crew->lock);
	for (struct job *job; (job = pop(&crew->added));) {
		push(job->ended_ns - job->started_ns > crew->stall_ns ? &crew->slow : &crew->quick,
		     job);
		crew->unfinished++;
		crew->awaited += job->is_awaited;
	}
	if (has_queued(crew)) {
		signals = call_for_help(crew, clock_ns(CLOCK_MONOTONIC));
		wake_loop_at(crew, crew->help_at_ns);
	}
	pthread_mutex_unlock(&crew->lock);
	if (signals)
		pthread_cond_signal(&crew->has_work);
}

struct job *crew_collect(struct crew *crew)
{
	pthread_mutex_lock(&crew->lock);
	relieve_stall(crew, clock_ns(CLOCK_MONOTONIC));
	wake_loop_at(crew, has_queued(crew) ? crew->help_at_ns : 0);

	struct job *done = crew->done.first;
	crew->done.first = NULL;
	for (struct job *job = done; job; job = job->next)
		job->is_out = false;
	pthread_mutex_unlock(&crew->lock);
	return done;
}

void crew_wait(struct crew *crew, int64_t most_ns)
{
	wait_for_none(crew, &crew->awaited, most_ns);
}
