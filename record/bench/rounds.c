#include "record/bench/rounds.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "record/bench/calibration.h"
#include "record/bench/hook.h"
#include "record/bench/run_order.h"
#include "record/bench/same_output.h"
#include "record/bench/trial.h"
#include "record/bench/window.h"
#include "record/session/signals.h"

/* An ordinary run's tags and provenance fit in this size, and are not worth deflating. */
#define MAX_PLAIN_BYTES 2048
/* No signal is taken during a run's last readings and its graces, which end within this. */
#define SIGNAL_PATIENCE_NS (5 * NS_PER_S)

static int calibrate(struct bench *b, struct matrix_cell *first, struct error *err)
{
	struct calibration c = { .target_ns = b->options->target_ns, .iterations = 1 };
	enum calibration_step step = b->matrix.calibrates ? CALIBRATION_TRY : CALIBRATION_DONE;

	while (step == CALIBRATION_TRY) {
		struct trial t = { .cell = first };

		progress_draw(b->progress, "calibrating", first->workload->name);
		if (trial_run(b, &t, err) < 0)
			return -1;
		/* A different iteration count is different work, so its output may differ. */
		same_output_forget(&b->reference);

		const struct number *seconds = reported_find(&b->reported, REPORTED_SECONDS);
		double timed_ns =
			seconds ? number_to_double(*seconds) * 1e9 : (double)t.outcome.wall_ns;
		step = calibration_take(&c, timed_ns, t.outcome.wall_ns);
		first->workload->iterations = c.iterations;
	}
	if (step == CALIBRATION_FLAT)
		return bench_fail(
			first, err,
			"its time stays below --target-time even with {iterations} at %" PRId64
			"; does it use the count, or was the loop optimized away?",
			c.iterations);
	return 0;
}

static int make_ready(struct bench *b, size_t workload_index, struct error *err)
{
	if (calibrate(b, matrix_cells(&b->matrix, workload_index), err) < 0)
		return -1;
	return hook_run_checks(b, workload_index, err);
}

static int run_counted(struct bench *b, struct trial t, struct error *err)
{
	int64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	progress_draw(b->progress, t.round ? "measuring" : "warming up", t.cell->workload->name);
	if (trial_run(b, &t, err) < 0)
		return -1;
	progress_count_run(b->progress, clock_ns(CLOCK_MONOTONIC) - start_ns);
	return 0;
}

static int run_rounds(struct bench *b, struct matrix_cell *cells, struct run_order *run_order,
		      struct error *err)
{
	size_t count = b->matrix.variant_count;

	same_output_forget(&b->reference);
	for (size_t i = 0; i < (size_t)b->options->warmups * count; i++)
		if (run_counted(b, (struct trial){ .cell = &cells[i % count] }, err) < 0)
			return -1;
	for (size_t round = 0; round < (size_t)b->options->rounds; round++) {
		for (size_t position = 0; position < count; position++) {
			struct trial t = {
				.cell = &cells[run_order_variant(run_order, round, position)],
				.round = round + 1,
				.position = position + 1
			};

			if (run_counted(b, t, err) < 0)
				return -1;
		}
	}
	return 0;
}

static bool has_setup(const struct bench *b)
{
	return b->options->hooks[HOOK_SETUP].list.count ||
	       b->options->hooks[HOOK_CLEANUP].list.count;
}

static int run_workload(struct bench *b, size_t index, struct run_order *run_order,
			struct error *err)
{
	struct matrix_cell *cells = matrix_cells(&b->matrix, index);
	struct error second;
	int rc = 0;

	if (has_setup(b)) {
		progress_draw(b->progress, "setting up", cells->workload->name);
		if (hook_run_for_workload(b, index, HOOK_SETUP, err) < 0 ||
		    make_ready(b, index, err) < 0)
			rc = -1;
	}
	if (rc == 0 && run_rounds(b, cells, run_order, err) == 0)
		return hook_run_for_workload(b, index, HOOK_CLEANUP, err);
	/* What the setup changed is undone after a failure or Ctrl-C too. */
	if (hook_run_for_workload(b, index, HOOK_CLEANUP, &second) < 0)
		b->warn(second.text);
	return -1;
}

static void warn_of_doubts(const struct bench *b)
{
	bool any_reports = false;

	for (size_t i = 0; i < b->matrix.workload_count; i++)
		any_reports |= b->matrix.workloads[i].reports > 0;
	if (b->options->report && !any_reports)
		b->warn("--report: no command printed a JSON object as its last line");
	if (b->runs_with_leftovers)
		b->warn("commands left processes running, which were ended; their work is not in the times");
	if (b->failed_runs) {
		AUTO_FREE char *text =
			xasprintf("%" PRIu64 " of %" PRIu64 " runs had a non-zero exit status",
				  b->failed_runs, b->saved_runs);

		b->warn(text);
	}
}

int bench_run(struct bench *b, struct error *err)
{
	const struct matrix *m = &b->matrix;
	struct run_order run_order = { .random = { (uint64_t)b->options->seed },
				       .shuffled = xcalloc(m->variant_count, sizeof(size_t)),
				       .variant_count = m->variant_count };
	int rc = 0;

	signals_set_patience(SIGNAL_PATIENCE_NS, NULL);
	window_warn_of_keys(b);
	b->progress->total_runs = (uint64_t)(b->options->rounds + b->options->warmups) *
				  m->variant_count * m->workload_count;
	/* Where no workload depends on a setup, a check that fails does so before any time is
	 * spent. */
	for (size_t i = 0; i < m->workload_count && rc == 0 && !has_setup(b); i++)
		rc = make_ready(b, i, err);
	for (size_t i = 0; i < m->workload_count && rc == 0; i++)
		rc = run_workload(b, i, &run_order, err);
	if (rc == 0)
		warn_of_doubts(b);
	free(run_order.shuffled);
	return rc;
}

static int open_launchers(struct bench *b, struct error *err)
{
	bool has_hooks = false;

	for (int i = 0; i < HOOK_COUNT; i++)
		has_hooks |= b->options->hooks[i].list.count > 0;
	b->signal_fd = signals_catch(err);
	if (b->signal_fd < 0 || !(b->launcher = launcher_open(LAUNCHER_ISOLATED, err)))
		return -1;
	if (b->options->has_window && !(b->driver_launcher = launcher_open(LAUNCHER_ISOLATED, err)))
		return -1;
	if (has_hooks && !(b->hook_launcher = launcher_open(LAUNCHER_CONTAINED, err)))
		return -1;
	signals_watch(b->signal_fd);
	return 0;
}

static int open_destination(struct bench *b, struct error *err)
{
	const struct bench_options *o = b->options;
	ARRAY(char *) inputs = { 0 };

	if (o->input)
		*ARRAY_ADD(inputs) = xstrdup(o->input);
	for (size_t i = 0; i < o->hashed_files.list.count; i++)
		*ARRAY_ADD(inputs) = xstrdup(o->hashed_files.list.items[i]);
	for (size_t i = 0; i < b->matrix.variant_count; i++) {
		AUTO_FREE char *command = matrix_command(&b->matrix, &b->matrix.cells[i]);
		struct command_words words = command_split(command);

		*ARRAY_ADD(inputs) = xstrdup(command_program(&words));
		command_words_free(&words);
	}

	int rc = destination_open(&b->destination, "gpubench", &o->record, inputs.items,
				  inputs.count, err);
	ARRAY_FREE_ALL(inputs);
	return rc;
}

static int keep_frame(void *frames, const void *data, size_t size, struct error *err)
{
	return spool_push(frames, data, size, err);
}

int bench_open(struct bench *b, struct error *err)
{
	b->null_fd = b->output.fd = b->errors.fd = b->reference.output.fd = -1;
	if (open_launchers(b, err) < 0 || matrix_build(&b->matrix, b->options, b->warn, err) < 0 ||
	    open_destination(b, err) < 0)
		return -1;
	b->null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	if (b->null_fd < 0)
		return error_errno(err, "cannot open /dev/null");
	b->bench_provenance = bench_provenance_open(b->options);
	b->log = log_writer_new(keep_frame, &b->frames);
	log_writer_keep_plain(b->log, MAX_PLAIN_BYTES);
	b->session = session_open(&(struct session_setup){ &b->options->record, b->launcher,
							   b->signal_fd, .warn = b->warn },
				  err);
	return b->session ? 0 : -1;
}

int bench_close(struct bench *b, int rc, struct error *err)
{
	if (b->destination.out && b->destination.out->failure == EPIPE)
		b->signal = SIGPIPE;
	session_close(b->session);
	launcher_close(b->driver_launcher);
	launcher_close(b->hook_launcher);
	launcher_close(b->launcher);
	log_writer_free(b->log);
	bench_provenance_close(b->bench_provenance);
	same_output_forget(&b->reference);
	reported_clear(&b->reported);
	capture_close(&b->output);
	capture_close(&b->errors);
	matrix_free(&b->matrix);
	if (b->null_fd >= 0)
		close(b->null_fd);
	return destination_close(&b->destination, rc, err);
}
