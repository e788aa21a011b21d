#include "record/bench/bench.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "record/session/signals.h"

int bench_interrupted(struct bench *b, struct error *err)
{
	b->signal = signals_take(b->signal_fd).number;
	return error_set(err, STATUS_FAILED,
			 "interrupted; the log has the %" PRIu64 " runs that ended", b->saved_runs);
}

int bench_fail(const struct matrix_cell *cell, struct error *err, const char *fmt, ...)
{
	AUTO_FREE char *cause = FORMAT_ARGUMENTS(fmt), *title = cell_title(cell);
	error_set(err, STATUS_FAILED, "%s: %s", title, cause);
	return -1;
}

int bench_check_outcome(struct bench *b, const struct matrix_cell *cell, const char *what,
			const struct outcome *outcome, struct capture *errors, struct error *err)
{
	if (outcome->is_unknown)
		return bench_fail(cell, err, SUPERVISOR_KILLED ", so %.400s was ended", what);
	if (outcome->exec_errno)
		return bench_fail(cell, err, "cannot run %.400s: %s", what,
				  strerror(outcome->exec_errno));
	if (!outcome->status)
		return 0;
	capture_measure(errors);
	if (errors->size && !b->evidence && !b->options->show_output)
		b->evidence = capture_tail(errors);
	if (outcome->signal)
		return bench_fail(cell, err, "%.400s was ended by signal %d (%s)", what,
				  outcome->signal, strsignal(outcome->signal));
	return bench_fail(cell, err, "%.400s exited with status %d", what, outcome->status);
}

int bench_shown_fd(const struct bench *b)
{
	return b->destination.is_standard_output ? STDERR_FILENO : STDOUT_FILENO;
}
