#include "record/bench/hook.h"

#include <poll.h>

#include "common/base/intern.h"
#include "record/bench/same_output.h"

#define MAX_CHECK_BYTES 65536

static int await_hook(struct bench *b, struct error *err)
{
	struct pollfd fds[] = { { b->signal_fd, POLLIN, 0 },
				{ launcher_fd(b->hook_launcher), POLLIN, 0 } };

	while (poll(fds, COUNT_OF(fds), -1) < 0)
		continue;
	if (!fds[0].revents)
		return 0;
	launcher_end_all(b->hook_launcher, BENCH_GRACE_NS);
	return bench_interrupted(b, err);
}

/* Each gets a file of its own, since what an earlier one left running may still print. */
static int run_shell(struct bench *b, const struct matrix_cell *cell, enum hook hook,
		     const char *command, struct capture *output, struct error *err)
{
	char *const argv[] = { SHELL, "-c", (char *)command, NULL };
	struct capture errors = { .fd = -1 };
	bool is_shown = b->options->show_output;

	if (!is_shown && capture_reset(&errors, err) < 0)
		return -1;

	int output_fd = output ? output->fd : is_shown ? bench_shown_fd(b) : b->null_fd;
	struct command_plan launch = { .argv = argv, .fds = { b->null_fd, output_fd, errors.fd } };
	int rc = launcher_hold(b->hook_launcher, &launch, err) < 0 ? -1 : 0;
	if (rc == 0) {
		launcher_release(b->hook_launcher);
		rc = await_hook(b, err);
	}
	if (rc == 0) {
		AUTO_FREE char *what = xasprintf("%s %.300s", hook_option(hook), command);

		/* A check such as cmp or a test runner explains itself on its standard output. */
		capture_measure(&errors);
		rc = bench_check_outcome(b, cell, what, launcher_wait(b->hook_launcher),
					 output && !errors.size ? output : &errors, err);
	}
	capture_close(&errors);
	return rc;
}

int hook_run(struct bench *b, const struct matrix_cell *cell, enum hook hook, struct error *err)
{
	AUTO_FREE char *command = matrix_hook(&b->matrix, cell, &b->options->hooks[hook]);

	return command ? run_shell(b, cell, hook, command, NULL, err) : 0;
}

int hook_run_for_workload(struct bench *b, size_t workload_index, enum hook hook, struct error *err)
{
	const struct matrix_cell *cells = matrix_cells(&b->matrix, workload_index);
	struct names done = { 0 };
	int rc = 0;

	for (size_t i = 0; i < b->matrix.variant_count && rc == 0; i++) {
		AUTO_FREE char *command =
			matrix_hook(&b->matrix, &cells[i], &b->options->hooks[hook]);
		size_t known = done.count;

		if (command && names_add(&done, command) == known)
			rc = run_shell(b, &cells[i], hook, command, NULL, err);
	}
	names_clear(&done);
	return rc;
}

static int run_check(struct bench *b, struct matrix_cell *cell, struct capture *output,
		     struct error *err)
{
	if (capture_reset(output, err) < 0 || capture_reserve(output, err) < 0)
		return -1;

	AUTO_FREE char *command = matrix_hook(&b->matrix, cell, &b->options->hooks[HOOK_CHECK]);
	int rc = run_shell(b, cell, HOOK_CHECK, command, output, err);
	if (capture_check_whole(output, err) < 0)
		return -1;
	if (b->options->show_output)
		capture_copy(output, bench_shown_fd(b));
	cell->check_output = capture_text(output, 0, MAX_CHECK_BYTES);
	if (output->size > MAX_CHECK_BYTES)
		b->warn("--check: only the first 64 KiB of its output are kept in the log");
	return rc;
}

int hook_run_checks(struct bench *b, size_t workload_index, struct error *err)
{
	struct matrix_cell *cells = matrix_cells(&b->matrix, workload_index);
	struct capture first = { .fd = -1 }, other = { .fd = -1 };

	if (!b->options->hooks[HOOK_CHECK].list.count)
		return 0;
	progress_draw(b->progress, "checking", cells->workload->name);

	int rc = run_check(b, cells, &first, err);
	for (size_t i = 1; i < b->matrix.variant_count && rc == 0; i++) {
		rc = run_check(b, &cells[i], &other, err);
		if (rc == 0 && b->options->same_check)
			rc = same_output_check_outputs("--same-check", cells, &first, &cells[i],
						       &other, err);
	}
	capture_close(&first);
	capture_close(&other);
	return rc;
}
