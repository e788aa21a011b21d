/* Where a recording goes: -o, standard output, or in place of a terminal a new dated file. */
#pragma once

#include "common/output/out.h"
#include "record/session/options.h"

struct destination {
	struct out *out;
	char *path; /* NULL for standard output */
	bool is_dated, is_pipe;
	bool is_standard_output; /* by whatever name */
	int lock_fd;		 /* with a path, the file's own descriptor; or -1 */
	bool is_new;		 /* we created the file */
};

/* It refuses to overwrite one of the inputs, a file that is to be recorded, or a log that another
 * process is recording. */
int destination_open(struct destination *d, const char *tool, const struct record_options *o,
		     char *const *inputs, size_t input_count, struct error *err);
/* As out_close(). A new file that stayed empty is removed, and is_dated is then false. */
int destination_close(struct destination *d, int rc, struct error *err);
/* Shows another tool's report on the file. Returns its exit status, or -1. */
int destination_report(const struct destination *d, const char *tool, struct error *err);
