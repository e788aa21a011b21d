#include "record/bench/window.h"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/duration.h"
#include "common/cli/handshake.h"

#define DRIVER_TOOL "gpudrive"
/* A launcher passes only the standard descriptors, so the shell moves the socket out of the way. */
#define HANDSHAKE_PROLOGUE "exec 9<&0 </dev/null; export " HANDSHAKE_VARIABLE "=9; "

struct window {
	struct bench *bench;
	struct trial *trial;
	int64_t timeout_at_ns;
	/* Of --ready or --driver, whichever ran last. */
	char *what;
	struct capture errors;
	int handshake_fd;
	struct error *err;
};

static int fail_early_exit(struct window *w, const char *when)
{
	struct bench *b = w->bench;
	const struct outcome *outcome = launcher_wait(b->launcher);

	if (bench_check_outcome(b, w->trial->cell, "the program", outcome, &b->errors, w->err) < 0)
		return outcome->exec_errno || outcome->is_unknown
			       ? -1
			       : error_set(w->err, STATUS_FAILED, "%s %s", w->err->text, when);
	return bench_fail(w->trial->cell, w->err,
			  "the program exited %s; it must stay until it is ended, and not hand its "
			  "window to a server",
			  when);
}

/* Until the time, or until fd is readable. `when` completes "the program exited". */
static int await(struct window *w, int64_t until_ns, int fd, const char *when)
{
	struct bench *b = w->bench;
	char limit[NUMBER_TEXT_SIZE];

	switch (session_wait(b->session, min_ns(until_ns, w->timeout_at_ns), fd)) {
	case SESSION_EXITED:
		return fail_early_exit(w, when);
	case SESSION_SIGNAL:
		return bench_interrupted(b, w->err);
	case SESSION_FAILED:
		return log_writer_check(b->log, w->err);
	case SESSION_DEADLINE:
		if (until_ns <= w->timeout_at_ns && until_ns != NO_DEADLINE)
			return 0;
		return bench_fail(w->trial->cell, w->err, "the --timeout of %s ran out %s",
				  duration_format(limit, b->options->timeout_ns), when);
	default:
		return 0;
	}
}

/* Holds a hook before its exec. It may label the recording, but is no part of the program. */
static int hold_hook(struct window *w, enum hook hook, const char *command, int handshake_fd)
{
	struct bench *b = w->bench;
	bool is_shown = b->options->show_output;
	ARRAY(char *) environment = { 0 };

	if (!is_shown && capture_reset(&w->errors, w->err) < 0)
		return -1;
	free(w->what);
	w->what = xasprintf("%s %.300s", hook_option(hook), command);

	AUTO_FREE char *pid =
		xasprintf("GPUBENCH_PID=%d", (int)launcher_tree_root(b->launcher).pid);
	AUTO_FREE char *script =
		xasprintf("%s%s", handshake_fd < 0 ? "" : HANDSHAKE_PROLOGUE, command);

	for (char *const *variable = session_environment(b->session); *variable; variable++)
		*ARRAY_ADD(environment) = *variable;
	*ARRAY_ADD(environment) = pid;
	*ARRAY_ADD(environment) = NULL;

	struct command_plan launch = { .argv = (char *const[]){ SHELL, "-c", script, NULL },
				       .environment = environment.items,
				       .fds = { handshake_fd < 0 ? b->null_fd : handshake_fd,
						is_shown ? bench_shown_fd(b) : b->null_fd,
						w->errors.fd } };
	int rc = launcher_hold(b->driver_launcher, &launch, w->err) < 0 ? -1 : 0;

	free(environment.items);
	return rc;
}

static int check_hook(struct window *w)
{
	struct bench *b = w->bench;

	return bench_check_outcome(b, w->trial->cell, w->what, launcher_wait(b->driver_launcher),
				   &w->errors, w->err);
}

static char *hook_command(const struct window *w, enum hook hook)
{
	return matrix_hook(&w->bench->matrix, w->trial->cell, &w->bench->options->hooks[hook]);
}

static int get_ready(struct window *w)
{
	struct launcher *launcher = w->bench->driver_launcher;
	AUTO_FREE char *command = hook_command(w, HOOK_READY);

	if (!command)
		return 0;

	int rc = hold_hook(w, HOOK_READY, command, -1);

	launcher_release(launcher);
	if (rc < 0 || await(w, NO_DEADLINE, launcher_fd(launcher), "during --ready") < 0 ||
	    check_hook(w) < 0)
		return -1;
	launcher_end_all(launcher, BENCH_GRACE_NS);
	return 0;
}

static bool runs_gpudrive(const char *command)
{
	for (const char *at = command; (at = strstr(at, DRIVER_TOOL)); at++)
		if ((at == command || strchr(" \t\n/;&|('\"", at[-1])) &&
		    strchr(" \t\n;&|<)'\"", at[strlen(DRIVER_TOOL)]))
			return true;
	return false;
}

/* Until gpudrive has announced itself, or the driver has ended. */
static int await_either(struct window *w)
{
	struct epoll_event readable = { .events = EPOLLIN };
	int either = epoll_create1(EPOLL_CLOEXEC), rc;

	if (either < 0 || epoll_ctl(either, EPOLL_CTL_ADD, w->handshake_fd, &readable) < 0 ||
	    epoll_ctl(either, EPOLL_CTL_ADD, launcher_fd(w->bench->driver_launcher), &readable) < 0)
		rc = error_errno(w->err, "epoll");
	else
		rc = await(w, NO_DEADLINE, either, "before the first key");
	if (either >= 0)
		close(either);
	return rc;
}

/* Runs the driver up to the moment before gpudrive's first key. */
static int await_gpudrive(struct window *w, const char *command)
{
	struct launcher *launcher = w->bench->driver_launcher;
	int ends[2];
	char byte;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(w->err, "socketpair");
	w->handshake_fd = ends[0];

	int rc = hold_hook(w, HOOK_DRIVER, command, ends[1]);

	close(ends[1]);
	launcher_release(launcher);
	if (rc < 0 || await_either(w) < 0)
		return -1;
	if (recv(w->handshake_fd, &byte, 1, MSG_DONTWAIT) == 1)
		return 0;
	if (await(w, NO_DEADLINE, launcher_fd(launcher), "before the first key") < 0 ||
	    check_hook(w) < 0)
		return -1;
	return bench_fail(w->trial->cell, w->err,
			  "%s ended without " DRIVER_TOOL " saying that it began; it cannot with "
			  "--backend print, or behind sudo or ssh",
			  w->what);
}

/* Leaves the driver, if there is one, so that only let_driver_go() is left to do. */
static int set_up_driver(struct window *w)
{
	AUTO_FREE char *command = hook_command(w, HOOK_DRIVER);

	return !command			? 0
	       : runs_gpudrive(command) ? await_gpudrive(w, command)
					: hold_hook(w, HOOK_DRIVER, command, -1);
}

static void let_driver_go(const struct window *w)
{
	if (w->handshake_fd >= 0)
		handshake_answer(w->handshake_fd);
	else
		launcher_release(w->bench->driver_launcher);
}

/* Passes on a driver's warning, such as that it fell behind its script, which changes this run's
 * load. */
static void pass_on_driver_warning(struct window *w)
{
	capture_measure(&w->errors);

	AUTO_FREE char *printed = w->errors.size ? capture_tail(&w->errors) : xstrdup("");
	char *warning = strstr(printed, DRIVER_TOOL ": warning: ");

	if (warning) {
		warning[strcspn(warning, "\n")] = '\0';
		log_put_note(w->bench->log,
			     &(struct note){ w->trial->outcome.wall_ns, NOTE_WARNING, 0, warning });
		w->bench->warn(warning);
	}
}

static int measure(struct window *w, const char *command)
{
	struct bench *b = w->bench;
	int64_t duration_ns = b->options->record.duration_ns;

	session_begin(b->session,
		      &(struct backpressure_output){ .log = b->log, .batch_ns = FILE_BATCH_NS },
		      command);

	int64_t zero_ns = session_zero_ns(b->session);
	int rc;

	if (duration_ns) {
		rc = await(w, zero_ns + duration_ns, -1, "before the end of -d");
	} else {
		let_driver_go(w);
		rc = await(w, NO_DEADLINE, launcher_fd(b->driver_launcher), "while the driver ran");
	}
	w->trial->outcome.wall_ns = max_ns(clock_ns(CLOCK_MONOTONIC) - zero_ns, duration_ns);
	if (rc < 0)
		return -1;
	session_stop(b->session);
	if (duration_ns)
		return 0;
	pass_on_driver_warning(w);
	return check_hook(w);
}

int window_record(struct bench *b, struct trial *t, const char *command, struct error *err)
{
	const struct bench_options *o = b->options;
	int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	struct window w = { .bench = b,
			    .trial = t,
			    .timeout_at_ns = o->timeout_ns ? start_ns + o->timeout_ns : NO_DEADLINE,
			    .errors.fd = -1,
			    .handshake_fd = -1,
			    .err = err };
	int rc = 0;

	launcher_release(b->launcher);
	if (await(&w, start_ns + o->lead_in_ns, -1, "during the lead-in") < 0 ||
	    get_ready(&w) < 0 || set_up_driver(&w) < 0 || measure(&w, command) < 0)
		rc = -1;

	/* End the driver first: without the program, its keys would go to some other window. */
	if (w.handshake_fd >= 0)
		close(w.handshake_fd);
	launcher_end_all(b->driver_launcher, BENCH_GRACE_NS);
	session_stop(b->session);
	launcher_end_all(b->launcher, BENCH_GRACE_NS);
	session_finish_scan(b->session);
	capture_close(&w.errors);
	free(w.what);
	return rc;
}

static bool is_gpu_util(const char *name)
{
	size_t digits = strncmp(name, "gpu", 3) ? 0 : strspn(name + 3, "0123456789");

	return digits && !strcmp(name + 3 + digits, ".util");
}

struct primary {
	char *gpus;
	const char *other;
};

static void consider_stream(void *primary, const char *name)
{
	struct primary *p = primary;

	if (is_gpu_util(name)) {
		char *longer =
			xasprintf("%s%s%s", p->gpus ? p->gpus : "", p->gpus ? "," : "", name);

		free(p->gpus);
		p->gpus = longer;
	} else if (!p->other || !strcmp(name, "proc.cpu")) {
		p->other = name;
	}
}

void window_put_results(struct bench *b, const struct trial *t)
{
	struct primary p = { 0 };
	char lead_in_s[NUMBER_TEXT_SIZE];
	AUTO_FREE char *driver = matrix_hook(&b->matrix, t->cell, &b->options->hooks[HOOK_DRIVER]);

	/*
	 * There is no `cpu` or `max_rss`, because the kernel's figures would include the lead-in.
	 */
	log_set_result(b->log, RESULT_WALL, "s", number_from_ns(t->outcome.wall_ns));
	number_format(lead_in_s, number_from_ns(b->options->lead_in_ns));
	log_set_info(b->log, "lead_in_s", "%s", lead_in_s);
	if (driver)
		log_set_info(b->log, "driver", "%s", driver);
	/* Every GPU, since a setting can move the load from one to another. */
	session_each_stream(b->session, consider_stream, &p);
	if (p.gpus || p.other)
		log_set_info(b->log, INFO_PRIMARY_METRIC, "%s", p.gpus ? p.gpus : p.other);
	free(p.gpus);
}

void window_warn_of_keys(const struct bench *b)
{
	const struct bench_options *o = b->options;

	if (!o->hooks[HOOK_DRIVER].list.count)
		return;
	if (!o->lead_in_ns && !o->hooks[HOOK_READY].list.count)
		b->warn("with no --lead-in or --ready, the driver starts before the program has a window");
	if (isatty(STDERR_FILENO))
		b->warn("a driver's keys go to whatever has the focus; leave the keyboard and mouse alone");
}
