/* What the recorder knows of one process that libgpurec-inject.so traces. */
#pragma once

#include "common/label/protocol.h"
#include "record/source/kernels/join.h"

/* CUPTI makes its records during a call or after it, so they may tell of a time that seemed to be
 * settled. A tracer's word is therefore taken so many seconds later, and less so many seconds. */
#define TRACER_DELAY_S 2

/* Times are on CLOCK_MONOTONIC. */
struct tracer {
	uint32_t id;
	struct join join;
	char *program, *cupti;
	enum tracer_state state;
	bool may_have_more; /* launches that have not come yet */
	int64_t born_ns, heard_ns;
	/* What it said was settled: last, and then at each of the seconds before. */
	int64_t settled_ns[TRACER_DELAY_S + 2];
	int64_t shifted_ns;
	uint64_t losses[TRACER_LOSSES];
	bool has_launches;
};

struct tracer *tracer_new(struct launch_output *output, const struct message_head *first);
/* Takes a MESSAGE_LAUNCHES. */
void tracer_take(struct tracer *t, const struct message_head *head);
/* Whether it has yet to end or to fail. */
bool tracer_is_tracing(const struct tracer *t);
/* No launch that is still to be put out was called before this. */
int64_t tracer_watermark_ns(const struct tracer *t);
/* Puts out the launches that wait, and notes it if the process did not deliver all of its own.
 * `was_cut_off` says that the process is gone, and that the recorder heard all that it said. */
void tracer_finish(struct tracer *t, bool was_cut_off);
void tracer_free(struct tracer *t);
