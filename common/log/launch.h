/*
 * Launches: the kernels, copies and fills that ran on a GPU.
 *
 * A reader gives each launch at its call, or at its start if that is earlier or no call is known,
 * and after the labels of the same time. So a recorder keeps its watermark behind the oldest call
 * whose launch it still expects. To count launches by phase or range, use common/run/calls.h.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum launch_kind { LAUNCH_KERNEL, LAUNCH_COPY, LAUNCH_FILL };

/* A number that the source does not give is 0. */
struct launch {
	int64_t start_ns, duration_ns;
	int64_t call_ns; /* if has_call: when the host's call began */
	/* Its place in the log's order. The writer works it out, and takes this as the earliest. */
	int64_t time_ns;

	enum launch_kind kind;
	bool has_call;
	/* It was called before this slice of a run. It keeps the GPU busy, but is not counted. */
	bool is_carried;
	/* A total stands for `count` launches with no start times, and duration_ns is their sum.
	 * Totals of one name add up, so a source that times each launch gives a total for each. */
	bool is_total;
	uint64_t count;			/* the reader gives 1 for a launch that is not a total */
	int64_t min_ns, p50_ns, max_ns; /* of a total's launches */

	const char *name;   /* as it came, mangled or not; a copy's is as "copy HtoD" */
	const char *device; /* as "gpu0"; in a merged run, "MEMBER.gpu0" */
	const char *op;	    /* the operator that made it, as "aten::mm" */
	const char *track;  /* the calling thread, spelled as in its labels */
	uint32_t process;   /* as in its labels */
	uint32_t registers;
	uint32_t grid[3], block[3]; /* in blocks, and in threads */
	uint64_t queue, bytes;

	/* Set by the reader: the four strings' numbers in run->launch_texts, to index arrays with.
	 * The strings stay in place for the whole run. 0 is "". */
	uint32_t name_id, device_id, op_id, track_id;
};

/* The moment that decides which phase and ranges it belongs to. */
static inline int64_t launch_call_ns(const struct launch *launch)
{
	return launch->has_call ? launch->call_ns : launch->start_ns;
}

/* It reached the log after the watermark had passed its call. */
static inline bool launch_is_late(const struct launch *launch)
{
	return launch_call_ns(launch) < launch->time_ns;
}

/* Where it counts in the log's order. */
static inline int64_t launch_credit_ns(const struct launch *launch)
{
	return launch_is_late(launch) ? launch->time_ns : launch_call_ns(launch);
}

static inline int64_t launch_end_ns(const struct launch *launch)
{
	return launch->start_ns + launch->duration_ns;
}

static inline void launch_shift(struct launch *launch, int64_t shift_ns)
{
	launch->time_ns += shift_ns;
	launch->call_ns += shift_ns;
	launch->start_ns += shift_ns;
}

enum launch_device_flag { DEVICE_HAS_STARTS = 1, DEVICE_HAS_CALLS = 2, DEVICE_HAS_SPAN = 4 };

#define DEVICE_FLAGS (DEVICE_HAS_STARTS | DEVICE_HAS_CALLS | DEVICE_HAS_SPAN)

/* Says that a run has launches on a device, or will have. It comes again if its flags grow. */
struct launch_device {
	const char *name; /* "" only says that launches were looked for */
	unsigned flags;
	uint32_t id; /* set by the reader: the launches' device_id */
	/* With DEVICE_HAS_SPAN it was watched only for this time, as by one log of a merged run. */
	int64_t from_ns, until_ns;
};

/* "kernel", "copy" or "fill". */
const char *launch_kind_name(enum launch_kind kind);
