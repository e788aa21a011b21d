/*
 * Restores time order by a k-way merge. Each block or list is sorted within itself, and records
 * that follow one another in time share a queue. Only the first record of each queue is in memory,
 * however long a watermark is held back. In bulk, a block gives many rows in its turn, so that
 * readings are not merged one by one.
 */
#pragma once

#include "common/base/error.h"
#include "common/log/block.h"
#include "common/log/event.h"

/* Limits on how far a block of readings may run ahead of the other events. */
struct block_fences {
	bool at_labels;	     /* it ends before the next label */
	int64_t times_ns[2]; /* if it starts before one of these, it ends before it */
};

/* Set the first two members and zero the rest. */
struct time_merge {
	const struct log_run *run;
	const struct block_fences *bulk; /* NULL to give readings one by one */

	ARRAY(struct merge_queue *) heap;
	ARRAY(struct merge_queue *)
	queues_by_key; /* the newest of those for a list type, or a first stream */
	uint64_t records;
	size_t record_bytes;
	struct bytes scratch;
	struct sample_storage sample;
	bool must_advance;
	bool met_unknown;  /* a record or label of a later release */
	const char *limit; /* that a malformed record passed, if any; the caller clears it */
	struct row_batch *batch;
	struct block_reader incoming;
	ARRAY(int64_t) stream_last_ns; /* of the blocks added so far */
	int64_t overlap_ns; /* before this time, a stream may have readings in two records at once
			     */
	/* Of the last readings given: their numbers, and the `losses` that their record came with.
	 */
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

enum time_merge_result {
	MERGE_FAILED = -1,
	MERGE_NONE,
	MERGE_EVENT,
	MERGE_PROGRESS,
	MERGE_MALFORMED
};

/*
 * Fills in the earliest event, if it is no later than until_ns. A malformed record is dropped. If
 * progress is wanted and all that is earlier than that event has been given, only its time is set.
 */
enum time_merge_result time_merge_next(struct time_merge *o, int64_t until_ns, bool wants_progress,
				       struct log_event *event, struct error *err);
/* Leaves it empty. */
void time_merge_clear(struct time_merge *o);
