/*
 * A kernel trace on its way into a log. A format adds launches, calls, operators and ranges in any
 * order, with times on the file's own clock, and trace_finish() joins them and writes one run.
 */
#pragma once

#include "common/base/intern.h"
#include "common/base/spool.h"
#include "common/log/notes.h"
#include "record/import/import.h"

/* For a time that is missing or too large. */
#define TRACE_NO_TIME INT64_MIN
/* The end of a range that was still open when the trace stopped. */
#define TRACE_OPEN_END INT64_MAX

/* An id of 0 is none. */
struct trace_thread {
	uint32_t process, thread;
};

/* What many launches have in common, and so is stored once. It is hashed, so it has no padding. */
struct trace_site {
	uint64_t queue, bytes;
	/* If count is set, the launch is a total with no start, and these describe its parts. */
	uint64_t count;
	int64_t min_ns, p50_ns, max_ns;
	uint32_t name; /* from trace_name() */
	uint32_t kind; /* an enum launch_kind */
	uint32_t device, registers;
	uint32_t grid[3], block[3];
};

struct trace_launch {
	int64_t start_ns, duration_ns;
	int64_t call_ns; /* or TRACE_NO_TIME */
	struct trace_thread caller;
	/* The ids of its call and of its operator, as trace_id() makes them. */
	uint32_t call_id, op_id;
	uint32_t site, op; /* left to this module */
};

/* A call, an operator or a range. A call needs no end and no name, and a range no id. */
struct trace_span {
	int64_t start_ns, end_ns;
	struct trace_thread thread;
	uint32_t name, id;
};

/* There may be far more calls and operators than launches, so they wait on disk. */
struct span_spool {
	struct spool batches;
	ARRAY(struct trace_span) batch;
};

struct trace_model {
	uint32_t device, name;
};

/* Set `im` and zero the rest. */
struct trace {
	struct import *im;
	int64_t wall_offset_ns; /* added to a time, it gives the wall clock; if has_wall */
	bool has_wall;
	const char *hint; /* why a trace of this format may have no kernels */

	/* The rest is private to this folder's trace*.c. */
	struct names names, sites;
	ARRAY(struct trace_launch) launches;
	ARRAY(struct trace_span) ranges;
	struct span_spool calls, ops;
	ARRAY(struct trace_model) models;
	struct notes notes;
	uint32_t rank; /* 1 more than the rank, or 0 */
	uint64_t untrue_launches, untrue_ranges;
	bool is_cut_short;
	struct error failure; /* the first one sticks, and trace_finish() reports it */
};

/* A file's id as one that is never 0. */
static inline uint32_t trace_id(uint64_t id)
{
	return (uint32_t)(id % UINT32_MAX) + 1;
}

/* value x 10^exp to the nearest whole number, or TRACE_NO_TIME. */
int64_t trace_ns(struct number value, int exp);
/* The end of a span, or TRACE_NO_TIME if either time is. */
int64_t trace_end_ns(int64_t start_ns, int64_t duration_ns);
/* TRACE_NO_TIME if either time is. */
int64_t trace_duration_ns(int64_t start_ns, int64_t end_ns);

/* A name's number, which is never 0. */
uint32_t trace_name(struct trace *t, const char *text);
const char *trace_text(const struct trace *t, uint32_t name);
/* Names a launch by its kind: a kernel as it is, and a copy by the direction in its text. */
void trace_name_site(struct trace *t, struct trace_site *site, enum launch_kind kind,
		     const char *text);

/* Where PyTorch does not say which it is: is this an operator's name, and not an annotation's? */
static inline bool is_operator_name(const char *name)
{
	return strstr(name, "::") || strstr(name, "Backward");
}

/* Those with times that cannot be true are counted, and left out. */
void trace_add_launch(struct trace *t, const struct trace_site *site, struct trace_launch launch);
void trace_add_call(struct trace *t, const struct trace_span *call);
void trace_add_op(struct trace *t, struct trace_span op, const char *name);
void trace_add_range(struct trace *t, struct trace_span range, const char *name);

void trace_set_model(struct trace *t, uint32_t device, const char *model);
void trace_set_rank(struct trace *t, uint32_t rank);
/* A warning about the figures, on standard error and in the log. */
void trace_warn(struct trace *t, const char *text);
/* Says that part of the file could not be read: on standard error, in the log and by exit 3. With
 * NOTE_LOST_LAUNCHES it also marks the figures. */
void trace_warn_partial(struct trace *t, enum note_kind kind, uint64_t line, const char *fmt, ...)
	PRINTF_LIKE(4);
void trace_warn_cut_short(struct trace *t, uint64_t line);

/* Writes the run, unless rc, the result so far, is -1. It leaves the trace ready for another. */
int trace_finish(struct trace *t, int rc, struct error *err);
