/* gpubench: runs commands in interleaved rounds, one run of the log for each execution. */
#include <signal.h>
#include <unistd.h>

#include "record/bench/rounds.h"
#include "record/session/signals.h"

static struct progress progress;

static void warn(const char *text)
{
	progress_erase(&progress);
	cli_warn("%s", text);
}

static bool can_show_progress(const struct bench_options *o)
{
	const char *term = getenv("TERM");

	return isatty(STDERR_FILENO) && !o->show_output && !(term && !strcmp(term, "dumb"));
}

static void show_report(const struct destination *d)
{
	struct error err = { 0 };

	if (destination_report(d, "gpucompare", &err) < 0)
		cli_warn("%s", err.text);
}

static int run(const struct bench_options *o, struct error *err)
{
	struct bench b = { .options = o, .warn = warn, .progress = &progress };

	progress.is_shown = can_show_progress(o);

	int rc = bench_open(&b, err) < 0 ? -1 : bench_run(&b, err);
	progress_erase(&progress);
	rc = bench_close(&b, rc, err);
	if (b.signal == SIGPIPE)
		*err->text = '\0';

	int status = cli_finish(err);
	if (b.evidence)
		cli_say("it printed:\n%s", b.evidence);
	if (b.destination.is_dated && (rc == 0 || b.signal == SIGINT))
		show_report(&b.destination);
	if (b.destination.is_dated)
		cli_say("the log is %s", b.destination.path);
	free(b.destination.path);
	free(b.evidence);
	if (b.signal)
		signals_die_by(b.signal);
	return b.signal ? 128 + b.signal : status;
}

int main(int argc, char **argv)
{
	struct bench_options o = { 0 };
	struct error err = { 0 };
	int status =
		bench_options_parse(&o, argc, argv, &err) < 0 ? cli_finish(&err) : run(&o, &err);

	bench_options_free(&o);
	return status;
}
