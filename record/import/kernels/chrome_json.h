/*
 * The events of a Chrome trace, with the members that PyTorch gives them. They are streamed through
 * YAJL, which is started again at the next event when it meets broken JSON.
 */
#pragma once

#include "record/import/kernels/trace.h"

enum chrome_number {
	CHROME_PID,
	CHROME_TID,
	/* In args. */
	CHROME_DEVICE,
	CHROME_STREAM,
	CHROME_CORRELATION,
	CHROME_EXTERNAL_ID,
	CHROME_REGISTERS,
	CHROME_BYTES,
	CHROME_GRID,
	CHROME_BLOCK = CHROME_GRID + 3,
	CHROME_NUMBERS = CHROME_BLOCK + 3
};

/* A complete event, which is one whose "ph" is "X". */
struct chrome_event {
	const char *category, *name;
	int64_t start_ns, duration_ns; /* or TRACE_NO_TIME */
	unsigned has;		       /* a bit for each number that it has; the rest are 0 */
	uint64_t numbers[CHROME_NUMBERS];
};

struct chrome_reader {
	/* Gets what lies outside the events: the clock's base, the rank and the GPUs' models. */
	struct trace *trace;
	void (*take_event)(void *context, const struct chrome_event *event);
	/* Called after each trace, since files that were joined with cat hold several. */
	int (*end_trace)(void *context, struct error *err);
	void *context;
};

int chrome_json_read(const struct chrome_reader *reader, struct error *err);
