#include "record/recorder/recording.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "common/label/protocol.h"
#include "record/session/shell_quote.h"
#include "record/session/signals.h"

/* Between SIGTERM and SIGKILL, when -d ends the command. */
#define GRACE_NS (5 * NS_PER_S)
/* No signal is taken during the last readings and that grace, which end within this. */
#define SIGNAL_PATIENCE_NS (10 * NS_PER_S)
/* A signal within this time after the end is taken as a duplicate of the one that caused it. */
#define SIGNAL_ECHO_NS NS_PER_S

struct take {
	struct recording *recording;
	struct session *session;
	struct launcher *launcher;
	struct writer_thread *writer_thread;
	const char *program;
	int64_t until_ns, rotation_ns; /* on CLOCK_MONOTONIC, or NO_DEADLINE */
	bool has_rotated;
};

static void plan_rotation(struct take *t)
{
	int64_t period_ns = t->recording->rotation.period_ns;
	int64_t duration_ns = t->recording->setup.options->duration_ns;
	int64_t run_ns = clock_ns(CLOCK_MONOTONIC) - session_zero_ns(t->session);
	int64_t next_ns = period_ns ? (run_ns / period_ns + 1) * period_ns : 0;

	t->rotation_ns = !period_ns || (duration_ns && next_ns >= duration_ns)
				 ? NO_DEADLINE
				 : session_rotation_ns(t->session, next_ns);
}

/* While there is a command, a signal is for it, and the recording lasts as long as it does. */
static enum session_event wait_for_end(struct take *t)
{
	for (;;) {
		enum session_event event =
			session_wait(t->session, min_ns(t->until_ns, t->rotation_ns), -1);

		if (event == SESSION_DEADLINE && t->rotation_ns < t->until_ns) {
			t->has_rotated |= session_rotate(t->session);
			plan_rotation(t);
			continue;
		}
		if (event != SESSION_SIGNAL)
			return event;

		struct caught_signal signal = signals_take(t->recording->setup.signal_fd);
		if (!t->launcher)
			return event;
		if (!signal.from_terminal)
			launcher_signal(t->launcher, signal.number);
	}
}

/* Ends the command unless it has ended. Returns NULL if it never started. */
static const struct outcome *settle_command(const struct take *t, struct error *err)
{
	struct recording *r = t->recording;
	bool is_ended_by_us = launcher_is_running(t->launcher);

	if (is_ended_by_us)
		launcher_end_all(t->launcher, GRACE_NS);

	const struct outcome *outcome = launcher_wait(t->launcher);
	r->status = is_ended_by_us ? 0 : outcome->status;
	if (outcome->is_unknown) {
		r->setup.warn(SUPERVISOR_KILLED ", so the command was ended");
		r->status = EXIT_OWN_FAILURE;
	}
	if (!outcome->exec_errno)
		return outcome;
	r->status = outcome->exec_errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	errno = outcome->exec_errno;
	error_errno(err, "cannot run %s", t->program);
	return NULL;
}

static int report_sink_failure(const struct take *t, struct error *err)
{
	if (writer_thread_check(t->writer_thread, err) == 0)
		return 0;
	t->recording->reader_left = t->recording->destination->out->failure == EPIPE;
	return -1;
}

/* The command matters more than its recording, so it runs to its end after the log has failed. */
static void outlast_failure(struct take *t, struct log_writer *log)
{
	struct error cause;

	if (report_sink_failure(t, &cause) == 0)
		log_writer_check(log, &cause);
	if (!t->recording->reader_left)
		t->recording->on_failure(&cause);
	t->rotation_ns = NO_DEADLINE;
	wait_for_end(t);
}

/* Tells the process that started us that it is being recorded: see --ready-fd in gpurec(1). */
static void announce(const struct take *t, int fd)
{
	const char *path = t->recording->destination->path, *address = "";

	for (char *const *pair = session_environment(t->session); *pair; pair++)
		if (!strncmp(*pair, LABEL_VARIABLE "=", sizeof(LABEL_VARIABLE)))
			address = *pair + sizeof(LABEL_VARIABLE);
	if (dprintf(fd, "%s\n%s", address, path ? path : "-") < 0)
		t->recording->setup.warn("--ready-fd: cannot write to it, so no labels will come");
	close(fd);
}

static int record(struct take *t, struct log_writer *log, struct error *err)
{
	const struct recording *r = t->recording;
	const struct record_options *o = r->setup.options;
	int64_t batch_ns = r->destination->is_pipe ? PIPE_BATCH_NS : FILE_BATCH_NS;
	AUTO_FREE char *command = r->command ? words_join(r->command) : NULL;

	session_begin(t->session,
		      &(struct backpressure_output){ log, batch_ns, t->writer_thread,
						     r->buffer_bytes, r->rotation.period_ns > 0 },
		      command);
	t->until_ns = o->duration_ns ? session_zero_ns(t->session) + o->duration_ns : NO_DEADLINE;
	plan_rotation(t);
	if (o->ready_fd)
		announce(t, (int)o->ready_fd);

	enum session_event event = wait_for_end(t);
	session_stop(t->session);
	if (t->launcher) {
		if (event == SESSION_FAILED)
			outlast_failure(t, log);

		const struct outcome *outcome = settle_command(t, err);
		if (!outcome)
			return -1;
		/* The results are the whole command's, so they would be wrong for its last log. */
		session_put_outcome(t->session, outcome,
				    o->target == TARGET_COMMAND && event == SESSION_EXITED &&
					    !t->has_rotated);
	}
	return session_end(t->session, err);
}

/* Opening a GPU can take seconds, and a Ctrl-C in that time must keep the command from starting. */
static bool was_called_off(struct recording *r)
{
	int number = r->command ? signals_take(r->setup.signal_fd).number : 0;

	if (number)
		r->status = 128 + number;
	return number;
}

/* Waits for a stalled reader for as long as the user does. */
static void finish_writing(const struct take *t)
{
	int signal_fd = t->recording->setup.signal_fd;

	if (writer_thread_wait(t->writer_thread, SIGNAL_ECHO_NS))
		return;
	while (signals_take(signal_fd).number)
		continue;
	while (!writer_thread_wait(t->writer_thread, SIGNAL_ECHO_NS / 10)) {
		int number = signals_take(signal_fd).number;

		if (number)
			_exit(128 + number);
	}
}

int recording_run(struct recording *r, struct session *session, struct error *err)
{
	struct take t = { .recording = r,
			  .session = session,
			  .launcher = r->setup.launcher,
			  .program = r->command ? r->command[0] : "" };
	struct command_plan launch = {
		.argv = r->command,
		.fds = { -1, r->destination->is_standard_output ? STDERR_FILENO : -1, -1 },
	};

	t.writer_thread =
		writer_thread_open(r->destination->out, rotation_next_file, &r->rotation, err);
	if (!t.writer_thread)
		return -1;

	struct log_writer *log = log_writer_new(writer_thread_write, t.writer_thread);
	int rc = session_attach(session, r->command ? &launch : NULL, true, err);
	if (rc == 0) {
		signals_set_patience(SIGNAL_PATIENCE_NS, t.launcher);
		rc = was_called_off(r) ? -1 : record(&t, log, err);
		r->left_out = session_left_out(session);
		session_detach(session);
		signals_set_patience(SIGNAL_PATIENCE_NS, NULL);
	}
	finish_writing(&t);
	if (report_sink_failure(&t, err) < 0)
		rc = -1;
	writer_thread_close(t.writer_thread);
	log_writer_free(log);
	if (r->destination->out->fd >= 0)
		rotation_prune(&r->rotation);
	return rc;
}
