/* Buffered output to a file or standard output. Flushing reports the first failure. */
#pragma once

#include <string.h>

#include "common/base/error.h"
#include "common/base/number.h"

#define OUT_BUFFER_SIZE 65536

enum format {
	FORMAT_UNSET,
	FORMAT_CSV,
	FORMAT_JSON,
	FORMAT_JSONL,
	FORMAT_TABLE,
	FORMAT_MARKDOWN,
	FORMAT_TEXT,
	FORMAT_SVG,
	FORMAT_FOLDED,
	FORMAT_TRACE
};

struct out {
	const char *name; /* for messages */
	const char *path; /* NULL for standard output */
	int fd;		  /* -1 until a file is first written */
	int failure;	  /* an errno */
	bool is_terminal;
	size_t width;  /* of the terminal, in columns; 0 if it is unknown, or not a terminal */
	bool colour;   /* a terminal, without NO_COLOR */
	bool verbatim; /* no ' before CSV text that a spreadsheet would run */
	size_t used;
	char buffer[OUT_BUFFER_SIZE];
};

/*
 * A path of NULL or "-" is standard output. It refuses a path that is one of the inputs (no inputs,
 * or "-", is standard input; give NULL if the tool reads nothing), or a log that is being
 * recorded. An existing file stays as it was until there is something to write.
 */
struct out *out_open(const char *path, char *const *inputs, size_t input_count, struct error *err);
/* The same for a log, which is never written to a terminal. Give out_write_frame to
 * log_writer_new(). */
struct out *out_open_log(const char *path, char *const *inputs, size_t input_count,
			 struct error *err);
int out_write_frame(void *out, const void *data, size_t size, struct error *err);
/* Says that another process holds the file's log_lock_take(), and returns -1. */
int out_refuse_locked(const struct out *o, struct error *err);

/* What `width` would be now, after a resize. */
size_t out_measure_width(const struct out *o);

/* Writes what is buffered; a failure shows later. */
void out_drain(struct out *o);
int out_flush(struct out *o, struct error *err);
/* Flushes and frees; accepts NULL. rc is the result of the work so far, and is returned unless the
 * output failed. After failed work, a file that has not been written yet is left alone. */
int out_close(struct out *o, int rc, struct error *err);

void out_bytes(struct out *o, const void *data, size_t size);
void out_printf(struct out *o, const char *fmt, ...) PRINTF_LIKE(2);

/* Where up to `size` bytes may be written. The caller adds what it wrote to o->used. */
static inline char *out_room(struct out *o, size_t size)
{
	if (OUT_BUFFER_SIZE - o->used < size)
		out_drain(o);
	return o->buffer + o->used;
}

static inline void out_char(struct out *o, char c)
{
	*out_room(o, 1) = c;
	o->used++;
}

/* For our own words. Users' text goes through escape.h. */
static inline void out_text(struct out *o, const char *text)
{
	out_bytes(o, text, strlen(text));
}

static inline void out_number(struct out *o, struct number n)
{
	char *at = out_room(o, NUMBER_TEXT_SIZE);

	o->used += number_format(at, n);
}

/* Nothing for NAN. */
static inline void out_double(struct out *o, double value, int digits)
{
	char *at = out_room(o, NUMBER_TEXT_SIZE);

	o->used += double_format(at, value, digits);
}
