#include "replay/rewrite/paced_writer.h"

#include <math.h>

#include "common/base/clock.h"
#include "common/cli/interrupt.h"
#include "common/log/copy.h"

/* As a recorder on a pipe does, it batches a little, and sends watermarks through a silence. */
#define SHORTEST_NAP_NS (5 * NS_PER_MS)
#define LONGEST_NAP_NS (20 * NS_PER_MS)

struct paced_writer {
	struct sink sink;
	struct log_writer *writer;
	double speed;
	bool in_run;
	int64_t began_ns; /* on the monotonic clock */
	int64_t due_ns;	  /* the run's time that the clock has reached */
};

static int wait_for(struct paced_writer *p, int64_t time_ns, struct error *err)
{
	for (;;) {
		int64_t elapsed_ns = clock_ns(CLOCK_MONOTONIC) - p->began_ns;

		if (interrupt_was_seen()) {
			p->in_run = false;
			log_end_run(p->writer, 0, err);
			return -1;
		}
		p->due_ns = (int64_t)fmin((double)elapsed_ns * p->speed, 2.0 * LOG_MAX_TIME_NS);
		if (p->due_ns >= time_ns)
			return 0;
		log_set_watermark(p->writer, p->due_ns);
		if (log_flush(p->writer, err) < 0)
			return -1;

		double left_ns = (double)(time_ns - p->due_ns) / p->speed;
		struct timespec nap = timespec_from_ns(
			(int64_t)fmax(fmin(left_ns, LONGEST_NAP_NS), SHORTEST_NAP_NS));
		nanosleep(&nap, NULL);
	}
}

static int put(struct sink *sink, const struct log_event *event, struct error *err)
{
	struct paced_writer *p = (struct paced_writer *)sink;

	if (event->type == LOG_RUN_BEGIN) {
		p->began_ns = clock_ns(CLOCK_MONOTONIC);
		p->due_ns = 0;
	}
	if (p->speed > 0 && log_event_is_timed(event) &&
	    (event->time_ns > p->due_ns || event->type == LOG_PROGRESS) &&
	    wait_for(p, event->time_ns, err) < 0)
		return -1;
	p->in_run = event->run && event->type != LOG_RUN_END;
	return log_copy_event(p->writer, event, err);
}

static int flush(struct sink *sink, struct error *err)
{
	struct paced_writer *p = (struct paced_writer *)sink;

	return p->in_run ? log_flush(p->writer, err) : 0;
}

static void free_player(struct sink *sink)
{
	log_writer_free(((struct paced_writer *)sink)->writer);
	free(sink);
}

struct sink *paced_writer_new(struct out *out, double speed)
{
	struct paced_writer *p = xcalloc(1, sizeof(*p));

	p->sink = (struct sink){ .put = put, .flush = flush, .free = free_player };
	p->writer = log_writer_new(out_write_frame, out);
	p->speed = speed;
	return &p->sink;
}
