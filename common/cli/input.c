#include "common/cli/input.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/gunzip.h"
#include "common/base/io.h"
#include "common/base/log_lock.h"
#include "common/cli/cli.h"
#include "common/cli/feeder.h"
#include "common/cli/interrupt.h"
#include "common/cli/sibling.h"
#include "common/value/launch_streams.h"

#define PEEK_SIZE (1u << 20) /* a log whose start is damaged shows a frame within this */
#define MIN_PEEK 5
#define MAX_DAMAGE_WARNINGS 20

/* Where an operand's import lies in the temporary file. */
struct kept_import {
	off_t start, end;
};

struct input {
	struct input_options options;
	bool all_files, keeps_imports, in_bulk, warns_of_unknown;
	const struct block_fences *fences;
	enum input_pass pass;
	off_t stdin_start;
	int kept_fd;
	struct kept_import *kept;
	/* By operand: the size at which a log that is being recorded was first seen; or 0. */
	off_t *live_sizes;
	size_t index;
	int runs, damage_warnings;
	int (*before_wait)(void *context, struct error *err);
	void *wait_context;
	struct launch_streams *launch_streams; /* NULL unless they are wanted */
	bool warns_of_doubts, told_of_dropped;

	/* The operand being read. */
	struct log_reader *reader;
	struct gunzip gunzip;
	int fd;
	bool is_file, is_import;
	off_t position, end; /* in the temporary file, if end is set */
	off_t bytes_left;    /* of a log that is being recorded; or -1 */
	struct bytes peeked;
	size_t peeked_used;
	pid_t importer, feeder;
};

static const char *path_at(const struct input *in, size_t index)
{
	return in->options.path_count ? in->options.paths[index] : "-";
}

static size_t operand_count(const struct input *in)
{
	return in->options.path_count ? in->options.path_count : 1;
}

static bool is_stdin(const char *path)
{
	return !strcmp(path, "-");
}

size_t input_index(const struct input *in)
{
	return in->index < operand_count(in) ? in->index : operand_count(in) - 1;
}

const char *input_name(const struct input *in)
{
	const char *path = path_at(in, input_index(in));

	return is_stdin(path) ? "standard input" : path;
}

bool input_has_warned_of_notes(const struct input *in, const struct log_run *run)
{
	return in->is_import && run->launch_devices.count;
}

static int check_operand(struct input *in, struct error *err)
{
	const char *path = path_at(in, in->index);
	struct stat st;

	if (is_stdin(path) ? fstat(STDIN_FILENO, &st) < 0
			   : stat(path, &st) < 0 || access(path, R_OK) < 0)
		return error_errno(err, "cannot read %s", input_name(in));
	if (S_ISDIR(st.st_mode))
		return error_set(err, STATUS_FAILED, "%s is a folder; name the files in it",
				 input_name(in));
	if (is_stdin(path) && isatty(STDIN_FILENO))
		return error_set(err, STATUS_USAGE,
				 "no input: name a file or pipe a log in; see --help");
	in->all_files &= S_ISREG(st.st_mode);
	return 0;
}

struct input *input_open(const struct input_options *options, struct error *err)
{
	struct input *in = xcalloc(1, sizeof(*in));

	*in = (struct input){
		.options = *options, .all_files = true, .pass = PASS_LAST, .kept_fd = -1, .fd = -1
	};
	in->kept = xcalloc(operand_count(in), sizeof(*in->kept));
	in->live_sizes = xcalloc(operand_count(in), sizeof(*in->live_sizes));
	in->stdin_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
	for (; in->index < operand_count(in); in->index++) {
		if (check_operand(in, err) < 0) {
			input_close(in);
			return NULL;
		}
	}
	in->index = 0;
	return in;
}

static void end_child(pid_t *pid)
{
	if (*pid > 0 && kill(*pid, SIGKILL) == 0)
		waitpid(*pid, NULL, 0);
	*pid = 0;
}

static void close_operand(struct input *in)
{
	log_reader_free(in->reader);
	in->reader = NULL;
	gunzip_free(&in->gunzip);
	end_child(&in->importer);
	end_child(&in->feeder);
	if (in->fd >= 0)
		close(in->fd);
	in->fd = -1;
	in->end = 0;
	free(in->peeked.data);
	in->peeked = (struct bytes){ 0 };
	in->peeked_used = 0;
	in->told_of_dropped = false;
}

void input_close(struct input *in)
{
	if (!in)
		return;
	close_operand(in);
	if (in->kept_fd >= 0)
		close(in->kept_fd);
	launch_streams_free(in->launch_streams);
	free(in->kept);
	free(in->live_sizes);
	free(in);
}

void input_before_wait(struct input *in, int (*flush)(void *context, struct error *err),
		       void *context)
{
	in->before_wait = flush;
	in->wait_context = context;
}

bool input_wait(const struct input *in, int64_t timeout_ns)
{
	return poll(&(struct pollfd){ in->fd, POLLIN, 0 }, 1, (int)(timeout_ns / NS_PER_MS)) > 0;
}

void input_read_in_bulk(struct input *in)
{
	in->in_bulk = true;
}

void input_set_fences(struct input *in, const struct block_fences *fences)
{
	in->fences = fences;
}

void input_add_launch_streams(struct input *in, bool warns_of_doubts)
{
	in->launch_streams = launch_streams_new();
	in->warns_of_doubts = warns_of_doubts;
}

void input_warn_of_unknown(struct input *in)
{
	in->warns_of_unknown = true;
}

void warn_of_unknown_records(const struct log_reader *reader, const char *name)
{
	if (log_reader_met_unknown(reader))
		cli_warn_partial(
			"%s holds records of a later release, which were left out; a newer gpurec keeps them",
			name);
}

bool input_can_rewind(const struct input *in)
{
	return in->all_files;
}

void input_rewind(struct input *in, enum input_pass pass)
{
	close_operand(in);
	in->index = 0;
	in->runs = 0;
	in->pass = pass;
	in->keeps_imports = true;
}

/* gpuimport has said what went wrong, so its failure needs no words of ours. */
static int finish_import(struct input *in, struct error *err)
{
	int status = sibling_wait(in->importer, "gpuimport", err);

	in->importer = 0;
	if (status == STATUS_PARTIAL)
		cli_warn_partial("%s was imported only in part", input_name(in));
	else if (status > 0)
		return error_set(err, STATUS_FAILED, "%s", "");
	return status < 0 ? -1 : 0;
}

static ssize_t read_operand(void *input, void *data, size_t size, struct error *err)
{
	struct input *in = input;
	struct out *out = in->options.out;
	ssize_t got;

	if (out && (!in->is_file || out->failure) && (out->fd >= 0 || in->runs) &&
	    out_flush(out, err) < 0)
		return -1;
	if (in->bytes_left >= 0)
		size = (size_t)min_ns((int64_t)size, in->bytes_left);
	if (in->peeked_used < in->peeked.size) {
		got = min_ns((int64_t)size, (int64_t)(in->peeked.size - in->peeked_used));
		memcpy(data, in->peeked.data + in->peeked_used, (size_t)got);
		in->peeked_used += (size_t)got;
	} else if (in->end) {
		got = pread(in->kept_fd, data,
			    (size_t)min_ns((int64_t)size, in->end - in->position), in->position);
		in->position += got;
	} else {
		if (in->before_wait && !input_wait(in, 0) &&
		    in->before_wait(in->wait_context, err) < 0)
			return -1;
		got = interrupt_read(in->fd, data, size);
	}
	if (got < 0)
		return error_errno(err, "cannot read %s", input_name(in));
	if (in->bytes_left >= 0)
		in->bytes_left -= got;
	return !got && in->importer ? finish_import(in, err) : got;
}

enum content { CONTENT_OTHER, CONTENT_LOG, CONTENT_UNCLEAR };

static enum content content_of(const struct input *in, const struct bytes *start, bool is_all)
{
	if (!is_all && start->size < MIN_PEEK)
		return CONTENT_UNCLEAR;
	if (!start->size || frame_is_recognized(start->data, start->size))
		return CONTENT_LOG;
	/* Only binary input can be a log with a damaged start, so text is not searched further. */
	if (is_all || start->size >= PEEK_SIZE ||
	    !(in->is_file || memchr(start->data, 0, start->size)) ||
	    (!in->is_file && memchr("\xff\xfe", start->data[0], 2)))
		return CONTENT_OTHER;
	return CONTENT_UNCLEAR;
}

/*
 * Reads enough to tell a log from text, without waiting long on a live pipe. Returns 1 for a log.
 */
static int peek(struct input *in, struct error *err)
{
	enum content content = CONTENT_UNCLEAR;

	for (size_t size = 4096; content == CONTENT_UNCLEAR; size = PEEK_SIZE) {
		ssize_t got = interrupt_read(in->fd, bytes_room(&in->peeked, size), size);

		if (got < 0)
			return error_errno(err, "cannot read %s", input_name(in));
		in->peeked.size += (size_t)got;

		struct bytes inflated = { 0 };
		if (is_gzip(in->peeked.data, in->peeked.size))
			gunzip_start(in->peeked.data, in->peeked.size, &inflated, PEEK_SIZE);
		content = content_of(in, inflated.data ? &inflated : &in->peeked,
				     !got || in->peeked.size >= PEEK_SIZE);
		free(inflated.data);
	}
	return content == CONTENT_LOG;
}

static int start_import(struct input *in, int output_fd, struct error *err)
{
	const char *path = path_at(in, in->index);
	ARRAY(char *) argv = { 0 };

	if (in->is_file)
		lseek(in->fd, -(off_t)in->peeked.size, SEEK_CUR);
	else if ((in->feeder = feeder_start(&in->fd, &in->peeked, err)) < 0)
		return -1;
	in->peeked.size = 0;

	/* Given as standard input, since a path such as /dev/fd/63 cannot be opened twice. */
	*ARRAY_ADD(argv) = "gpuimport";
	*ARRAY_ADD(argv) = "--fast";
	for (char *const *argument = in->options.import_arguments; argument && *argument;
	     argument++)
		*ARRAY_ADD(argv) = *argument;
	if (!is_stdin(path)) {
		*ARRAY_ADD(argv) = "--stdin-name";
		*ARRAY_ADD(argv) = (char *)path;
	}
	*ARRAY_ADD(argv) = NULL;
	in->importer = sibling_start(argv.items, in->fd, output_fd, err);
	free(argv.items);
	return in->importer < 0 ? -1 : 0;
}

static int import_live(struct input *in, struct error *err)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "cannot make a pipe");

	int rc = start_import(in, ends[1], err);
	close(ends[1]);
	close(in->fd);
	in->fd = ends[0];
	return rc;
}

static int import_and_keep(struct input *in, struct kept_import *kept, struct error *err)
{
	if (in->kept_fd < 0 && (in->kept_fd = temp_file_open(err)) < 0)
		return -1;
	kept->start = lseek(in->kept_fd, 0, SEEK_END);
	if (start_import(in, in->kept_fd, err) < 0 || finish_import(in, err) < 0)
		return -1;
	kept->end = lseek(in->kept_fd, 0, SEEK_END);
	return 0;
}

/* A log that grows is read only as far as it was at first, so that every pass sees the same. */
static int check_live(struct input *in, struct error *err)
{
	off_t *size = &in->live_sizes[in->index];
	struct stat st;

	if (!*size && in->is_file && log_lock_is_held(in->fd) && fstat(in->fd, &st) == 0) {
		if (!st.st_size)
			return error_set(err, STATUS_FAILED,
					 "%s is being recorded, and has nothing in it yet",
					 input_name(in));
		cli_say("note: %s is still being recorded, so this is what it holds so far",
			input_name(in));
		*size = st.st_size;
	}
	in->bytes_left = *size ? max_ns(*size - lseek(in->fd, 0, SEEK_CUR), 0) : -1;
	return 0;
}

static int open_operand(struct input *in, struct error *err)
{
	const char *path = path_at(in, in->index);
	struct kept_import *kept = &in->kept[in->index];
	struct stat st;

	in->fd = is_stdin(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
				: open(path, O_RDONLY | O_CLOEXEC);
	if (in->fd < 0 || fstat(in->fd, &st) < 0)
		return error_errno(err, "cannot read %s", input_name(in));
	in->is_file = S_ISREG(st.st_mode);
	if (in->is_file && is_stdin(path))
		lseek(in->fd, in->stdin_start, SEEK_SET);
	interrupt_outlive(in->fd);
	if (check_live(in, err) < 0)
		return -1;

	int is_log = kept->end ? 1 : peek(in, err);
	if (is_log < 0 || (!is_log && (in->keeps_imports ? import_and_keep(in, kept, err)
							 : import_live(in, err)) < 0))
		return -1;
	in->is_import = !is_log || kept->end;
	in->position = kept->start;
	in->end = kept->end;
	in->gunzip = (struct gunzip){ .read = read_operand, .context = in };
	in->reader = log_reader_new(input_name(in), gunzip_read, &in->gunzip, in->runs);
	if (in->live_sizes[in->index])
		log_reader_expect_cut(in->reader);
	if (in->in_bulk)
		log_reader_read_in_bulk(in->reader, in->fences);
	if (in->pass == PASS_DEFINITIONS)
		log_reader_skip_data(in->reader);
	return 0;
}

static void warn_of_damage(struct input *in, const char *damage)
{
	if (in->pass != PASS_LAST || in->damage_warnings > MAX_DAMAGE_WARNINGS)
		return;
	if (in->damage_warnings++ < MAX_DAMAGE_WARNINGS)
		cli_warn_partial("%s", damage);
	else
		cli_warn_partial("%s: there is more damage", input_name(in));
}

/* Release 1.0 copies the attribute that says that a run has launches, but not the launches. */
static bool lacks_its_launches(const struct log_run *run)
{
	for (size_t i = 0; i < run->attributes.count && !run->launch_devices.count; i++) {
		const struct attribute *a = &run->attributes.items[i];
		const char *dot = run->is_merged ? strrchr(a->key, '.') : NULL;

		if (a->kind == ATTRIBUTE_INFO && !strcmp(dot ? dot + 1 : a->key, INFO_LAUNCHES))
			return true;
	}
	return false;
}

static void warn_of_launches(struct input *in, const struct log_run *run)
{
	const char *doubt = in->warns_of_doubts ? launch_streams_doubt(in->launch_streams) : NULL;

	if (!in->told_of_dropped && lacks_its_launches(run)) {
		in->told_of_dropped = true;
		cli_warn_partial(
			"%s: run %d had launches, which release 1.0 left out when it rewrote the log; use the original",
			input_name(in), run->number);
	}
	if (doubt)
		cli_warn("run %d: busy and the other streams of launches are not exact: %s",
			 run->number, doubt);
}

static int next_of_operands(struct input *in, struct log_event *event, struct error *err)
{
	for (; in->reader || in->index < operand_count(in); in->index++) {
		if (!in->reader && open_operand(in, err) < 0)
			return -1;

		int got = log_next(in->reader, event, err);
		if (got > 0 && event->type == LOG_RUN_BEGIN)
			in->runs++;
		if (got > 0 && event->type == LOG_DAMAGE)
			warn_of_damage(in, event->damage);
		if (got)
			return got;
		/* A preview is followed by another pass, which warns. */
		if (in->gunzip.damage && in->pass == PASS_LAST)
			cli_warn_partial("%s %s", input_name(in), in->gunzip.damage);
		if (in->warns_of_unknown && in->pass == PASS_LAST)
			warn_of_unknown_records(in->reader, input_name(in));
		close_operand(in);
	}
	return 0;
}

int input_next(struct input *in, struct log_event *event, struct error *err)
{
	if (!in->launch_streams || !launch_streams_next(in->launch_streams, event)) {
		int got = next_of_operands(in, event, err);

		if (got <= 0)
			return got;
		if (in->launch_streams)
			launch_streams_take(in->launch_streams, event);
	}
	if (event->type == LOG_RUN_END && in->pass == PASS_LAST)
		warn_of_launches(in, event->run);
	return 1;
}
