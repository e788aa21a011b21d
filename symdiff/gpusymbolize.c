/* gpusymbolize: from addresses to functions, files and lines. */
#include <sys/stat.h>

#include "common/cli/report_options.h"
#include "symdiff/symbolize/addresses.h"
#include "symdiff/symbolize/annotate.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

enum { KEY_OBJ = REPORT_FIRST_FREE_KEY, KEY_DEBUG_DIR, KEY_ADDRESSES };

struct options {
	struct report_options report;
	ARRAY(char *) objects;
	ARRAY(const char *) debug_folders;
	const char *addresses;
};

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	struct options *opt = options;

	switch (key) {
	case KEY_OBJ:
		*ARRAY_ADD(opt->objects) = (char *)argument;
		return 0;
	case KEY_DEBUG_DIR:
		*ARRAY_ADD(opt->debug_folders) = argument;
		return 0;
	case KEY_ADDRESSES:
		opt->addresses = argument;
		return 0;
	default:
		return report_options_take(&opt->report, key, argument, err);
	}
}

static const struct cli cli = {
	.name = "gpusymbolize",
	.usage = "[--obj ELF]... [-o FILE] [LOG]...\n"
		 "   or: gpusymbolize --obj ELF --addresses FILE",
	.about = "Put the names of functions, inlined ones too, into a log's samples.",
	.options =
		(const struct cli_option[]){
			{ KEY_OBJ, "obj", "ELF",
			  "the sampled binary, if it has moved or is not recorded" },
			{ KEY_DEBUG_DIR, "debug-dir", "DIR",
			  "look for separate debug files here too" },
			{ KEY_ADDRESSES, "addresses", "FILE",
			  "name these addresses, one hex number a line" },
			OPTION_FORMAT("for --addresses: table, csv or json"),
			OPTION_VERBATIM,
			OPTION_OUTPUT,
			{ 0 },
		},
	.examples = "  gpurec -F 999 -g -- ./app | gpusymbolize -o app.gpr\n"
		    "  gpusymbolize --obj ./app app.log | gpudump --samples\n"
		    "  echo 0x4011d0 | gpusymbolize --obj ./app --addresses -\n",
	.take = take_option,
};

/* The binaries are inputs too, which -o must not overwrite. */
static struct out *open_output(const struct options *opt, char *const *paths, size_t count,
			       struct error *err)
{
	ARRAY(char *) inputs = { 0 };

	for (size_t i = 0; i < count || !i; i++)
		*ARRAY_ADD(inputs) = count ? paths[i] : "-";
	for (size_t i = 0; i < opt->objects.count; i++)
		*ARRAY_ADD(inputs) = opt->objects.items[i];

	struct out *out = (opt->addresses ? out_open : out_open_log)(
		opt->report.output, inputs.items, inputs.count, err);
	free(inputs.items);
	return out;
}

static int name_addresses(const struct options *opt, struct binary *binary, struct error *err)
{
	struct out *out = open_output(opt, (char *const *)&opt->addresses, 1, err);

	if (!out)
		return -1;
	out->verbatim = opt->report.verbatim;
	return out_close(out,
			 addresses_report(opt->addresses, binary,
					  report_options_format(&opt->report, out), out, err),
			 err);
}

/* A file with no name, as gpusymdiff gives us, is read once and is not worth deflating. */
static bool is_temporary(int fd)
{
	struct stat st;

	return fstat(fd, &st) == 0 && S_ISREG(st.st_mode) && !st.st_nlink;
}

static int name_samples(const struct options *opt, struct modules *modules, char **paths,
			size_t count, struct error *err)
{
	struct out *out = open_output(opt, paths, count, err);

	if (!out)
		return -1;

	char *for_import[] = { "--samples", NULL };
	struct input *in =
		input_open(&(struct input_options){ paths, count, for_import, out }, err);
	struct log_writer *w = log_writer_new(out_write_frame, out);
	if (is_temporary(out->fd))
		log_writer_keep_plain(w, SIZE_MAX);

	int rc = in ? annotate_log(in, modules, w, err) : -1;
	log_writer_free(w);
	input_close(in);
	return out_close(out, rc, err);
}

static int run(struct options *opt, char **paths, size_t count, struct error *err)
{
	if (opt->addresses && (opt->objects.count != 1 || count))
		return error_set(err, STATUS_USAGE, "--addresses takes one --obj, and no log");
	if (!opt->addresses && opt->report.format)
		return error_set(
			err, STATUS_USAGE,
			"--format is for --addresses; gpudump --samples lists a log's samples");
	*ARRAY_ADD(opt->debug_folders) = SYSTEM_DEBUG_FOLDER;
	*ARRAY_ADD(opt->debug_folders) = NULL;

	struct modules modules = { .debug_folders = opt->debug_folders.items };
	int rc = 0;
	for (size_t i = 0; !rc && i < opt->objects.count; i++)
		rc = modules_give(&modules, opt->objects.items[i], err);
	if (!rc)
		rc = opt->addresses ? name_addresses(opt, &modules.given.items->binary, err)
				    : name_samples(opt, &modules, paths, count, err);
	modules_free(&modules);
	return rc;
}

int main(int argc, char **argv)
{
	struct options opt = { .report.formats = { FORMAT_CSV, FORMAT_JSON, FORMAT_TABLE } };
	struct error err = { 0 };
	int first = cli_parse(&cli, &opt, argc, argv, &err);

	if (first >= 0)
		run(&opt, argv + first, (size_t)(argc - first), &err);
	free(opt.objects.items);
	free(opt.debug_folders.items);
	return cli_finish(&err);
}
