/*
 * Restores time order. Each block or list is in order within itself; those that follow on from one
 * another queue in a lane, and the lanes are merged. So only one record per lane is in memory,
 * however long a watermark is held back.
 */
#pragma once

#include "common/base/error.h"
#include "common/log/block.h"
#include "common/log/event.h"

#define BATCH_ROWS 256

/* Rows of the earliest block that nothing else comes between, given member by member. */
struct batch {
	int rows, row;
	int64_t times_ns[BATCH_ROWS], digits[BATCH_ROWS];
};

/* All zeros is empty. */
struct order {
	ARRAY(struct lane *) heap;
	ARRAY(struct lane *)
	lanes_by_key; /* the newest of those for a list type, or a first stream */
	uint64_t records;
	size_t record_bytes;
	struct bytes scratch;
	struct sample_storage sample;
	bool must_advance;
	bool met_unknown;    /* a record or label of a later release */
	struct batch *batch; /* NULL unless it reads in bulk */
	/* Of the last reading given: its numbers, and the `losses` that its record came with. */
	unsigned width;
	uint32_t losses;
};

/* body follows the record's span of times, which is first_ns to last_ns. */
struct timed_record {
	enum record_type type;
	int64_t first_ns, last_ns;
	uint32_t losses;
	struct cursor body;
};

int order_add(struct order *o, const struct timed_record *record, struct error *err);

enum order_result { ORDER_FAILED = -1, ORDER_NONE, ORDER_EVENT, ORDER_MALFORMED };

/* Fills in the earliest event, if it is no later than until_ns. A malformed record is dropped. */
enum order_result order_next(struct order *o, int64_t until_ns, struct log_event *event,
			     struct error *err);
/* Adds to the reading just given those of its stream that follow in the batch, if they are plain.
 */
void order_add_following(struct order *o, struct log_event *event);
/* Is a batch partly given, so that earlier times are still to come? */
static inline bool order_is_in_batch(const struct order *o)
{
	return o->batch && o->batch->rows;
}

/* Leaves it empty. */
void order_clear(struct order *o);
