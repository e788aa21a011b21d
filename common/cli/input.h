/*
 * A tool's operands as one sequence of log events. What is not a log is read through gpuimport, and
 * damage becomes a warning and exit status 3, so LOG_DAMAGE needs no handling.
 */
#pragma once

#include "common/log/reader.h"
#include "common/output/out.h"

struct input_options {
	char *const *paths; /* none, or "-", is standard input */
	size_t path_count;
	char *const
		*import_arguments; /* further ones for gpuimport, NULL-terminated; may be NULL */
	struct out *out; /* if set: flushed before each wait, and its failure stops the input */
};

struct input;

/* Fails now for a file that cannot be read. What the options point to must outlive the input. */
struct input *input_open(const struct input_options *options, struct error *err);
/* Accepts NULL. */
void input_close(struct input *in);

/* Has `flush` called whenever a pipe has nothing to give yet; its failure stops the input. */
void input_before_wait(struct input *in, int (*flush)(void *context, struct error *err),
		       void *context);

/* For such a function: waits up to timeout_ns, and tells whether the pipe has something by then. */
bool input_wait(const struct input *in, int64_t timeout_ns);

/* For a tool that writes a log: records that it cannot copy get a warning, and exit status 3. */
void input_warn_of_unknown(struct input *in);
void warn_of_unknown_records(const struct log_reader *reader, const char *name);
/* See log_reader_read_in_bulk(). Call it before the first event. */
void input_read_in_bulk(struct input *in);
void input_set_fences(struct input *in, const struct block_fences *fences);
/*
 * Adds the streams that are derived from launches; see common/value/launch_streams.h. Call it
 * before the first event. A tool that does not show a stream's caveat asks for warnings.
 */
void input_add_launch_streams(struct input *in, bool warns_of_doubts);
/* As log_next(). Runs are numbered on across the operands. */
int input_next(struct input *in, struct log_event *event, struct error *err);
/* The operand that the last event came from. */
size_t input_index(const struct input *in);
const char *input_name(const struct input *in);
/* Is the run a trace of kernels that was imported just now? gpuimport shows the notes of those. */
bool input_has_warned_of_notes(const struct input *in, const struct log_run *run);

/* Are all the operands files, so that they can be read more than once? */
bool input_can_rewind(const struct input *in);
enum input_pass {
	PASS_DEFINITIONS, /* quick: see log_reader_skip_data() */
	PASS_PREVIEW,	  /* everything, but damage is left for the last pass to report */
	PASS_LAST,
};
/*
 * Starts a pass from the first operand; call it before the first pass too. Imports are done once.
 */
void input_rewind(struct input *in, enum input_pass pass);
