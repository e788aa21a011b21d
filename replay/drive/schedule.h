/* Unrolls a script into events at fixed times, which depend on nothing but the script. */
#pragma once

#include "replay/drive/script.h"

enum cue_kind { CUE_DOWN, CUE_UP, CUE_PHASE, CUE_END };

struct cue {
	int64_t time_ns;
	enum cue_kind kind;
	unsigned code;
	const char *phase;
	unsigned line; /* 0 for what the end brings */
};

/* Returns 0, or -1 to stop early. A key whose CUE_DOWN is refused counts as up. */
typedef int cue_fn(void *context, const struct cue *cue);

/* Goes through the script once; or, unless duration_ns is 0, again and again for that long, for
 * which the script must take some time. However it ends, each key that is down gets its CUE_UP. */
int schedule_walk(const struct script *s, int64_t duration_ns, cue_fn *take, void *context);
