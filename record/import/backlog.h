/* Readings, labels and warnings that wait, on disk if need be, until they can be written. */
#pragma once

#include "common/base/alloc.h"
#include "common/base/spool.h"
#include "common/log/writer.h"

struct held_reading {
	int64_t stamp_ns;
	struct number value;
	uint32_t stream;
	uint8_t missing;
	bool estimated;
};

/* All zeros is an empty backlog. */
struct backlog {
	struct spool texts, batches;
	ARRAY(struct held_reading) batch;
	ARRAY(int64_t) batch_starts_ns; /* the earliest stamp of each */
	struct bytes entry;
};

int backlog_add_reading(struct backlog *b, const struct held_reading *r, struct error *err);
/* A phase label, or else a warning. */
int backlog_add_text(struct backlog *b, int64_t stamp_ns, bool is_label, const char *text,
		     struct error *err);

typedef void backlog_reading_fn(void *context, const struct held_reading *r);
/* Empties it: the texts go to the log, and then the readings to `put`. The watermark follows them
 * as closely as their order allows, but stays at or before until_ns. */
int backlog_write(struct backlog *b, struct log_writer *log, int64_t origin_ns, int64_t until_ns,
		  backlog_reading_fn *put, void *context, struct error *err);
void backlog_free(struct backlog *b);
