/*
 * The text that every format reads: UTF-8 with \n line ends, whether it came with a BOM, as UTF-16,
 * or with CRLF or CR. A terminal's color codes are dropped, and no-break spaces become plain ones.
 * A stretch of NULs, as a crash leaves, becomes one TEXT_DAMAGE.
 */
#pragma once

#include "common/base/alloc.h"
#include "common/log/frame.h"

#define TEXT_MAX_LINE (4u << 20)
#define TEXT_DAMAGE '\x1a'
#define HEAD_MAX_LINES 256
#define HEAD_MAX_JSON_LINES 8192
#define HEAD_MAX_BYTES (1u << 20)

struct text_line {
	char *text; /* without its newline; the caller may change it until it reads again */
	size_t size;
	uint64_t number; /* from 1 */
	bool ended;	 /* by a newline; a last line without one may have been cut short */
};

/* The first lines of the input, from which its format is told. Line n is lines.items[n - 1]. */
struct head {
	ARRAY(char *) lines; /* a first line of over HEAD_MAX_BYTES is cut there */
	bool complete;	     /* false while a pipe may add more */
};

struct text;

/* `name` is for messages, and must outlive the text. */
struct text *text_new(const char *name, log_read_fn *read, void *context);
/* Accepts NULL. */
void text_free(struct text *t);

/* Reads once more and adds to the head, taking nothing from the text. Use it before all else. */
int text_extend_head(struct text *t, struct head *head, struct error *err);
void head_free(struct head *head);

/* Returns 1 with a line, 0 at the end, or -1. */
int text_next(struct text *t, struct text_line *line, struct error *err);
/* Puts back the line that was just read, which must not have been changed. */
void text_unread(struct text *t, const struct text_line *line);
/* For formats that are not lines: shows what is unread, reading only if that is nothing. Returns
 * its size, 0 at the end, or -1. text_take() then takes the first `size` bytes of it. */
ssize_t text_peek(struct text *t, const char **data, struct error *err);
void text_take(struct text *t, size_t size);
/* The same for whole lines. A last line that has no newline is not shown. */
ssize_t text_peek_lines(struct text *t, const char **data, struct error *err);
void text_take_lines(struct text *t, size_t size, size_t count);
/* The number of the line that the next unread byte is in. */
uint64_t text_line_number(const struct text *t);
