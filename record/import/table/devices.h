/*
 * A table's rows fall into series, one for each device or metric, and each series has its own
 * streams.
 */
#pragma once

#include "record/import/row_writer.h"
#include "record/import/table/column_roles.h"

/* One column in one series. */
struct column_stream {
	uint32_t stream;
	bool is_text;
	uint64_t text_hash,
		hash_before; /* of its latest cell, and of the different one before it */
};

struct table_series {
	size_t index;
	char *prefix;		     /* "gpu0." or "" */
	struct column_stream *slots; /* by column; NULL until its first row under a header */
	uint32_t derived;	     /* see derived.h */
	uint64_t tick;		     /* of its latest row, from 1, where rows have no stamps */
	bool has_stamp;
	int64_t stamp_ns;
};

/* All zeros is an empty set. */
struct series_set {
	struct names keys, gpus, sources;
	ARRAY(struct table_series) all;
	struct bytes key;
};

/*
 * The series of a row, good until the next call; or NULL if the row does not say which. `turn` is
 * its place in its poll, if the plan has turns.
 */
struct table_series *series_set_find(struct series_set *series_set, const struct plan *p,
				     const struct csv_reader *reader, const struct dialect *dialect,
				     struct row_writer *writer, size_t turn);
/* For a new header. */
void series_set_forget_streams(struct series_set *series_set);
void series_set_free(struct series_set *series_set);
