/* The options that the tools which print reports share. */
#pragma once

#include "common/cli/cli.h"
#include "common/output/out.h"

/* A tool's own long options take their keys from REPORT_FIRST_FREE_KEY up. */
enum {
	KEY_FORMAT = CLI_LONG_ONLY,
	KEY_VERBATIM,
	KEY_MAX_GAP,
	KEY_FOLD_NUMBERS,
	REPORT_FIRST_FREE_KEY
};

/* Rows for a tool's table of options. */
#define OPTION_FORMAT(help)                          \
	{                                            \
		KEY_FORMAT, "format", "FORMAT", help \
	}
#define OPTION_VERBATIM                                                                         \
	{                                                                                       \
		KEY_VERBATIM, "verbatim", NULL, "no ' before text that a spreadsheet would run" \
	}
#define OPTION_MAX_GAP                                                     \
	{                                                                  \
		KEY_MAX_GAP, "max-gap", "DURATION",                        \
			"the longest gap to bridge (default: ten periods)" \
	}
#define OPTION_FOLD_NUMBERS                                                    \
	{                                                                      \
		KEY_FOLD_NUMBERS, "fold-numbers", NULL,                        \
			"phases and ranges that differ only in digits are one" \
	}
#define OPTION_OUTPUT                                  \
	{                                              \
		'o', "output", "FILE", "write to FILE" \
	}

#define REPORT_MAX_FORMATS 8

/* Set `formats` and zero the rest. */
struct report_options {
	enum format formats[REPORT_MAX_FORMATS]; /* those that the tool can write */
	enum format format;
	const char *output;
	bool verbatim, fold_numbers;
	int64_t max_gap_ns; /* 0 for each stream's default */
};

/* Takes any of the options above. */
int report_options_take(struct report_options *o, int key, const char *argument, struct error *err);
/* As out_open(). */
struct out *report_options_open(const struct report_options *o, char *const *inputs,
				size_t input_count, struct error *err);
/* The format that was asked for; else a table on a terminal, and CSV elsewhere. */
enum format report_options_format(const struct report_options *o, const struct out *out);
const char *format_name(enum format format);
