/* What every main() shares: options from a table, --help, --version, messages, the status. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"

#define GPUREC_VERSION "1.1.0"
/* Options with no letter take their keys from here up. */
#define CLI_LONG_ONLY 256

struct cli_option {
	int key; /* its letter, or CLI_LONG_ONLY and up */
	const char *name;
	const char *argument; /* as --help shows it; NULL if it takes none */
	const char *help;     /* one line; NULL for another spelling that --help leaves out */
};

struct cli {
	const char *name;
	const char *usage; /* what follows "Usage: NAME " */
	const char *about;
	const struct cli_option *options; /* ends with a zeroed entry */
	const char *examples;		  /* lines, each with its indent and newline */
	bool options_end_at_operand;	  /* for a tool that runs a command */
	/* Takes one option. With key CLI_OPERAND, if operands_in_order is set, an operand. */
	int (*take)(void *options, int key, const char *argument, struct error *err);
	bool operands_in_order;
};

#define CLI_OPERAND 1

/* Returns the index of the first operand in argv, or -1. For --help and --version it prints and
 * exits. */
int cli_parse(const struct cli *cli, void *options, int argc, char **argv, struct error *err);
/* Prints the error, if there is one, and gives the exit status. */
int cli_finish(const struct error *err);

/* These print a line to standard error, behind the tool's name, with no control characters. */
void cli_say(const char *fmt, ...) PRINTF_LIKE(1);
void cli_warn(const char *fmt, ...) PRINTF_LIKE(1);
/* A warning that something was lost or left out: unless it fails, the tool will exit 3. */
void cli_warn_partial(const char *fmt, ...) PRINTF_LIKE(1);

/* Option values. `what` names the option in the error, which is wrong usage. */
int cli_parse_int(const char *what, const char *text, int64_t least, int64_t most, int64_t *value,
		  struct error *err);
int cli_parse_double(const char *what, const char *text, double least, double most, double *value,
		     struct error *err);
/* With or without a percent sign. */
int cli_parse_percent(const char *what, const char *text, double *percent, struct error *err);
/* Gives text's index in the NULL-terminated choices, or -1. */
int cli_parse_choice(const char *what, const char *text, const char *const *choices,
		     struct error *err);
/* Splits KEY=VALUE. The caller frees *key; *value points into text. */
int cli_parse_pair(const char *what, const char *text, char **key, const char **value,
		   struct error *err);
