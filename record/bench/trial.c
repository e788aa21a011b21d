#include "record/bench/trial.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "common/base/duration.h"
#include "record/bench/hook.h"
#include "record/bench/same_output.h"
#include "record/bench/window.h"

static bool captures_output(const struct bench_options *o)
{
	return o->same_output || o->report || o->save_output;
}

static bool needs_errors(const struct bench_options *o)
{
	return o->fail_on_stderr || o->save_output;
}

static bool captures_errors(const struct bench_options *o)
{
	return !o->show_output || needs_errors(o);
}

/* The caller closes fds[0] unless it is null_fd. */
static int open_standard_fds(struct bench *b, int fds[3], struct error *err)
{
	const struct bench_options *o = b->options;

	if ((captures_output(o) && capture_reset(&b->output, err) < 0) ||
	    (captures_errors(o) && capture_reset(&b->errors, err) < 0) ||
	    (captures_output(o) && capture_reserve(&b->output, err) < 0) ||
	    (needs_errors(o) && capture_reserve(&b->errors, err) < 0))
		return -1;
	fds[0] = o->input ? open(o->input, O_RDONLY | O_CLOEXEC) : b->null_fd;
	fds[1] = captures_output(o) ? b->output.fd
		 : o->show_output   ? bench_shown_fd(b)
				    : b->null_fd;
	fds[2] = b->errors.fd;
	return fds[0] < 0 ? error_errno(err, "--input: cannot read %s", o->input) : 0;
}

static int hold_command(struct bench *b, struct matrix_cell *cell, const char *command,
			struct error *err)
{
	char *const shell_argv[] = { SHELL, "-c", (char *)command, NULL };
	struct command_words words = command_split(command);
	struct command_plan launch = { .argv = b->matrix.uses_shell ? shell_argv
								    : words.words.items,
				       .cpus = b->options->cpu_list ? &b->options->cpus : NULL };

	/* Once, so that no run pays for a search of PATH. */
	if (!cell->program_path)
		cell->program_path = bench_provenance_find_program(command_program(&words));
	if (!b->matrix.uses_shell && command_program(&words) == words.words.items[0])
		launch.program = cell->program_path;

	int rc = bench_provenance_hash(b->bench_provenance, cell->program_path, err);
	if (rc == 0 && (rc = open_standard_fds(b, launch.fds, err)) == 0) {
		rc = session_attach(b->session, &launch, !b->options->has_window, err);
		if (launch.fds[0] != b->null_fd)
			close(launch.fds[0]);
	}
	command_words_free(&words);
	return rc;
}

static void tag_number(struct log_writer *log, const char *key, uint64_t number)
{
	char text[NUMBER_TEXT_SIZE];

	number_format(text, number_from_uint(number));
	log_set_tag(log, key, text);
}

static void describe_trial(struct bench *b, const struct trial *t)
{
	const struct bench_options *o = b->options;
	const struct matrix_cell *cell = t->cell;

	log_set_tag(b->log, TAG_VARIANT, cell->variant);
	log_set_tag(b->log, TAG_WORKLOAD, cell->workload->name);
	tag_number(b->log, TAG_ROUND, t->round);
	tag_number(b->log, TAG_POSITION, t->position);
	for (size_t i = 0; i < o->parameters.count; i++) {
		AUTO_FREE char *key = xasprintf("parameter.%s", o->parameters.items[i].name);

		log_set_tag(b->log, key, matrix_value(&b->matrix, cell, i));
	}
	log_set_info(b->log, INFO_VARIANT_INDEX, "%zu", cell->variant_index);
	log_set_info(b->log, INFO_WORKLOAD_INDEX, "%zu", cell->workload_index);
	if (b->matrix.calibrates)
		log_set_info(b->log, "iterations", "%" PRId64, cell->workload->iterations);
	if (b->matrix.uses_shell)
		log_set_info(b->log, "shell", SHELL);
	if (cell->check_output)
		log_set_info(b->log, "check", "%s", cell->check_output);
	bench_provenance_put(b->bench_provenance, cell->program_path, b->log);
}

/* Records the command until it ends, and then ends whatever it has left running. */
static int record_command(struct bench *b, struct trial *t, const char *command, struct error *err)
{
	int64_t timeout_ns = b->options->timeout_ns;
	char limit[NUMBER_TEXT_SIZE];

	if (b->options->has_window)
		return window_record(b, t, command, err);
	session_begin(b->session,
		      &(struct backpressure_output){ .log = b->log, .batch_ns = FILE_BATCH_NS },
		      command);

	enum session_event event = session_wait(
		b->session, timeout_ns ? clock_ns(CLOCK_MONOTONIC) + timeout_ns : NO_DEADLINE, -1);
	session_stop(b->session);
	b->runs_with_leftovers +=
		launcher_end_all(b->launcher, BENCH_GRACE_NS) && event == SESSION_EXITED;
	t->outcome = *launcher_wait(b->launcher);
	session_finish_scan(b->session);
	if (event == SESSION_SIGNAL)
		return bench_interrupted(b, err);
	if (event == SESSION_DEADLINE) {
		capture_measure(&b->errors);
		b->evidence = b->errors.size ? capture_tail(&b->errors) : NULL;
		return bench_fail(t->cell, err, "it was still running at the --timeout of %s",
				  duration_format(limit, timeout_ns));
	}
	return log_writer_check(b->log, err);
}

static void save_printed(struct bench *b, const char *key, const struct capture *printed)
{
	AUTO_FREE char *text = capture_text(printed, 0, LOG_MAX_TEXT);

	log_set_info(b->log, key, "%s", text);
	if (printed->size > LOG_MAX_TEXT)
		log_put_note(
			b->log,
			&(struct note){
				.text = "--save-output keeps only the first MiB of what a run prints" });
}

static void take_printed(struct bench *b)
{
	const struct bench_options *o = b->options;

	capture_measure(&b->output);
	capture_measure(&b->errors);
	if (o->show_output) {
		capture_copy(&b->output, bench_shown_fd(b));
		capture_copy(&b->errors, STDERR_FILENO);
	}
	if (o->save_output) {
		save_printed(b, "stdout", &b->output);
		save_printed(b, "stderr", &b->errors);
	}
}

static void put_reported(struct bench *b)
{
	for (size_t i = 0; i < b->reported.numbers.count; i++) {
		const struct reported_number *n = &b->reported.numbers.items[i];
		bool is_seconds = !strcmp(n->name, REPORTED_SECONDS);

		log_set_result(b->log, n->name, is_seconds ? "s" : "", n->value);
		if (is_seconds)
			log_set_info(b->log, INFO_PRIMARY_METRIC, REPORTED_SECONDS);
	}
	if (b->reported.checksum)
		log_set_info(b->log, "checksum", "%.*s", (int)LOG_MAX_TEXT, b->reported.checksum);
}

static int judge(struct bench *b, const struct trial *t, const char *command, struct error *err)
{
	const struct bench_options *o = b->options;
	bool is_excused = o->ignore_failure && !t->outcome.exec_errno && !t->outcome.is_unknown;

	if ((captures_output(o) && capture_check_whole(&b->output, err) < 0) ||
	    (needs_errors(o) && capture_check_whole(&b->errors, err) < 0))
		return -1;
	take_printed(b);
	if (!is_excused &&
	    bench_check_outcome(b, t->cell, command, &t->outcome, &b->errors, err) < 0)
		return -1;
	if (o->fail_on_stderr && b->errors.size) {
		b->evidence = capture_tail(&b->errors);
		return bench_fail(t->cell, err,
				  "--fail-on-stderr: it printed to its standard error");
	}
	if (same_output_check_run(b, t->cell, err) < 0)
		return -1;
	if (o->has_window)
		window_put_results(b, t);
	else
		session_put_outcome(b->session, &t->outcome, true);
	put_reported(b);
	return 0;
}

static int save_run(struct bench *b, const struct trial *t, struct error *err)
{
	struct bytes frame = { 0 };
	int more;

	describe_trial(b, t);
	if (session_end(b->session, err) < 0)
		return -1;
	while ((more = spool_pop(&b->frames, &frame, err)) > 0)
		out_bytes(b->destination.out, frame.data, frame.size);
	free(frame.data);
	if (more < 0 || out_flush(b->destination.out, err) < 0)
		return -1;
	b->saved_runs++;
	b->failed_runs += t->outcome.status != 0;
	return 0;
}

int trial_run(struct bench *b, struct trial *t, struct error *err)
{
	if (hook_run(b, t->cell, HOOK_PREPARE, err) < 0)
		return -1;

	AUTO_FREE char *command = matrix_command(&b->matrix, t->cell);
	int rc = hold_command(b, t->cell, command, err);
	if (rc == 0) {
		if (record_command(b, t, command, err) < 0 || judge(b, t, command, err) < 0 ||
		    (t->round && save_run(b, t, err) < 0))
			rc = -1;
		session_detach(b->session);
		spool_clear(&b->frames);
	}
	return rc < 0 ? -1 : hook_run(b, t->cell, HOOK_CONCLUDE, err);
}
