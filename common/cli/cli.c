#include "common/cli/cli.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "common/base/alloc.h"
#include "common/base/bytes.h"
#include "common/output/escape.h"

enum { KEY_HELP = 'h', KEY_VERSION = CLI_LONG_ONLY - 1 };

static const struct cli_option built_in[] = {
	{ KEY_HELP, "help", NULL, "show this help" },
	{ KEY_VERSION, "version", NULL, "show the version" },
	{ 0 },
};

static const char *tool_name = "gpurec";
static bool was_partial;

static void say(const char *prefix, const char *fmt, va_list args)
	__attribute__((format(printf, 2, 0)));

static void say(const char *prefix, const char *fmt, va_list args)
{
	AUTO_FREE char *text = xvasprintf(fmt, args), *plain = plain_text(text, true);

	fprintf(stderr, "%s: %s%s\n", tool_name, prefix, plain);
}

void cli_say(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	say("", fmt, args);
	va_end(args);
}

void cli_warn(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	say("warning: ", fmt, args);
	va_end(args);
}

void cli_warn_partial(const char *fmt, ...)
{
	va_list args;

	was_partial = true;
	va_start(args, fmt);
	say("warning: ", fmt, args);
	va_end(args);
}

int cli_finish(const struct error *err)
{
	if (!err->status)
		return was_partial ? STATUS_PARTIAL : STATUS_OK;
	if (*err->text)
		cli_say("%s", err->text);
	return (int)err->status;
}

static bool has_letter(const struct cli_option *o)
{
	return o->key < KEY_VERSION;
}

static void print_options(struct out *out, const struct cli_option *options)
{
	for (const struct cli_option *o = options; o->key; o++) {
		char letter[] = { '-', (char)o->key, o->name ? ',' : '\0', ' ', '\0' };
		AUTO_FREE char *spelling =
			xasprintf("%s%s%s%s%s", has_letter(o) ? letter : "    ",
				  o->name ? "--" : "", o->name ? o->name : "",
				  o->argument ? " " : "", o->argument ? o->argument : "");

		if (o->help)
			out_printf(out, "  %-24s %s\n", spelling, o->help);
	}
}

static _Noreturn void print_and_exit(const struct cli *cli, int key)
{
	struct error err = { 0 };
	struct out *out = out_open(NULL, NULL, 0, &err);

	if (key == KEY_VERSION) {
		out_printf(out, "%s " GPUREC_VERSION "\n", cli->name);
	} else {
		out_printf(out, "Usage: %s %s\n%s\n\n", cli->name, cli->usage, cli->about);
		print_options(out, cli->options);
		print_options(out, built_in);
		out_printf(out, "\nExamples:\n%s", cli->examples);
	}
	out_close(out, 0, &err);
	exit(cli_finish(&err));
}

struct getopt_tables {
	struct bytes letters;
	ARRAY(struct option) names;
};

static void add_options(struct getopt_tables *t, const struct cli_option *options)
{
	for (const struct cli_option *o = options; o->key; o++) {
		char letter[] = { (char)o->key, ':' };

		if (has_letter(o))
			bytes_add(&t->letters, letter, o->argument ? 2 : 1);
		if (o->name)
			*ARRAY_ADD(t->names) =
				(struct option){ o->name, !!o->argument, NULL, o->key };
	}
}

static int wrong_option(const struct cli *cli, int key, const char *word, struct error *err)
{
	char letter[] = { '-', (char)optopt, '\0' };
	bool is_long = !strncmp(word, "--", 2);
	const char *problem = is_long && optopt ? "takes no value" : "is not an option";

	return error_set(err, STATUS_USAGE, "%s %s; see %s --help", is_long ? word : letter,
			 key == ':' ? "needs a value" : problem, cli->name);
}

/* Abbreviations are refused, since a later release may add another option with the same start. */
static int check_spelled_out(const struct option *o, char **argv, struct error *err)
{
	const char *word = argv[optind - 1 - (o->has_arg && optarg == argv[optind - 1])];

	if (strcspn(word + 2, "=") == strlen(o->name))
		return 0;
	return error_set(err, STATUS_USAGE, "%s is not an option; did you mean --%s?", word,
			 o->name);
}

int cli_parse(const struct cli *cli, void *options, int argc, char **argv, struct error *err)
{
	struct getopt_tables t = { 0 };
	const char *mode = cli->options_end_at_operand ? "+:" : cli->operands_in_order ? "-:" : ":";
	int rc = 0, key = 0;

	tool_name = cli->name;
	bytes_add(&t.letters, mode, strlen(mode));
	add_options(&t, cli->options);
	add_options(&t, built_in);
	bytes_add(&t.letters, "", 1);
	*ARRAY_ADD(t.names) = (struct option){ 0 };

	while (rc == 0) {
		int name = -1;

		key = getopt_long(argc, argv, (const char *)t.letters.data, t.names.items, &name);
		if (key == -1 || key == KEY_HELP || key == KEY_VERSION)
			break;
		if (key == '?' || key == ':')
			rc = wrong_option(cli, key, argv[optind - 1], err);
		else if (name < 0 || (rc = check_spelled_out(&t.names.items[name], argv, err)) == 0)
			rc = cli->take(options, key, optarg, err);
	}
	free(t.letters.data);
	free(t.names.items);
	if (key == KEY_HELP || key == KEY_VERSION)
		print_and_exit(cli, key);
	return rc < 0 ? -1 : optind;
}

int cli_parse_int(const char *what, const char *text, int64_t least, int64_t most, int64_t *value,
		  struct error *err)
{
	struct number n;

	if (number_parse(text, &n) && number_in_units(n, 0, value) && *value >= least &&
	    *value <= most)
		return 0;
	return error_set(err, STATUS_USAGE,
			 "%s: '%s' is not a whole number from %" PRId64 " to %" PRId64, what, text,
			 least, most);
}

int cli_parse_double(const char *what, const char *text, double least, double most, double *value,
		     struct error *err)
{
	struct number n;

	if (number_parse(text, &n) && (*value = number_to_double(n)) >= least && *value <= most)
		return 0;
	return error_set(err, STATUS_USAGE, "%s: '%s' is not a number from %g to %g", what, text,
			 least, most);
}

int cli_parse_percent(const char *what, const char *text, double *percent, struct error *err)
{
	size_t size = strlen(text);
	AUTO_FREE char *number = xstrndup(text, size - (size > 1 && text[size - 1] == '%'));

	return cli_parse_double(what, number, 0, 1e9, percent, err);
}

int cli_parse_choice(const char *what, const char *text, const char *const *choices,
		     struct error *err)
{
	for (int i = 0; choices[i]; i++)
		if (!strcmp(text, choices[i]))
			return i;
	error_set(err, STATUS_USAGE, "%s: '%s' is not one of: %s", what, text, choices[0]);
	for (int i = 1; choices[i]; i++)
		error_set(err, STATUS_USAGE, "%s, %s", err->text, choices[i]);
	return -1;
}

int cli_parse_pair(const char *what, const char *text, char **key, const char **value,
		   struct error *err)
{
	const char *equals = strchr(text, '=');

	if (!equals || equals == text)
		return error_set(err, STATUS_USAGE, "%s: '%s' is not of the form KEY=VALUE", what,
				 text);
	*key = xstrndup(text, (size_t)(equals - text));
	*value = equals + 1;
	return 0;
}
