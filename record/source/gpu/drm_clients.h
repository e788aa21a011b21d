/*
 * The DRM clients of one GPU, from poll to poll. Only what a client did between two polls that both
 * saw it counts, so those that come and go never make a total jump.
 */
#pragma once

#include "common/base/intern.h"
#include "record/source/gpu/fdinfo.h"

/* What some clients did since the poll before. */
struct client_sum {
	double busy_ns[FDINFO_MAX_ENGINES]; /* of the mean engine of each class */
	/* In the driver's unit: what counted, and what new clients had done before their first
	 * read. */
	double work, past_work;
	uint64_t device_bytes, host_bytes;
	size_t clients, with_engines, with_memory;
	unsigned engines_named; /* a bit for each class that a client gave figures for */
};

struct client_poll {
	struct client_sum all, tree;
	/*
	 * The GPU's own clock has not moved, so nothing is known of the time since the last poll.
	 */
	bool stood_still;
};

/* All zeros is an empty set. */
struct clients {
	ARRAY(struct client) list;
	struct names engines; /* their numbers index busy_ns; the caller may add some first */
};

/* One descriptor's figures. A client that several descriptors show counts once in a poll. */
void clients_observe(struct clients *set, const struct fdinfo *info, bool in_tree, int64_t time_ns);
/* Ends a poll, and forgets the clients that it did not see. */
void clients_sum(struct clients *set, struct client_poll *poll);
void clients_forget(struct clients *set);
void clients_free(struct clients *set);
