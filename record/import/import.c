#include "record/import/import.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/cli/interrupt.h"
#include "record/import/detect.h"

static char *placed_text(const struct import *im, uint64_t line, const char *fmt, va_list args)
	__attribute__((format(printf, 3, 0)));

static char *placed_text(const struct import *im, uint64_t line, const char *fmt, va_list args)
{
	char *cause = xvasprintf(fmt, args);
	char *text = line ? xasprintf("%s: line %" PRIu64 ": %s", im->name, line, cause)
			  : xasprintf("%s: %s", im->name, cause);

	free(cause);
	return text;
}

void import_warn(struct import *im, uint64_t line, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	char *text = placed_text(im, line, fmt, args);
	va_end(args);
	if (im->options->warn)
		im->options->warn(text);
	free(text);
}

int import_fail(struct import *im, uint64_t line, struct error *err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	char *text = placed_text(im, line, fmt, args);
	va_end(args);
	error_set(err, STATUS_FAILED, "%s", text);
	free(text);
	return -1;
}

void import_skip(struct import *im, uint64_t line, const char *fmt, ...)
{
	va_list args;

	if (im->skipped.count++ && line >= im->skipped.first_line)
		return;
	free(im->skipped.first_cause);
	va_start(args, fmt);
	im->skipped.first_cause = xvasprintf(fmt, args);
	va_end(args);
	im->skipped.first_line = line;
}

static void put_user_tags(struct import *im)
{
	for (size_t i = 0; i < im->options->tags.count; i++)
		log_set_tag(im->log, im->options->tags.items[i].key,
			    im->options->tags.items[i].value);
}

void import_set_tag(struct import *im, const char *key, const char *value)
{
	for (size_t i = 0; i < im->options->tags.count; i++)
		if (!strcmp(key, im->options->tags.items[i].key))
			return;
	log_set_tag(im->log, key, value);
}

void import_begin_run(struct import *im, int64_t wall_ns, int64_t monotonic_ns)
{
	log_begin_run(im->log, wall_ns, monotonic_ns);
	log_set_info(im->log, "import.format", "%s", im->format->name);
	log_set_info(im->log, "import.file", "%s", im->name);
	put_user_tags(im);
	im->in_run = true;
	im->runs++;
}

int import_end_run(struct import *im, int64_t end_ns, struct error *err)
{
	/* Again, in case the format has set a tag of the same key through the writer. */
	put_user_tags(im);
	im->in_run = false;
	return log_end_run(im->log, end_ns, err);
}

void import_note_foreign(struct import *im, uint64_t line, const char *text)
{
	if (im->foreign.format)
		return;
	im->foreign.format = detect_line_owner(text);
	im->foreign.first_line = line;
}

int import_next_own_line(struct import *im, struct line *line, struct error *err)
{
	int got;

	while ((got = text_next(im->text, line, err)) > 0 && !im->format->owns_line(line->text))
		import_note_foreign(im, line->number, line->text);
	return got;
}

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
	struct import im = { .options = options, .name = name, .log = log, .fd = fd };
	struct stat st;

	im.is_file = fstat(fd, &st) == 0 && S_ISREG(st.st_mode);
	im.flushed_ns = clock_ns(CLOCK_MONOTONIC);
	im.text = text_new(name, read_input, &im);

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
	return rc;
}
