/* Blocks: the readings of streams that share their stamps, stored by column. */
#pragma once

#include "common/log/column.h"

#define BLOCK_MAX_ROWS 8192
#define BLOCK_MAX_STREAMS 256

/* One stream's readings that wait to be written. Set `stream` and `width`, and zero the rest. */
struct series {
	uint32_t stream;
	unsigned width; /* numbers in a reading */
	size_t count, capacity;
	bool unsorted, has_marks;
	int64_t *times_ns;
	uint8_t *marks;
	struct number *numbers[MAX_NUMBERS];
	/* While they all came in order, in blocks of one exponent, the values are here instead. */
	bool has_digits;
	int exp;
	int64_t *digits;
};

void series_add(struct series *s, const struct reading *r);
void series_add_block(struct series *s, const struct readings *b);

/* By time; readings with one stamp keep their order. */
void series_sort(struct series *s);
bool series_share_stamps(const struct series *a, const struct series *b);
void series_free(struct series *s);

/* Appends the body of a block and empties the series, which are sorted and share their stamps. */
void block_encode(struct bytes *out, struct series *const *members, size_t count);

struct block_member {
	uint32_t stream;
	unsigned width;
	struct cursor marks;
	uint64_t mark, mark_left;
	bool is_skipped; /* it has fallen behind the rows, so the rest of it cannot be read */
	struct column columns[MAX_NUMBERS];
};

/* All zeros is ready for block_open(); free(members.items) releases it. */
struct block_reader {
	uint64_t rows_left;
	struct column times;
	ARRAY(struct block_member) members;
};

/* body is what follows the span of times. False if it is malformed. */
bool block_open(struct block_reader *b, struct cursor body);
/*
 * The member's next readings, less their times: up to `most`, as far as they have the same mark.
 * Their numbers lie in `room`. False if they are malformed.
 */
bool block_read(struct block_member *m, size_t most, union column_room room[MAX_NUMBERS],
		struct readings *b);
