/* gpuimport: other tools' files to a log. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/duration.h"
#include "common/cli/cli.h"
#include "common/cli/interrupt.h"
#include "common/output/out.h"
#include "record/import/detect.h"
#include "record/import/formats.h"
#include "record/import/import.h"
#include "record/import/import_file.h"

#define PIPE_FLUSH_NS (20 * NS_PER_MS)
#define FILE_FLUSH_NS (900 * NS_PER_MS)

enum {
	OPTION_FROM = CLI_LONG_ONLY,
	OPTION_INTERVAL,
	OPTION_TIME,
	OPTION_COLUMNS,
	OPTION_DEVICES,
	OPTION_COUNTER,
	OPTION_TAG,
	OPTION_DECIMAL,
	OPTION_DATES,
	OPTION_STDIN_NAME,
	OPTION_LIST,
	OPTION_FAST,
	OPTION_SAMPLES,
	OPTION_CONDENSE,
};

struct options {
	struct import_options import;
	const char *output, *stdin_name;
	bool list, fast;
};

static int take_choice(const char *what, const char *text, const char *const *choices, char *first,
		       struct error *err)
{
	*first = *text;
	return cli_parse_choice(what, text, choices, err) < 0 ? -1 : 0;
}

/* For gpusymdiff. The text is a test, the name of a tag whose values are to be kept apart, or
 * empty. */
static int take_condense(struct import_options *import, const char *text, struct error *err)
{
	import->condenses = true;
	if (strpbrk(text, "<>="))
		return tag_tests_add(&import->condense_tests, "--condense", text, err);
	if (*text)
		tag_tests_add_key(&import->condense_tests, text);
	return 0;
}

static int take_devices(struct import_options *import, const char *text, struct error *err)
{
	bool is_count = !text[strspn(text, "-0123456789")];

	import->device_columns = is_count ? NULL : text;
	import->device_count = 0;
	return is_count ? cli_parse_int("--devices", text, 1, LOG_MAX_STREAMS,
					&import->device_count, err)
			: 0;
}

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	struct options *opt = options;
	struct import_options *import = &opt->import;
	struct import_tag *tag;

	switch (key) {
	case OPTION_FROM:
		import->format = import_format_named(argument, err);
		return import->format ? 0 : -1;
	case OPTION_INTERVAL:
		return duration_parse_positive("--interval", argument, 0, &import->interval_ns,
					       err);
	case OPTION_TIME:
		import->time_column = argument;
		return 0;
	case OPTION_COLUMNS:
		import->columns = argument;
		return 0;
	case OPTION_DEVICES:
		return take_devices(import, argument, err);
	case OPTION_COUNTER:
		*ARRAY_ADD(import->counters) = argument;
		return 0;
	case OPTION_TAG:
		tag = ARRAY_ADD(import->tags);
		return cli_parse_pair("--tag", argument, &tag->key, &tag->value, err);
	case OPTION_DECIMAL:
		return take_choice("--decimal", argument, (const char *const[]){ ".", ",", NULL },
				   &import->decimal, err);
	case OPTION_DATES:
		return take_choice("--dates", argument, (const char *const[]){ "dmy", "mdy", NULL },
				   &import->date_order, err);
	case OPTION_STDIN_NAME:
		opt->stdin_name = argument;
		return 0;
	case 'e':
		import->event = argument;
		return 0;
	case OPTION_SAMPLES:
		import->only_samples = true;
		return 0;
	case OPTION_CONDENSE:
		return take_condense(import, argument, err);
	case OPTION_FAST:
		opt->fast = true;
		return 0;
	case OPTION_LIST:
		opt->list = true;
		return 0;
	default:
		opt->output = argument;
		return 0;
	}
}

static const struct cli cli = {
	.name = "gpuimport",
	.usage = "[OPTION]... [FILE]...",
	.about = "Turns other tools' files into a log. The format is found from the content.",
	.options =
		(const struct cli_option[]){
			{ OPTION_FROM, "from", "FORMAT", "read this format" },
			{ OPTION_LIST, "list", NULL, "list the formats" },
			{ OPTION_INTERVAL, "interval", "DUR",
			  "the time between rows that have no stamps" },
			{ OPTION_TIME, "time", "COLUMN", "the column of time, by name or number" },
			{ OPTION_COLUMNS, "columns", "NAME,...",
			  "the header of a table that has none" },
			{ OPTION_DEVICES, "devices", "N|COLUMN",
			  "the rows take turns among N GPUs, or this column names them" },
			{ OPTION_COUNTER, "counter", "COLUMN",
			  "this column is a running total (repeatable)" },
			{ OPTION_DECIMAL, "decimal", "MARK",
			  "the decimal mark, . or , where 1,234 is ambiguous" },
			{ OPTION_DATES, "dates", "ORDER",
			  "dmy or mdy, where 01/02/2024 is ambiguous" },
			{ OPTION_SAMPLES, "samples", NULL, "look only for samples of code" },
			{ 'e', "event", "EVENT",
			  "keep the samples of this event, not of the first" },
			{ OPTION_CONDENSE, "condense", "TEST", NULL },
			{ OPTION_TAG, "tag", "K=V", "tag every run (repeatable)" },
			{ OPTION_STDIN_NAME, "stdin-name", "NAME", "what to call standard input" },
			{ OPTION_FAST, "fast", NULL, "compress less, for a log that is not kept" },
			{ 'o', "output", "FILE", "write the log there" },
			{ 0 },
		},
	.examples = "  gpuimport -o night.gpr night.csv\n"
		    "  nvidia-smi --query-gpu=timestamp,index,power.draw --format=csv -lms 100 |\n"
		    "      gpuimport | gpuresample -s 1s\n"
		    "  gpuimport --interval 100ms --counter bytes no-stamps.csv | gpusummary\n",
	.take = take_option,
};

static int list_formats(struct error *err)
{
	struct out *out = out_open(NULL, NULL, 0, err);

	if (!out)
		return -1;
	for (const struct import_format *const *f = import_formats; *f; f++)
		out_printf(out, "%-20s %s\n", (*f)->name, (*f)->about);
	return out_close(out, 0, err);
}

static int import_path(const struct options *opt, const char *path, struct log_writer *log,
		       struct error *err)
{
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_errno(err, "cannot read %s", path);
	if (is_stdin && isatty(fd))
		return error_set(err, STATUS_USAGE,
				 "no input: name a file or pipe one in; see --help");
	interrupt_outlive(fd);

	int rc = import_fd(fd, is_stdin ? opt->stdin_name : path, &opt->import, log, err);
	if (!is_stdin)
		close(fd);
	return rc;
}

static int run(struct options *opt, char **paths, size_t count, struct error *err)
{
	struct stat st;

	for (size_t i = 0; i < count; i++)
		if (strcmp(paths[i], "-") != 0 && access(paths[i], R_OK) < 0)
			return error_errno(err, "cannot read %s", paths[i]);

	struct out *out = out_open_log(opt->output, paths, count, err);
	if (!out)
		return -1;
	bool to_file = out->fd < 0 || (fstat(out->fd, &st) == 0 && S_ISREG(st.st_mode));
	opt->import.flush_after_ns = to_file ? FILE_FLUSH_NS : PIPE_FLUSH_NS;

	struct log_writer *log = log_writer_new(out_write_frame, out);
	if (opt->fast || (fstat(out->fd, &st) == 0 && S_ISFIFO(st.st_mode)))
		log_writer_prefer_speed(log);

	int rc = count ? 0 : import_path(opt, "-", log, err);
	for (size_t i = 0; i < count && !rc; i++)
		rc = import_path(opt, paths[i], log, err);
	log_writer_free(log);
	return out_close(out, rc, err);
}

static void warn(const char *text)
{
	cli_warn("%s", text);
}

static void warn_partial(const char *text)
{
	cli_warn_partial("%s", text);
}

int main(int argc, char **argv)
{
	struct options opt = { .import.warn = warn,
			       .import.warn_partial = warn_partial,
			       .stdin_name = "standard input" };
	struct error err = { .status = STATUS_OK };
	int first = cli_parse(&cli, &opt, argc, argv, &err);

	if (first >= 0 && opt.list)
		list_formats(&err);
	else if (first >= 0)
		run(&opt, argv + first, (size_t)(argc - first), &err);
	for (size_t i = 0; i < opt.import.tags.count; i++)
		free(opt.import.tags.items[i].key);
	free(opt.import.tags.items);
	free(opt.import.counters.items);
	tag_tests_free(&opt.import.condense_tests);
	return cli_finish(&err);
}
