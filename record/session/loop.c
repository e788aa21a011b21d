#include "record/session/loop.h"

#include <errno.h>
#include <signal.h>

#include "record/session/provenance.h"
#include "record/source/core/source_thread.h"
#include "record/source/scan/scan.h"

#define CLOCKS_PERIOD_NS (10 * NS_PER_S)
/* How long a command is held for the first readings of threads, and a run for their last. */
#define FIRST_READ_PATIENCE_NS (3 * NS_PER_MS)
#define LAST_READ_PATIENCE_NS (2 * NS_PER_S)
/* How long a rotation waits for the threads to take the readings of its tick. */
#define CUT_PATIENCE_NS (50 * NS_PER_MS)
/* How long after its tick a thread's readings are looked for. */
#define THREAD_SLACK_NS (5 * NS_PER_MS)
/* The last readings start this early, or each grid would end in a row of a few microseconds. */
#define DEADLINE_LEAD_NS (500 * NS_PER_US)
#define PID_CHECK_NS (50 * NS_PER_MS)
#define NOT_DUE INT64_MAX

enum { POLL_SIGNAL, POLL_COMMAND, POLL_PID, POLL_OTHER, POLL_FIRST_SOURCE };

static int64_t run_now_ns(const struct session *s)
{
	return clock_ns(CLOCK_MONOTONIC) - s->set.run.zero_ns;
}

static bool ticks_on_loop(const struct source_slot *f)
{
	return f->has_begun && !f->has_thread && source_slot_is_polled(f);
}

static bool ticks_on_thread(const struct source_slot *f)
{
	return f->has_begun && f->has_thread;
}

static void for_each_thread(struct session *s, void (*act)(struct source_slot *f, int64_t until_ns),
			    int64_t patience_ns)
{
	int64_t until_ns = clock_ns(CLOCK_MONOTONIC) + patience_ns;

	for (size_t i = 0; i < s->set.slots.count; i++)
		if (ticks_on_thread(s->set.slots.items[i]))
			act(s->set.slots.items[i], until_ns);
}

/* Reads the sources that are due. Returns when the next one is. */
static int64_t tick(struct session *s, int64_t now_ns)
{
	int64_t next_ns = NOT_DUE;

	for (size_t i = 0; i < s->set.slots.count; i++) {
		struct source_slot *f = s->set.slots.items[i];

		if (!ticks_on_loop(f))
			continue;
		if (f->next_ns <= now_ns) {
			int64_t stamp_ns = run_now_ns(s);

			s->has_ticked = true;
			source_slot_schedule(f, stamp_ns);
			f->next_ns += source_slot_read(f, stamp_ns);
			s->flush_ns =
				min_ns(s->flush_ns, now_ns + s->set.backpressure.output.batch_ns);
		}
		next_ns = min_ns(next_ns, f->next_ns);
	}
	return next_ns;
}

static void put_setup_warnings(struct session *s)
{
	for (size_t i = 0; i < s->set.setup_warnings.count; i++)
		log_put_note(s->set.run.log, &(struct note){ 0, NOTE_WARNING, 0,
							     s->set.setup_warnings.items[i].text });
}

static void describe_run(struct session *s, const char *command)
{
	const struct record_options *o = s->given.options;
	struct log_writer *log = s->set.run.log;

	provenance_tag_rank(log);
	for (size_t i = 0; i < o->tags.count; i++)
		log_set_tag(log, o->tags.items[i].key, o->tags.items[i].value);
	if (command)
		log_set_info(log, INFO_COMMAND, "%.*s", (int)LOG_MAX_TEXT, command);
	if (o->target == TARGET_PID)
		log_set_info(log, "pid", "%d", o->pid);
	for (size_t i = 0; i < s->set.infos.count; i++)
		log_set_info(log, s->set.infos.items[i].key, "%s", s->set.infos.items[i].value);
	put_setup_warnings(s);
}

static void begin_sources(struct session *s)
{
	for (size_t i = 0; i < s->set.slots.count; i++) {
		struct source_slot *f = s->set.slots.items[i];

		f->has_begun = f->is_attached;
		f->next_ns = 0;
		if (f->has_begun && f->source->ops->begin)
			f->source->ops->begin(f->source);
	}
	for (size_t i = 0; i < s->set.slots.count; i++)
		if (ticks_on_thread(s->set.slots.items[i]))
			worker_begin_ticks(s->set.slots.items[i]);
}

void session_begin(struct session *s, const struct backpressure_output *output, const char *command)
{
	backpressure_begin(&s->set.backpressure, output);
	names_clear(&s->set.run_warnings);
	s->cpu_at_begin_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	s->set.end_ns = 0;
	s->flush_ns = min_ns(output->batch_ns, output->writer_thread ? PIPE_BATCH_NS : NOT_DUE);
	s->clocks_ns = CLOCKS_PERIOD_NS;
	s->set.run.is_last_read = false;
	s->set.run.log = output->log;

	struct clock_pair zero = wall_clock_read(0);
	s->set.run.zero_wall_ns = zero.wall_ns;
	s->set.run.zero_ns = zero.monotonic_ns;
	wall_clock_begin(&s->wall_clock, zero.wall_ns);
	log_begin_run(output->log, s->set.run.zero_wall_ns, s->set.run.zero_ns);
	source_set_declare_streams(&s->set);
	s->set.is_recording = true;
	begin_sources(s);
	tick(s, 0);
	describe_run(s, command);
	for_each_thread(s, worker_await_first_read, FIRST_READ_PATIENCE_NS);
	if (s->has_command)
		launcher_release(s->given.launcher);
}

int64_t session_zero_ns(const struct session *s)
{
	return s->set.run.zero_ns;
}

static void note_missed_ticks(struct session *s, int64_t now_ns)
{
	uint64_t on_loop = 0;

	for (size_t i = 0; i < s->set.slots.count && !s->set.backpressure.is_stalled; i++) {
		struct source_slot *f = s->set.slots.items[i];

		pthread_mutex_lock(&f->lock);
		uint64_t missed = f->missed_ticks;
		f->missed_ticks = 0;
		pthread_mutex_unlock(&f->lock);
		if (missed && f->has_thread)
			log_put_note(s->set.run.log,
				     &(struct note){ now_ns, NOTE_MISSED_TICKS, missed,
						     f->source->ops->name });
		else if (missed > on_loop)
			on_loop = missed;
	}
	if (on_loop)
		log_put_note(s->set.run.log,
			     &(struct note){ now_ns, NOTE_MISSED_TICKS, on_loop, NULL });
}

/* Returns the time before which all is in. */
static int64_t drain_all(struct session *s, int64_t now_ns)
{
	int64_t settled_ns = now_ns;

	for (size_t i = 0; i < s->set.slots.count; i++)
		if (s->set.slots.items[i]->has_begun)
			settled_ns = min_ns(settled_ns,
					    source_slot_drain(s->set.slots.items[i], now_ns));
	note_missed_ticks(s, now_ns);
	return settled_ns;
}

/* Records the clocks periodically, and as soon as the wall clock has stepped. */
static void put_clocks(struct session *s)
{
	struct clock_pair now = wall_clock_read(s->set.run.zero_ns);

	if (!wall_clock_follow(&s->wall_clock, &now) && now.time_ns < s->clocks_ns)
		return;
	log_put_clocks(s->set.run.log, &now);
	s->clocks_ns = now.time_ns + CLOCKS_PERIOD_NS;
}

/* When to flush again if the loop itself gets no readings: in time for those of the threads, and
 * for what sources keep until they are drained. */
static int64_t idle_flush_ns(struct session *s, int64_t now_ns, int64_t next_tick_ns)
{
	int64_t batch_ns = s->set.backpressure.output.batch_ns;
	int64_t due_ns = now_ns + max_ns(batch_ns, min_ns(s->set.setup.interval_ns, FILE_BATCH_NS));

	if (next_tick_ns <= due_ns + THREAD_SLACK_NS && batch_ns < FILE_BATCH_NS)
		due_ns = next_tick_ns + batch_ns;
	for (size_t i = 0; i < s->set.slots.count; i++) {
		const struct source_slot *f = s->set.slots.items[i];
		int64_t period_ns = f->source->period_ns;

		if (ticks_on_thread(f))
			due_ns = min_ns(due_ns, max_ns((now_ns / period_ns + 1) * period_ns +
							       THREAD_SLACK_NS,
						       now_ns + batch_ns));
	}
	return due_ns;
}

static bool has_threads(const struct session *s)
{
	for (size_t i = 0; i < s->set.slots.count; i++)
		if (ticks_on_thread(s->set.slots.items[i]))
			return true;
	return false;
}

static void flush_if_due(struct session *s, int64_t now_ns, int64_t next_tick_ns)
{
	/* With no tick to come before it is due, a flush now saves waking up for it. */
	bool is_handy = next_tick_ns > s->flush_ns && s->has_ticked && !has_threads(s);

	if (now_ns < s->flush_ns && !is_handy)
		return;
	/* A command that cannot start must leave the output as it was. */
	if (s->has_command && !launcher_has_started(s->given.launcher)) {
		s->flush_ns = now_ns + PIPE_BATCH_NS;
		return;
	}
	backpressure_flush(&s->set.backpressure, drain_all(s, run_now_ns(s)));
	s->flush_ns = idle_flush_ns(s, now_ns, next_tick_ns);
}

/* Does what is due. Returns when more is, on CLOCK_MONOTONIC. */
static int64_t record_due(struct session *s, int64_t now_ns)
{
	backpressure_check_room(&s->set.backpressure, now_ns);
	s->has_ticked = false;
	if (!s->set.backpressure.is_stalled)
		put_clocks(s);

	int64_t next_tick_ns = tick(s, now_ns);
	flush_if_due(s, now_ns, next_tick_ns);
	return s->set.run.zero_ns + min_ns(next_tick_ns, s->flush_ns);
}

static void list_poll_fds(struct session *s, int other_fd)
{
	const int own[] = { [POLL_SIGNAL] = s->given.signal_fd,
			    [POLL_COMMAND] = s->has_command ? launcher_fd(s->given.launcher) : -1,
			    [POLL_PID] = s->pid_fd,
			    [POLL_OTHER] = other_fd };

	s->poll_fds.count = 0;
	for (size_t i = 0; i < COUNT_OF(own); i++)
		*ARRAY_ADD(s->poll_fds) = (struct pollfd){ own[i], POLLIN, 0 };
	for (size_t i = 0; i < s->set.slots.count; i++) {
		const struct source_slot *f = s->set.slots.items[i];
		bool may_wake = f->has_begun || (f->is_attached && f->source->ops->idle);

		*ARRAY_ADD(s->poll_fds) =
			(struct pollfd){ may_wake ? f->source->wake_fd : -1, POLLIN, 0 };
	}
}

static void sleep_until(struct session *s, int64_t wake_ns, int other_fd)
{
	struct timespec timeout = timespec_from_ns(max_ns(wake_ns - clock_ns(CLOCK_MONOTONIC), 0));

	list_poll_fds(s, other_fd);
	if (ppoll(s->poll_fds.items, s->poll_fds.count, wake_ns == NO_DEADLINE ? NULL : &timeout,
		  NULL) <= 0)
		return;

	size_t woken = s->set.slots.count;
	while (woken && !s->poll_fds.items[POLL_FIRST_SOURCE + woken - 1].revents)
		woken--;
	if (!woken)
		return;

	/* Drain the earlier sources too: a sample's phase needs the labels, and labels do not wake
	 * the loop. */
	int64_t now_ns = run_now_ns(s);
	for (size_t i = 0; i < woken; i++) {
		struct source_slot *f = s->set.slots.items[i];

		if (f->has_begun)
			source_slot_drain(f, now_ns);
		else if (f->is_attached && f->source->ops->idle)
			f->source->ops->idle(f->source);
	}
	s->flush_ns = min_ns(s->flush_ns, now_ns + s->set.backpressure.output.batch_ns);
}

static bool is_ready(const struct session *s, int which)
{
	return s->poll_fds.items[which].revents;
}

enum session_event session_wait(struct session *s, int64_t until_ns, int other_fd)
{
	bool asks_after_pid = s->set.setup.target == TARGET_PID && s->pid_fd < 0;
	int64_t stop_ns = until_ns;

	if (s->set.is_recording && until_ns != NO_DEADLINE)
		stop_ns -= min_ns(DEADLINE_LEAD_NS, s->set.setup.interval_ns / 2);
	for (;;) {
		int64_t now_ns = clock_ns(CLOCK_MONOTONIC), wake_ns = stop_ns;

		if ((s->has_command && !launcher_is_running(s->given.launcher)) ||
		    (asks_after_pid && kill(s->set.run.pid, 0) < 0 && errno == ESRCH))
			return SESSION_EXITED;
		if (now_ns >= stop_ns) {
			s->deadline_ns = until_ns;
			return SESSION_DEADLINE;
		}
		s->deadline_ns = 0;
		if (s->set.is_recording)
			wake_ns = min_ns(wake_ns, record_due(s, now_ns - s->set.run.zero_ns));
		if (s->set.is_recording && backpressure_has_failed(&s->set.backpressure))
			return SESSION_FAILED;
		sleep_until(s, asks_after_pid ? min_ns(wake_ns, now_ns + PID_CHECK_NS) : wake_ns,
			    other_fd);
		if (is_ready(s, POLL_SIGNAL))
			return SESSION_SIGNAL;
		if (is_ready(s, POLL_COMMAND))
			launcher_wait(s->given.launcher);
		else if (is_ready(s, POLL_PID))
			return SESSION_EXITED;
		else if (is_ready(s, POLL_OTHER))
			return SESSION_READY;
	}
}

static void read_last(struct session *s)
{
	s->set.run.is_last_read = true;
	for (size_t i = 0; i < s->set.slots.count; i++)
		if (ticks_on_thread(s->set.slots.items[i]))
			worker_ask_last_read(s->set.slots.items[i]);
	for (size_t i = 0; i < s->set.slots.count; i++) {
		struct source_slot *f = s->set.slots.items[i];

		if (ticks_on_loop(f))
			f->source->ops->read(f->source, run_now_ns(s));
	}
	s->set.end_ns = max_ns(run_now_ns(s), s->deadline_ns - s->set.run.zero_ns);
	for_each_thread(s, worker_await_last_read, LAST_READ_PATIENCE_NS);
}

void session_stop(struct session *s)
{
	if (!s->set.is_recording)
		return;
	backpressure_resume(&s->set.backpressure, run_now_ns(s));
	put_clocks(s);
	read_last(s);
	drain_all(s, s->set.end_ns);
	for (size_t i = 0; i < s->set.slots.count; i++) {
		struct source_slot *f = s->set.slots.items[i];

		if (worker_is_stuck(f))
			source_warn(f->source, "%s does not answer, and is left out until it does",
				    f->source->ops->name);
		else if (f->has_begun && f->source->ops->end)
			f->source->ops->end(f->source, s->set.end_ns);
	}
	for (size_t i = 0; i < s->set.slots.count; i++) {
		struct source_slot *f = s->set.slots.items[i];

		if (f->has_begun && f->source->ops->finish)
			f->source->ops->finish(f->source, s->set.end_ns);
		f->has_begun = false;
	}
	s->set.is_recording = false;
	s->deadline_ns = 0;
}

void session_put_outcome(struct session *s, const struct outcome *outcome, bool as_results)
{
	struct log_writer *log = s->set.run.log;

	if (outcome->is_unknown)
		return;
	log_set_info(log, INFO_EXIT_STATUS, "%d", outcome->status);
	if (!as_results)
		return;
	log_set_result(log, RESULT_WALL, "s", number_decimal((uint64_t)outcome->wall_ns, -9));
	log_set_result(log, RESULT_CPU, "s",
		       number_decimal((uint64_t)(outcome->cpu_ns / NS_PER_US), -6));
	log_set_result(log, RESULT_MAX_RSS, "MiB",
		       number_from_double((double)outcome->max_rss_kib / 1024));
}

void session_finish_scan(struct session *s)
{
	/* A run that failed in its lead-in has no log. */
	if (s->scan && s->set.run.log)
		scan_finish(s->scan, s->set.end_ns,
			    !launcher_is_running(s->given.launcher) &&
				    !launcher_wait(s->given.launcher)->signal);
}

static void put_own_cpu_time(struct session *s)
{
	char cpu_s[NUMBER_TEXT_SIZE];
	int64_t cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - s->cpu_at_begin_ns;

	number_format(cpu_s, number_decimal((uint64_t)(cpu_ns / NS_PER_US), -6));
	log_set_info(s->set.run.log, "recorder.cpu_s", "%s", cpu_s);
	s->cpu_at_begin_ns += cpu_ns;
}

/* Just after a tick, the two logs overlap least. */
int64_t session_rotation_ns(const struct session *s, int64_t after_ns)
{
	int64_t interval_ns = s->set.setup.interval_ns;
	int64_t tick_ns = (after_ns + interval_ns - 1) / interval_ns * interval_ns;

	return s->set.run.zero_ns + tick_ns + DEADLINE_LEAD_NS;
}

bool session_rotate(struct session *s)
{
	struct backpressure *output = &s->set.backpressure;

	record_due(s, run_now_ns(s));
	for_each_thread(s, worker_await_due_read,
			min_ns(CUT_PATIENCE_NS, s->set.setup.interval_ns / 2));
	if (output->is_stalled || !writer_thread_can_cut(output->output.writer_thread))
		return false;

	struct clock_pair now = wall_clock_read(s->set.run.zero_ns);
	int64_t settled_ns = drain_all(s, now.time_ns);

	for (size_t i = 0; i < s->set.slots.count; i++) {
		struct source_slot *f = s->set.slots.items[i];

		if (f->has_begun && f->source->ops->cut)
			f->source->ops->cut(f->source);
	}
	put_own_cpu_time(s);
	backpressure_cut(output, &now, settled_ns);
	names_clear(&s->set.run_warnings);
	put_setup_warnings(s);
	return true;
}

int session_end(struct session *s, struct error *err)
{
	struct log_writer *log = s->set.run.log;

	session_stop(s);
	session_finish_scan(s);
	put_own_cpu_time(s);
	s->set.run.log = NULL;
	return log_end_run(log, s->set.end_ns, err);
}

uint64_t session_left_out(const struct session *s)
{
	return s->set.backpressure.left_out_in_all;
}
