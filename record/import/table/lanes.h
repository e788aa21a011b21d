/* A table's rows fall into lanes, one for each device or metric, and each lane has its streams. */
#pragma once

#include "record/import/table/plan.h"
#include "record/import/trace.h"

/* One column in one lane. */
struct slot {
	uint32_t stream;
	bool is_text;
	uint64_t text_hash; /* of its latest cell */
};

struct table_lane {
	size_t index;
	char *prefix;	    /* "gpu0." or "" */
	struct slot *slots; /* by column; NULL until its first row under a header */
	uint32_t util;	    /* the stream of its busiest engine */
	uint64_t tick;	    /* of its latest row, from 1, where rows have no stamps */
	bool has_stamp;
	int64_t stamp_ns;
};

/* All zeros is an empty set. */
struct lanes {
	struct names keys, gpus;
	ARRAY(struct table_lane) all;
	struct bytes key;
};

/* The lane of a row, good until the next call; or NULL if the row does not say which. */
struct table_lane *lanes_find(struct lanes *lanes, const struct plan *p, const struct sheet *sheet,
			      const struct dialect *dialect, struct trace *trace);
/* For a new header. */
void lanes_forget_slots(struct lanes *lanes);
void lanes_free(struct lanes *lanes);
