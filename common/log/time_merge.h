/*
 * Restores time order by a k-way merge. Each block or list is sorted within itself, and records
 * that follow one another in time share a queue. Only the first record of each queue is in memory,
 * however long a watermark is held back.
 */
#pragma once

#include "common/base/error.h"
#include "common/log/block.h"
#include "common/log/event.h"

#define BATCH_ROWS 256

/* Consecutive rows of the earliest block, with no other event between them. They are given one
 * stream at a time. */
struct row_batch {
	int rows, row;
	int64_t times_ns[BATCH_ROWS], digits[BATCH_ROWS];
};

/* All zeros is empty. */
struct time_merge {
	ARRAY(struct merge_queue *) heap;
	ARRAY(struct merge_queue *)
	queues_by_key; /* the newest of those for a list type, or a first stream */
	uint64_t records;
	size_t record_bytes;
	struct bytes scratch;
	struct sample_storage sample;
	bool must_advance;
	bool met_unknown;	 /* a record or label of a later release */
	struct row_batch *batch; /* NULL unless it reads in bulk */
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

int time_merge_add(struct time_merge *o, const struct timed_record *record, struct error *err);

enum time_merge_result { MERGE_FAILED = -1, MERGE_NONE, MERGE_EVENT, MERGE_MALFORMED };

/* Fills in the earliest event, if it is no later than until_ns. A malformed record is dropped. */
enum time_merge_result time_merge_next(struct time_merge *o, int64_t until_ns,
				       struct log_event *event, struct error *err);
/*
 * Adds to the reading just given those of its stream that follow in the batch, if they are plain.
 */
void time_merge_add_following(struct time_merge *o, struct log_event *event);
/* Is a batch partly given, so that earlier times are still to come? */
static inline bool time_merge_is_in_batch(const struct time_merge *o)
{
	return o->batch && o->batch->rows;
}

/* Leaves it empty. */
void time_merge_clear(struct time_merge *o);
