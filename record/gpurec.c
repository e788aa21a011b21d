/* gpurec: records counters, labels and samples into a log. */
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "common/base/duration.h"
#include "record/recorder/listing.h"
#include "record/recorder/recording.h"
#include "record/session/signals.h"

#define DEFAULT_BUFFER_KIB 16384

enum { KEY_LIST = KEY_FIRST_FREE, KEY_BUFFER, KEY_ROTATE, KEY_KEEP, KEY_READY_FD };

struct options {
	struct record_options record;
	struct rotation rotation;
	int64_t buffer_kib;
	bool list;
	char **command;
};

static const struct cli_option option_table[] = {
	{ 'e', "event", "SOURCE,...", "default, stream globs, perf events, file:PATH" },
	{ 'I', "interval", "INTERVAL", "between readings (100ms); a bare number is in ms" },
	{ 'd', "duration", "DURATION", "stop after this long, and end the command" },
	{ 'F', "frequency", "HZ", "also sample where the code runs" },
	{ 'g', "call-graph", NULL, "with call stacks" },
	{ 'K', "kernels", NULL, "record CUDA's kernels, copies and fills; implies --nvtx" },
	{ KEY_NVTX, "nvtx", NULL, "record NVTX's ranges and marks" },
	{ 'p', "pid", "PID", "follow a running process and its descendants" },
	{ 'a', "all-cpus", NULL, "count events on the whole machine" },
	{ KEY_SCAN, "scan", NULL, "take in the #MP: lines that the command prints" },
	{ KEY_TAG, "tag", "KEY=VALUE", "tag the run" },
	{ KEY_ROOT, "root", "DIR", "look for sys/ and proc/ here" },
	{ KEY_BUFFER, "buffer", "KIB", "how much may wait for a stalled reader (16384)" },
	{ 'o', "output", "FILE", "write the log here; %h host, %r rank, %t time" },
	{ KEY_ROTATE, "rotate", "DURATION", "start a new log this often; -o needs %t" },
	{ KEY_KEEP, "keep", "N", "with --rotate, delete all but the newest N logs" },
	{ KEY_READY_FD, "ready-fd", "FD", "with -p, take labels, and say here where to send them" },
	{ KEY_LIST, "list", NULL, "show what can be recorded, and why the rest cannot" },
	{ 0 },
};

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	struct options *o = options;
	int64_t pid = 0;

	switch (key) {
	case 'p':
		if (cli_parse_int("-p", argument, 1, INT32_MAX, &pid, err) < 0)
			return -1;
		o->record.pid = (pid_t)pid;
		return 0;
	case 'a':
		o->record.all_cpus = true;
		return 0;
	case KEY_LIST:
		o->list = true;
		return 0;
	case KEY_ROTATE:
		return duration_parse_positive("--rotate", argument, 0, &o->rotation.period_ns,
					       err);
	case KEY_KEEP:
		return cli_parse_int("--keep", argument, 1, INT32_MAX, &o->rotation.keep, err);
	case KEY_READY_FD:
		return cli_parse_int("--ready-fd", argument, 3, INT32_MAX, &o->record.ready_fd,
				     err);
	case KEY_BUFFER:
		return cli_parse_int("--buffer", argument, 1, 1 << 20, &o->buffer_kib, err);
	default:
		return record_options_take(&o->record, key, argument, err);
	}
}

static const struct cli cli = {
	.name = "gpurec",
	.usage = "[OPTION]... [-- COMMAND [ARGUMENT]...]",
	.about =
		"Records the GPUs, the machine and a command into a log, until the command ends or\n"
		"Ctrl-C. On a terminal it saves the log under a dated name and shows its summary.",
	.options = option_table,
	.examples = "  gpurec -- ./train\n"
		    "  gpurec -I 10ms -- ./train | gpuresample -s 50ms > train.csv\n"
		    "  gpurec -e default,instructions -- ./app | gpusummary\n"
		    "  gpurec -K -- python train.py | gpusummary\n"
		    "  mpirun gpurec -o 'job.%r.gpr' -- ./app\n",
	.options_end_at_operand = true,
	.take = take_option,
};

static int parse_options(struct options *o, int argc, char **argv, struct error *err)
{
	struct record_options *r = &o->record;
	int first = cli_parse(&cli, o, argc, argv, err);

	/* After a wrong option, only a -- tells that there is a command. */
	for (int i = 1; first < 0 && i < argc - 1; i++)
		if (!strcmp(argv[i], "--"))
			o->command = argv + i + 1;
	if (first < 0)
		return -1;
	o->command = first < argc ? argv + first : NULL;
	r->target = r->pid ? TARGET_PID : o->command || o->list ? TARGET_COMMAND : TARGET_NONE;
	if (r->pid && r->all_cpus)
		return error_set(err, STATUS_USAGE, "-p and -a exclude each other");
	if (r->ready_fd && (!r->pid || o->command))
		return error_set(err, STATUS_USAGE, "--ready-fd needs -p, and no command");
	if (r->scan && !o->command)
		return error_set(
			err, STATUS_USAGE,
			"--scan reads a command's output, so it needs a command; gpuimport "
			"reads saved output");
	if (o->list && (o->command || r->requests.count))
		return error_set(err, STATUS_USAGE, "--list takes no command and no -e");
	if (!r->requests.count && !o->list)
		*ARRAY_ADD(r->requests) = xstrdup("default");
	o->rotation.options = r;
	return rotation_check(&o->rotation, err) < 0 ? -1 : record_options_check(r, err);
}

static void warn(const char *text)
{
	cli_warn("%s", text);
}

static void warn_of_failure(const struct error *err)
{
	cli_warn("%s; the command goes on, unrecorded", err->text);
}

static int list(const struct options *o, struct error *err)
{
	struct out *out = out_open(o->record.output, NULL, 0, err);
	struct session_setup setup = { .options = &o->record, .signal_fd = -1, .warn = warn };
	struct session *session = out ? session_open_listing(&setup, err) : NULL;

	if (session)
		listing_print(session, out);

	int rc = out_close(out, session ? 0 : -1, err);
	session_close(session);
	return rc;
}

static int record(const struct options *o, struct recording *r, struct error *err)
{
	struct session *session = NULL;
	int rc = -1;

	r->setup.signal_fd = signals_catch(err);
	if (r->setup.signal_fd < 0 ||
	    (o->command && !(r->setup.launcher = launcher_open(LAUNCHER_LOOSE, err))))
		return -1;
	signals_watch(r->setup.signal_fd);
	if (destination_open(r->destination, "gpurec", &o->record, o->command, o->command ? 1 : 0,
			     err) == 0) {
		r->setup.summary_follows = r->destination->is_dated;
		session = session_open(&r->setup, err);
	}
	if (session && r->destination->is_dated && !o->command && !o->record.duration_ns)
		cli_say("recording to %s until Ctrl-C", r->destination->path);
	if (session)
		rc = recording_run(r, session, err);
	session_close(session);
	launcher_close(r->setup.launcher);
	return destination_close(r->destination, rc, err);
}

static void show_summary(const struct destination *d)
{
	struct error err = { 0 };

	if (destination_report(d, "gpusummary", &err) < 0)
		cli_warn("%s", err.text);
	cli_say("the log is %s", d->path);
}

static int record_and_report(const struct options *o, struct error *err)
{
	struct destination destination = { 0 };
	struct recording r = { .setup = { .options = &o->record, .warn = warn },
			       .command = o->command,
			       .buffer_bytes = (size_t)o->buffer_kib * 1024,
			       .destination = &destination,
			       .rotation = o->rotation,
			       .on_failure = warn_of_failure };

	r.rotation.destination = &destination;

	int rc = record(o, &r, err);
	if (r.reader_left) {
		*err = (struct error){ 0 };
		if (!o->command)
			signals_die_by(SIGPIPE);
	} else if (r.left_out) {
		cli_warn_partial("the log's reader stalled, so %" PRIu64 " readings were left out",
				 r.left_out);
	}
	if (rc == 0 && destination.is_dated)
		show_summary(&destination);
	free(destination.path);
	return r.status;
}

int main(int argc, char **argv)
{
	struct options o = { .buffer_kib = DEFAULT_BUFFER_KIB };
	struct error err = { 0 };
	int command_status = 0;

	if (parse_options(&o, argc, argv, &err) == 0) {
		if (o.list)
			list(&o, &err);
		else
			command_status = record_and_report(&o, &err);
	}
	record_options_free(&o.record);

	int status = cli_finish(&err);
	if (!o.command)
		return status;
	if (err.status && command_status != EXIT_CANNOT_RUN && command_status != EXIT_NOT_FOUND)
		return EXIT_OWN_FAILURE;
	return command_status;
}
