/* The files of --rotate and --keep. */
#pragma once

#include "record/session/destination.h"

struct rotation {
	int64_t period_ns; /* 0 for one log */
	int64_t keep;	   /* 0 for all */
	const struct record_options *options;
	struct destination *destination;
};

/* Checks the two options against the others. */
int rotation_check(const struct rotation *r, struct error *err);
/* Closes the destination's file, and opens the next in its place. Returns NULL on failure. */
struct out *rotation_next_file(void *rotation, struct error *err);
/* Deletes the oldest logs of the pattern, all but `keep`. The current one counts, and stays. */
void rotation_prune(const struct rotation *r);
