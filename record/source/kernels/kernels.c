#include "record/source/kernels/kernels.h"

#include <errno.h>
#include <signal.h>

#include "record/source/kernels/devices.h"
#include "record/source/kernels/tracer.h"

/* A tracer speaks at each flush. One in another PID namespace cannot be found by its id, so it is
 * looked for only after this much silence. */
#define SILENCE_NS (10 * NS_PER_MS * TRACER_FLUSH_MS)

struct kernels {
	struct launch_output output;
	ARRAY(struct tracer *) tracers;
	bool saw_cuda, was_held_up;
	char *cupti; /* the first that a process used */
};

struct kernels *kernels_new(struct source *src)
{
	struct kernels *k = xcalloc(1, sizeof(*k));

	k->output.src = src;
	return k;
}

void kernels_begin(struct kernels *k)
{
	launch_output_begin(&k->output);
	expect_launches_on_gpus(k->output.src);
}

static struct tracer *find_tracer(struct kernels *k, const struct message_head *head)
{
	for (size_t i = k->tracers.count; i--;)
		if (k->tracers.items[i]->id == head->track &&
		    k->tracers.items[i]->join.process == head->process)
			return k->tracers.items[i];
	return *ARRAY_ADD(k->tracers) = tracer_new(&k->output, head);
}

void kernels_take(struct kernels *k, const struct message_head *head)
{
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (head->time_ns <= 0 || head->time_ns > now_ns + NS_PER_S) {
		launch_output_note(&k->output, NOTE_LOST_LAUNCHES, 0,
				   "a process's clock is not the recorder's");
		return;
	}

	struct tracer *t = find_tracer(k, head);
	t->heard_ns = now_ns;
	tracer_take(t, head);
	k->saw_cuda = true;
	if (t->cupti && !k->cupti)
		k->cupti = xstrdup(t->cupti);
}

static bool is_gone(const struct tracer *t)
{
	pid_t process = (pid_t)t->join.process;

	return process <= 0 || (kill(process, 0) < 0 && errno == ESRCH);
}

static void forget_ended(struct kernels *k, int64_t now_ns)
{
	size_t kept = 0;

	for (size_t i = 0; i < k->tracers.count; i++) {
		struct tracer *t = k->tracers.items[i];

		if (now_ns - t->heard_ns < SILENCE_NS || !is_gone(t)) {
			k->tracers.items[kept++] = t;
			continue;
		}
		tracer_finish(t, !k->was_held_up);
		tracer_free(t);
	}
	k->tracers.count = kept;
}

int64_t kernels_drain(struct kernels *k, uint64_t lost, int64_t now_ns)
{
	int64_t zero_ns = k->output.src->run->zero_ns, watermark_ns = zero_ns + now_ns;

	k->was_held_up |= lost > 0;
	if (lost)
		launch_output_note(&k->output, NOTE_LOST_LAUNCHES, lost,
				   "the recorder was held up, and the program did not wait for it");
	forget_ended(k, zero_ns + now_ns);
	launch_output_flush(&k->output, now_ns);
	for (size_t i = 0; i < k->tracers.count; i++)
		watermark_ns = min_ns(watermark_ns, tracer_watermark_ns(k->tracers.items[i]));
	return max_ns(watermark_ns - zero_ns, 0);
}

bool kernels_are_awaited(struct kernels *k, int64_t end_ns)
{
	k->output.end_ns = k->output.src->run->zero_ns + end_ns;
	for (size_t i = 0; i < k->tracers.count; i++) {
		const struct tracer *t = k->tracers.items[i];

		if (tracer_is_tracing(t) && t->settled_ns[0] < k->output.end_ns && !is_gone(t))
			return true;
	}
	return false;
}

void kernels_end(struct kernels *k, int64_t end_ns)
{
	for (size_t i = 0; i < k->tracers.count; i++)
		tracer_finish(k->tracers.items[i], !k->was_held_up && is_gone(k->tracers.items[i]));
	if (!k->saw_cuda)
		launch_output_note(&k->output, NOTE_WARNING, 0,
				   "no process started CUDA, so there are no launches; a program "
				   "that is run through sudo, ssh or a container needs gpurec -K "
				   "inside that");
	if (k->cupti)
		log_set_info(k->output.src->run->log, "cupti", "%s", k->cupti);
	launch_output_flush(&k->output, end_ns);
}

void kernels_detach(struct kernels *k)
{
	while (k->tracers.count)
		tracer_free(k->tracers.items[--k->tracers.count]);
	launch_output_clear(&k->output);
	free(k->cupti);
	k->cupti = NULL;
	k->saw_cuda = k->was_held_up = false;
}

void kernels_free(struct kernels *k)
{
	if (!k)
		return;
	kernels_detach(k);
	free(k->tracers.items);
	free(k);
}
