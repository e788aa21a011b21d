/* The state of a benchmark in progress, and how its parts report a failure. */
#pragma once

#include "common/base/spool.h"
#include "record/bench/capture.h"
#include "record/bench/matrix.h"
#include "record/bench/progress.h"
#include "record/bench/provenance.h"
#include "record/bench/reported.h"
#include "record/session/destination.h"
#include "record/session/session.h"

#define SHELL "/bin/sh"
/* Between SIGTERM and SIGKILL. */
#define BENCH_GRACE_NS NS_PER_S

/* What a workload's first run printed, which the others must agree with. */
struct reference {
	const struct matrix_cell *cell; /* NULL before that run */
	struct capture output;
	char *checksum;
	bool has_seconds;
};

struct bench {
	const struct bench_options *options;
	void (*warn)(const char *text);
	struct progress *progress;

	struct matrix matrix;
	struct bench_provenance *bench_provenance;
	struct destination destination;
	int signal_fd, null_fd;
	/* Two, so that a server which a hook leaves running is no part of any run. */
	struct launcher *launcher, *hook_launcher;
	struct launcher *driver_launcher; /* for --ready and --driver */
	struct session *session;
	struct log_writer *log;
	struct spool frames; /* of the run in progress, which is saved only if it ends well */

	struct capture output, errors; /* of that run, where they are needed */
	struct reported reported;
	struct reference reference;

	/* The outcome. */
	uint64_t saved_runs, failed_runs, runs_with_leftovers;
	int signal;	/* the one that stopped it, or 0 */
	char *evidence; /* what the command that failed had printed, or NULL */
};

/*
 * These fill err and return -1. The first takes the signal that waits; the second names the cell.
 */
int bench_interrupted(struct bench *b, struct error *err);
int bench_fail(const struct matrix_cell *cell, struct error *err, const char *fmt, ...)
	PRINTF_LIKE(3);
/* Fails unless `what` exited with 0, keeping its standard error as evidence. */
int bench_check_outcome(struct bench *b, const struct matrix_cell *cell, const char *what,
			const struct outcome *outcome, struct capture *errors, struct error *err);
/* Where output goes that the user wants to see. */
int bench_shown_fd(const struct bench *b);

struct trial {
	struct matrix_cell *cell;
	size_t round, position; /* from 1; round 0 is not saved */
	struct outcome outcome;
};
