/*
 * Watches for rows of several devices in one series. The plan keeps them apart, but it sees only a
 * table's first rows, and from a pipe perhaps only one.
 */
#pragma once

#include "record/import/table/devices.h"

/* All zeros has seen no rows. */
struct mixing {
	struct turns turns;
	struct row_mark marks[POLL_MAX_ROWS]; /* of the first rows */
	uint64_t rows, repeats; /* repeats have the stamp of their series' row before */
	int64_t stamp_ns, stamp_before_poll_ns; /* of the latest row, and the one before its poll */
	uint64_t settling_until; /* the row before which the GPUs are not renumbered again */
	bool has_several;	 /* series */
	bool has_warned;
};

/* Gives the place of the reader's row in its poll, or 0 if the plan has no turns. */
int mixing_take_turn(struct mixing *m, const struct plan *p, const struct csv_reader *reader,
		     int64_t stamp_ns, size_t *turn, struct error *err);
/* Says so, and warns, if the row is of another GPU than the one that had its index before. */
bool mixing_is_renumbered(struct mixing *m, const struct plan *p, const struct csv_reader *reader,
			  const struct table_series *series, int64_t stamp_ns);
/* For each row, before its series takes the stamp. */
int mixing_check_row(struct mixing *m, const struct plan *p, const struct csv_reader *reader,
		     const struct dialect *dialect, struct table_series *series, int64_t stamp_ns,
		     struct error *err);
/* `quick_rows` is how many rows did not pass through mixing_check_row(). */
int mixing_finish(struct mixing *m, const struct plan *p, const struct csv_reader *reader,
		  const struct dialect *dialect, struct row_writer *writer, uint64_t quick_rows,
		  struct error *err);
