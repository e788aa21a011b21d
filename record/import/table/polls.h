/*
 * A monitor polls its GPUs in turn, with a row for each. Where no column says which GPU a row is
 * of, its place in its poll does.
 */
#pragma once

#include "record/import/row.h"

#define POLL_MAX_ROWS 64

/* What may show that a row starts a poll. */
struct row_mark {
	int64_t stamp_ns;
	struct row_lead lead;
};

struct polls {
	size_t size;	  /* rows in each; 0 if the rows do not come in polls */
	size_t cut_rows;  /* in the first, if it is short */
	int64_t pause_ns; /* a longer step starts one; 0 if headers or dates between the rows do */
	bool is_coarse;	  /* the stamps are successive whole seconds, as one fast source's may be */
};

/* From a table's first rows. */
struct polls polls_find(const struct row_mark *marks, size_t count, bool has_stamps);

/* Counts a table's rows off. All zeros is before the first. */
struct turns {
	uint64_t places; /* taken so far, by rows or by messages that stand in for them */
	struct row_mark last;
	bool is_first;	      /* the latest row, in a poll after the first */
	uint64_t misfit_poll; /* from 1: the latest whose start or end was not where it should be */
	bool is_lost;	      /* so were those of two in a row, and places now mean nothing */
};

/* Do the steps between the stamps differ, and yet repeat every `size` rows? */
bool polls_repeat_every(const struct row_mark *marks, size_t count, size_t size);

/* Gives the row's place among `size` devices. It checks `polls` if they are of that size. */
size_t turns_take(struct turns *t, size_t size, const struct polls *polls, struct row_mark mark);
/* At the end: were the last two polls in step? */
bool turns_end_well(const struct turns *t, size_t size);
