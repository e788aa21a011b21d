#include "tests/cuda/replay.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "tests/cuda/capture.h"
#include "tests/cuda/nvtx_client.h"

#define MAX_STARTED 1024

struct actor {
	pthread_t thread;
	uint32_t id;
	sem_t go, done;
	const struct step *step; /* NULL to end */
};

static _Atomic int64_t held_ns; /* 0 while the clock runs */
static uint64_t started[MAX_STARTED];

/* This takes the place of libc's in every library of the process. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *now)
{
	static int (*_Atomic libc_gettime)(clockid_t, struct timespec *);
	int64_t ns = held_ns;

	if (clock == CLOCK_MONOTONIC && ns) {
		*now = timespec_from_ns(ns);
		return 0;
	}
	if (!libc_gettime)
		libc_gettime = (__typeof__(&clock_gettime))dlsym(RTLD_NEXT, "clock_gettime");
	return libc_gettime(clock, now);
}

static void call_nvtx(const struct step *step)
{
	if (step->action == PUSH)
		nvtx_push(step->domain, step->text);
	else if (step->action == POP)
		nvtx_pop(step->domain);
	else if (step->action == BEGIN)
		started[step->id % MAX_STARTED] = nvtx_start(step->text);
	else if (step->action == END)
		nvtx_end(started[step->id % MAX_STARTED]);
	else
		nvtx_mark(step->text);
}

static void *act(void *own)
{
	struct actor *actor = own;

	actor->id = (uint32_t)syscall(SYS_gettid);
	while (sem_post(&actor->done) == 0 && sem_wait(&actor->go) == 0 && actor->step)
		call_nvtx(actor->step);
	return NULL;
}

static void fill_buffer(const struct capture *c, const struct step *step,
			const struct actor *actors, const struct cupti_standin *cupti)
{
	for (size_t i = 0; i < step->record_count; i++) {
		union record record = c->records.items[step->first_record + i];

		if (record.kind == CUPTI_DRIVER_CALL)
			record.call.thread = actors[record.call.thread].id;
		cupti->add(step->id, &record);
	}
}

static void play(const struct capture *c, struct actor *actors, const struct cupti_standin *cupti)
{
	for (const struct step *step = c->steps.items; step < c->steps.items + c->steps.count;
	     step++) {
		struct timespec due = timespec_from_ns((int64_t)step->time_ns);

		/* The recorder believes no time that lies in its future. */
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
		held_ns = (int64_t)step->time_ns;
		if (step->action == FILL_BUFFER) {
			fill_buffer(c, step, actors, cupti);
		} else if (step->action == HAND_OVER) {
			cupti->hand_over(step->id);
		} else {
			actors[step->thread].step = step;
			sem_post(&actors[step->thread].go);
			sem_wait(&actors[step->thread].done);
		}
	}
	held_ns = 0;
}

void replay(const char *path, const struct cupti_standin *cupti)
{
	struct capture c = { 0 };

	capture_read(&c, path);

	AUTO_FREE struct actor *actors = xcalloc(c.threads.count, sizeof(*actors));
	for (struct actor *actor = actors; actor < actors + c.threads.count; actor++) {
		sem_init(&actor->go, 0, 0);
		sem_init(&actor->done, 0, 0);
		pthread_create(&actor->thread, NULL, act, actor);
		sem_wait(&actor->done);
	}
	held_ns = clock_ns(CLOCK_MONOTONIC);
	capture_move(&c, (uint64_t)held_ns);
	play(&c, actors, cupti);
	for (struct actor *actor = actors; actor < actors + c.threads.count; actor++) {
		actor->step = NULL;
		sem_post(&actor->go);
		pthread_join(actor->thread, NULL);
	}
	capture_free(&c);
}
