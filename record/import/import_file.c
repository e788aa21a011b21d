#include "record/import/import_file.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/cli/interrupt.h"
#include "record/import/detect.h"
#include "record/import/formats.h"

/* Waits until a flush is due, and makes it unless more input came first. */
static int flush_if_paused(struct import *im, struct error *err)
{
	for (int rc = IMPORT_PAUSE_AGAIN; rc == IMPORT_PAUSE_AGAIN;) {
		int64_t due_ns = im->flushed_ns + im->options->flush_after_ns;
		int64_t left_ns = max_ns(due_ns - clock_ns(CLOCK_MONOTONIC), 0);
		struct pollfd input = { .fd = im->fd, .events = POLLIN };

		if (poll(&input, 1, (int)(left_ns / NS_PER_MS)) > 0)
			return 0;
		im->flushed_ns = clock_ns(CLOCK_MONOTONIC);
		rc = im->on_pause ? im->on_pause(im->pause_context, err) : 0;
		if (rc < 0 || (im->in_run && log_flush(im->log, err) < 0))
			return -1;
	}
	return 0;
}

static ssize_t read_input(void *import, void *data, size_t size, struct error *err)
{
	struct import *im = import;

	if (log_writer_check(im->log, err) < 0 || (!im->is_file && flush_if_paused(im, err) < 0))
		return -1;

	ssize_t got = interrupt_read(im->fd, data, size);
	im->read_ns = clock_ns(CLOCK_MONOTONIC);
	return got < 0 ? error_errno(err, "cannot read %s", im->name) : got;
}

static void warn_of_what_was_left_out(struct import *im)
{
	if (im->gunzip.damage)
		import_warn_partial(im, 0, "it %s", im->gunzip.damage);
	if (im->skipped.count == 1)
		import_warn(im, 0, "skipped 1 line, line %" PRIu64 ": %s", im->skipped.first_line,
			    im->skipped.first_cause);
	else if (im->skipped.count)
		import_warn(im, 0, "skipped %" PRIu64 " lines; the first is line %" PRIu64 ": %s",
			    im->skipped.count, im->skipped.first_line, im->skipped.first_cause);
	if (im->foreign.format)
		import_warn(
			im, im->foreign.first_line,
			"the input also holds %s, which were left out; gpuimport --from %s reads them",
			im->foreign.format->about, im->foreign.format->name);
}

int import_fd(int fd, const char *name, const struct import_options *options,
	      struct log_writer *log, struct error *err)
{
	struct import im = {
		.options = options, .formats = import_formats, .name = name, .log = log, .fd = fd
	};
	struct stat st;

	im.is_file = fstat(fd, &st) == 0 && S_ISREG(st.st_mode);
	im.flushed_ns = clock_ns(CLOCK_MONOTONIC);
	im.gunzip = (struct gunzip){ .read = read_input, .context = &im };
	im.text = text_new(name, import_read_bytes, &im);

	int rc = detect_format(&im, err) < 0 ? -1 : im.format->read(&im, err);
	warn_of_what_was_left_out(&im);
	if (!rc && !im.runs)
		rc = import_fail(&im, 0, err, "no data in it, read as %s", im.format->about);
	/* The run stays open, so that readers take the log as cut short. */
	if (rc < 0 && im.in_run)
		log_flush(log, &(struct error){ 0 });
	free(im.skipped.first_cause);
	head_free(&im.head);
	text_free(im.text);
	gunzip_free(&im.gunzip);
	free(im.start.data);
	return rc;
}
