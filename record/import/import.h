/* One input on its way into a log: what a format is given, and what it may ask for. */
#pragma once

#include "common/base/gunzip.h"
#include "common/base/intern.h"
#include "common/log/writer.h"
#include "common/run/tag_test.h"
#include "record/import/text.h"

#define IMPORT_PAUSE_AGAIN 1

struct import;

/* A format is one of these, and a row in formats.c. It needs a way to be detected. */
struct import_format {
	const char *name;  /* for --from and the info import.format */
	const char *about; /* a few words */
	bool holds_samples, holds_launches;
	/* What a binary format starts with. Its `read` uses import_read_bytes(), not im->text. */
	const char *signature;
	/* Is this its start? On a pipe it is asked again whenever the head has grown, so weak
	 * evidence should wait for head->complete. There may be titles and blank lines first. */
	bool (*detect)(const struct head *head);
	/* For lines that may be anywhere among other output. Text that no format claims is searched
	 * to its end with these, and `read` then starts at the line that was found. */
	bool (*owns_line)(const char *line);
	/* Reads im->text into whole runs. With --from it may be given any text at all. */
	int (*read)(struct import *im, struct error *err);
};

struct import_tag {
	char *key;
	const char *value;
};

struct import_options {
	const struct import_format *format; /* NULL: found from the content */
	int64_t interval_ns;		    /* 0 if not given */
	const char *time_column;
	ARRAY(const char *) counters;
	ARRAY(struct import_tag) tags;
	const char *columns;	    /* the header of a table that has none */
	const char *device_columns; /* their names, with commas between them */
	int64_t device_count;	    /* of devices that take turns; 0 if not given */
	char decimal;		    /* '.' or ','; 0: found from the content */
	char date_order;	    /* 'd' or 'm', whichever is first; 0: found from the content */
	int64_t flush_after_ns;	    /* how long live input may wait in the writer */
	const char *event;	    /* whose samples to keep; NULL for the first */
	bool only_samples;	    /* try no format that holds none */
	bool condenses;		    /* see samples/condense.h */
	struct tag_tests condense_tests;
	void (*warn)(const char *text); /* may be NULL */
	/* For a warning that part of the input could not be read. It may be NULL. */
	void (*warn_partial)(const char *text);
};

struct import {
	const struct import_options *options;
	const struct import_format *const *formats; /* all that there are */
	const struct import_format *format;
	const char *name; /* of the input, for messages */
	struct head head;
	struct text *text;
	struct log_writer *log;
	/* If set, it is called when the input has paused, just before the log is flushed. It
	 * returns 0, -1, or IMPORT_PAUSE_AGAIN to be called again if the pause goes on. */
	int (*on_pause)(void *context, struct error *err);
	void *pause_context;
	int64_t read_ns; /* when input last came, by the monotonic clock */

	/* The rest is private to import.c and import_file.c. */
	int fd;
	struct gunzip gunzip;
	struct bytes start; /* read to look for a signature, and not yet passed on */
	bool is_file, in_run;
	int64_t flushed_ns;
	unsigned runs;
	struct {
		uint64_t count, first_line;
		char *first_cause;
	} skipped;
	struct {
		uint64_t first_line;
		const struct import_format *format;
	} foreign;
};

/* Formats call these and not the writer: they add the provenance, and let --tag override. */
void import_begin_run(struct import *im, int64_t wall_ns, int64_t monotonic_ns);
int import_end_run(struct import *im, int64_t end_ns, struct error *err);
void import_set_tag(struct import *im, const char *key, const char *value);

/* Adds the name or, if that is taken, NAME#2 and so on. Gives the one that it added. */
const char *import_add_unique(struct names *names, const char *name);

/* The input's bytes, inflated if they were gzip data. It is a log_read_fn. */
ssize_t import_read_bytes(void *import, void *data, size_t size, struct error *err);

/* The first format whose `owns_line` takes this line, or NULL. */
const struct import_format *import_line_owner(const struct import *im, const char *line);
/* As text_next(), but passes over the lines that are not the format's `owns_line`. */
int import_next_own_line(struct import *im, struct text_line *line, struct error *err);
/* For a line that was left out: if another format owns it, a warning at the end will say so. */
void import_note_foreign(struct import *im, uint64_t line, const char *text);
/* Counts a line that was left out. One warning at the end has the count, and the first cause. */
void import_skip(struct import *im, uint64_t line, const char *fmt, ...) PRINTF_LIKE(3);
/* These put the input's name in front, and the line's number unless it is 0. */
void import_warn(struct import *im, uint64_t line, const char *fmt, ...) PRINTF_LIKE(3);
/* The same, and the exit status becomes 3. */
void import_warn_partial(struct import *im, uint64_t line, const char *fmt, ...) PRINTF_LIKE(3);
int import_fail(struct import *im, uint64_t line, struct error *err, const char *fmt, ...)
	PRINTF_LIKE(4);
